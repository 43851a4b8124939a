"""Word senses. `senses` finds one word's, `add_senses` stores every term's, and `disambiguate` picks one in context.

From a model's text: `learning` makes the context `vectors`, which turn a term's `uses` into points for `clustering`,
and `inducing` describes the clusters. Without text, `whispers` clusters the `graph` of a term's neighbors.
`finding` runs either for one word, and `storing` and `stages` for all.
"""

from dt.lexicon.senses.answers import Evidence, Sense
from dt.lexicon.senses.disambiguation import Choice, disambiguate
from dt.lexicon.senses.finding import senses, senses_of
from dt.lexicon.senses.graph import Graph
from dt.lexicon.senses.settings import SenseSettings, settings_for
from dt.lexicon.senses.storing import add_senses, prepare_senses, store_senses

__all__ = [
    "Choice", "Evidence", "Graph", "Sense", "SenseSettings", "add_senses", "disambiguate", "prepare_senses",
    "senses", "senses_of", "settings_for", "store_senses",
]  # fmt: skip
