"""Build the default and the reranked thesaurus from the same tokens, time both, and score them.

usage: python bench/rerank.py DATA WORK [--lang de] [--sentences N] [--vectors FILE]

Models already in WORK are scored again, not rebuilt. --vectors adds a file in word2vec's format to the comparison.
"""

import argparse
from pathlib import Path

from measure import DT, measure, tokenized

from dt.models import Model, open_model
from eval.benchmarks import read_pairs
from eval.path import evaluate_path, score_lists
from eval.similarity import score_pairs
from eval.targets import read_targets
from eval.wordnets import Wordnet, open_wordnet

SIMLEX = {"en": "en/EN-SIMLEX-999.txt", "de": "de/simlex-german.txt"}


def one_form(model: Model, targets: list[str], wordnet: Wordnet) -> float:
    """`close`, if `vehicles` cannot take a place after `vehicle`."""
    lists = {}
    for target, neighbors in model.similar_many(targets, 60).items():
        firsts: dict[str, str] = {}
        for term, _ in neighbors:
            firsts.setdefault((wordnet.lemmas(term) or [term.lower()])[-1], term)
        lists[target] = list(firsts.values())
    return float(score_lists(lists, targets, wordnet).close.mean())


def report(models: dict[str, Model], data: Path, lang: str) -> None:
    wordnet = open_wordnet(None if lang == "en" else data / "wordnets/omw-deu")
    targets = read_targets([data / f"targets/{lang}-{band}.txt" for band in ("frequent", "rare")], wordnet)
    scores, pairs = evaluate_path(models, targets, wordnet).scores, read_pairs(data / "benchmarks" / SIMLEX[lang])
    for name, model in models.items():
        frequent, rare = scores[name].values()
        single = [one_form(model, each.targets, wordnet) for each in (frequent, rare)]
        print(
            f"{name:9} close {frequent.close.mean():.4f} / {rare.close.mean():.4f}",
            f"path {frequent.path.mean():.4f} / {rare.path.mean():.4f}",
            f"close with one form a noun {single[0]:.4f} / {single[1]:.4f}",
            f"SimLex {score_pairs(model, pairs).summary()['spearman'] or 0:.3f}",
            sep="   ",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--lang", choices=list(SIMLEX), default="en")
    parser.add_argument("--sentences", type=int, default=1_000_000)
    parser.add_argument("--vectors", type=Path)
    given = parser.parse_args()

    models = {}
    for name, options in {"default": [], "reranked": ["--rerank"]}.items():
        folder = given.work / f"{given.lang}-{given.sentences}-{name}"
        if not folder.exists():
            tokens = tokenized(given.data / "corpora" / given.lang, given.work, given.sentences)
            print(f"{name:9}", measure(DT, "build", tokens, "-o", folder, "--tokenizer", "whitespace", *options))
        models[name] = open_model(folder)
    if given.vectors:
        models["vectors"] = open_model(given.vectors)
    report(models, given.data, given.lang)


if __name__ == "__main__":
    main()
