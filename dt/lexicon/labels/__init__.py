"""Is-a labels, such as `instrument` for oboe, from patterns like `X such as Y` in a model's text.

`evidence` counts the patterns' matches, `nouns` gives each noun one form, and `storing` is the step that writes the
`table`. `pooling` labels a word by an `election` among it and its like, whose hypernyms `sources` looks up.
"""

from dt.lexicon.labels.election import Label
from dt.lexicon.labels.pooling import Labeller, open_labeller
from dt.lexicon.labels.storing import store_hypernyms

__all__ = ["Label", "Labeller", "open_labeller", "store_hypernyms"]
