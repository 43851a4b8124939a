"""Whole-model senses, the explorer's answer times, and an export's way back, on a copy of a model.

python bench/explorer.py MODEL [senses] [serve] [exchange]
"""

import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import numpy as np
import psutil
from measure import DT, measure

from dt import Thesaurus

WORDS = 150  # of each kind: among the 5,000 most frequent, and among all


def senses(model: Path, work: Path) -> None:
    copy = shutil.copytree(model, work / "senses")
    print("senses:", measure(DT, "senses", copy, "--overwrite"), Thesaurus.open(copy).manifest["rows"])


def serve(model: Path, work: Path) -> None:
    thesaurus, rng = Thesaurus.open(model), random.Random(0)
    terms = sorted(thesaurus.terms(), key=thesaurus.frequencies().get, reverse=True)
    times = defaultdict(list)
    opener, start = build_opener(ProxyHandler({})), time.perf_counter()
    with subprocess.Popen([DT, "serve", model, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:

        def ask(route: str, label: str = "", **parameters: object) -> dict:
            start = time.perf_counter()
            try:
                answer = opener.open(f"{address}api/{route}?{urlencode(parameters)}").read()
            except HTTPError as error:
                if not label:
                    raise
                answer = error.read()
            times[label or route].append(1000 * (time.perf_counter() - start))
            return json.loads(answer)

        try:
            address = server.stdout.readline().strip()
            print(f"serve: ready after {time.perf_counter() - start:.1f} s")
            for term in rng.sample(terms[:5000], WORDS) + rng.sample(terms, WORDS):
                ask("complete", prefix=term[: rng.randint(1, 3)])
                other = rng.choice(ask("similar", term=term, n=200)["neighbors"])["term"]
                ask("explain", term=term, other=other)
                ask("contexts", term=term, n=200)
                ask("graph", term=term)
                ask("senses", term=term)
                ask("similar", "unknown word", term=term + "qx")
            print(f"{psutil.Process(server.pid).memory_info().rss / 1e9:.1f} GB")
        finally:
            server.terminate()
    for route, spent in times.items():
        print(
            "{:>12}: median {:.1f} ms, 99% {:.1f} ms, worst {:.1f} ms".format(
                route, *np.percentile(spent, [50, 99, 100])
            )
        )


def exchange(model: Path, work: Path) -> None:
    import duckdb

    print("export:", measure(DT, "export", model, "-o", work / "export"))
    print(f"{sum(file.stat().st_size for file in work.glob('export/*/*')) / 1e9:.2f} GB of text")
    print("import:", measure(DT, "import", work / "export", "-o", work / "again"), flush=True)
    for table in Thesaurus.open(model).manifest["rows"]:
        query = "select count(*), sum(hash(t)) from '{}/{}/*.parquet' t"
        before, after = (duckdb.sql(query.format(folder, table)).fetchall()[0] for folder in (model, work / "again"))
        print(f"{table}: {before[0]:,} rows,", "unchanged" if before == after else "CHANGED")


if __name__ == "__main__":
    parts = {"senses": senses, "serve": serve, "exchange": exchange}
    for name in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(sys.argv[1]), Path(scratch))
