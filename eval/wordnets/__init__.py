"""The wordnets against which models are scored. Their readers are in `dt`, where `synonyms` needs them too."""

from dt.lexicon.wordnets import Wordnet, find_wordnet, open_wordnet

__all__ = ["Wordnet", "find_wordnet", "open_wordnet"]
