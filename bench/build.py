"""The build beside its baselines, and look-ups in the result, as whole processes.

usage: python bench/build.py CORPUS_FOLDER WORK_FOLDER [CONLLU_FILE]

CORPUS_FOLDER holds 1M sentences in .gz files, and CONLLU_FILE about as many tokens.
"""

import compileall
import random
import sys
import tempfile
import time
from pathlib import Path

from measure import DT, Cost, measure, side_by_side, tokenized

from dt import Thesaurus

corpus, work, *parsed = map(Path, sys.argv[1:])
model = work / "model"
BIGRAM = ["--features", "bigram", "--tokenizer", "whitespace"]


def ours(source: Path, *options: str, output: Path = work / "other") -> list[object]:
    return [DT, "build", source, "-o", output, "--overwrite", *options]


def baseline(name: str, tokens: Path) -> list[object]:
    return [sys.executable, Path(__file__).with_name("baselines") / f"{name}_dt.py", tokens, work / "baseline.parquet"]


def show(title: str, costs: dict[str, Cost], reference: str) -> None:
    print(f"\n{title}")
    for name, cost in costs.items():
        print(f"  {name:22} {cost!s:20} {cost.seconds / costs[reference].seconds:.2f} x {reference}", flush=True)


for package in ("dt", "jobs", "parsers_adapters"):  # as installing does
    compileall.compile_dir(Path(__file__).parent.parent / package, quiet=1)
small = tokenized(corpus, work, 10_000)
with tempfile.TemporaryDirectory() as empty:
    print("first run, 10K sentences:", measure(*ours(small, *BIGRAM), XDG_CACHE_HOME=empty))
measure(*ours(small, *BIGRAM))

for size, rounds in ((10_000, 9), (100_000, 3)):
    tokens = tokenized(corpus, work, size)
    commands = {"in process": ours(tokens, *BIGRAM), "scipy": baseline("scipy", tokens)}
    once = {"Spark": ours(tokens, *BIGRAM, "--master", "local[*]"), "duckdb": baseline("duckdb", tokens)}
    show(f"{size:,} sentences", side_by_side(commands, rounds) | side_by_side(once, 1), "scipy")

tokens = tokenized(corpus, work, 1_000_000)
commands = {
    "in process": ours(tokens, *BIGRAM, output=model),
    "scipy": baseline("scipy", tokens),
    "default tokenizer": ours(corpus, "--features", "bigram"),
    "bigram,trigram": ours(tokens, "--tokenizer", "whitespace"),
} | ({"deps": ours(parsed[0])} if parsed else {})
show("1,000,000 sentences", side_by_side(commands, 3), "in process")
commands = {"Spark": ours(tokens, *BIGRAM, "--master", "local[*]"), "duckdb": baseline("duckdb", tokens)}
show("1,000,000 sentences", side_by_side(commands, 1), "duckdb")

words = random.Random(0).sample(Thesaurus.open(model).terms(), 10_000)
print("\ndt similar:", side_by_side({"": [DT, "similar", model, words[0]]}, 5)[""])
thesaurus, start = Thesaurus.open(model), time.perf_counter()
for word in words:
    thesaurus.similar(word)
print(f"Thesaurus.similar: {(time.perf_counter() - start) / len(words) * 1000:.2f} ms")
