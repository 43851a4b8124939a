"""The path score over each target's ten best neighbors that the wordnet knows, instead of its ten best.

usage: python bench/known_neighbors.py DATA LANG MODEL...
"""

import sys
from pathlib import Path

from dt import Thesaurus
from eval.path import score_lists
from eval.targets import read_targets
from eval.wordnets import open_wordnet

data, lang, *models = sys.argv[1:]
wordnet = open_wordnet(None if lang == "en" else Path(data, "wordnets/omw-deu"))
bands = read_targets([Path(data, f"targets/{lang}-{band}.txt") for band in ("frequent", "rare")], wordnet).values()
for model in models:
    lists = Thesaurus.open(model).similar_many([target for band in bands for target in band], 200)
    known = {target: [term for term, _ in neighbors if term in wordnet] for target, neighbors in lists.items()}
    print(Path(model).name, " / ".join(f"{score_lists(known, band, wordnet).path.mean():.3f}" for band in bands))
