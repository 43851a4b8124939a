"""For bench/synonym_gold.py."""

from dt.lexicon.wordnets.relations import NEITHER, SYNONYMS, open_relations

__all__ = ["NEITHER", "SYNONYMS", "open_relations"]
