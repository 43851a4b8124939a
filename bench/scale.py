"""How the build on Spark grows from 1M real to 10M synthetic sentences, and 1M on executors with little memory.

usage: python bench/scale.py CORPUS_FOLDER WORK_FOLDER [likeness] [growth] [capped]

likeness  1M synthetic sentences, derived from 100K real ones, beside 1M real ones
growth    1M real sentences beside 10M synthetic ones
capped    1M on a standalone cluster with 1 GB executors and limited Python workers, compared with a build in process
"""

import json
import os
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from threading import Event, Thread

import duckdb
from measure import DT, measure, tokenized

from dt import Thesaurus

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.cluster import standalone

corpus, work = map(Path, sys.argv[1:3])
wanted = sys.argv[3:] or ["likeness", "growth", "capped"]
tokens = tokenized(corpus, work, 1_000_000)
OPTIONS = ["--tokenizer", "whitespace", "--overwrite"]


def size(folder: Path) -> int:
    total = 0
    for root, _, names in os.walk(folder):
        for name in names:
            total += os.path.getsize(path) if os.path.exists(path := os.path.join(root, name)) else 0
    return total


def task_seconds(log: Path) -> dict[int, list[float]]:
    """By stage, from Spark's event log."""
    stages = defaultdict(list)
    for event in map(json.loads, log.read_text().splitlines()):
        if event["Event"] == "SparkListenerTaskEnd":
            stages[event["Stage ID"]].append(event["Task Metrics"]["Executor Run Time"] / 1000)
    return stages


def build(source: Path, model: Path) -> dict[str, float]:
    shuffled, done = [0], Event()
    with tempfile.TemporaryDirectory(dir=work) as scratch:

        def watch() -> None:
            while not done.wait(2):
                shuffled.append(size(Path(scratch)))

        Thread(target=watch, daemon=True).start()
        log = {"enabled": "true", "dir": Path(scratch).resolve(), "compress": "false", "rolling.enabled": "false"}
        conf = " ".join(f"--conf spark.eventLog.{key}={value}" for key, value in log.items())
        environment = {"SPARK_LOCAL_DIRS": scratch, "PYSPARK_SUBMIT_ARGS": f"{conf} pyspark-shell"}
        cost = measure(DT, "build", source, "-o", model, *OPTIONS, "--master", "local[*]", **environment)
        done.set()
        tasks = task_seconds(next(Path(scratch).glob("local-*")))
    manifest = Thesaurus.open(model).manifest
    overlaps = f"select sum(n * n) from (select count(*) n from '{model}/features/*.parquet' group by source, feature)"
    return {
        "seconds": cost.seconds,
        "memory GB": cost.gigabytes,
        "shuffle GB": max(shuffled) / 1e9,
        "model GB": size(model) / 1e9,
        "tokens": sum(input["tokens"] for input in manifest["inputs"]),
        **manifest["rows"],
        "overlaps": duckdb.sql(overlaps).fetchall()[0][0],
        **{f"{stage} s": seconds for stage, seconds in manifest["seconds"].items()},
        "index blocks": manifest["index_blocks"],
        "parts": len(list(model.glob("counts/*"))),
        "longest task s": max(map(max, tasks.values())),
        "worst skew": max(max(each) / median(each) for each in tasks.values() if len(each) > 4),  # longest over median
    }


def tenfold(source: Path) -> Path:
    folder = work / f"synthetic-{source.stem}"
    if not (folder / "synthetic-9.txt").exists():
        print(measure(sys.executable, Path(__file__).with_name("synthetic.py"), source, folder, 10).output)
    return folder


if {"likeness", "growth"} & set(wanted):
    real = build(tokens, work / "1m")
for part, sentences in (("likeness", 100_000), ("growth", 1_000_000)):
    if part in wanted:
        synthetic = build(tenfold(tokenized(corpus, work, sentences)), work / "synthetic-model")
        print(f"{part:14} {'1M real':>18} {f'{sentences // 100_000}M synthetic':>18}")
        for name, value in real.items():
            print(f"{name:14} {value:18,.1f} {synthetic[name]:18,.1f} {synthetic[name] / value:6.1f} x", flush=True)
        shutil.rmtree(work / "synthetic-model")

if "capped" in wanted:
    measure(DT, "build", tokens, "-o", work / "1m", *OPTIONS)
    with tempfile.TemporaryDirectory(dir=work) as scratch, standalone(Path(scratch).resolve()) as cluster:
        start, capped = time.perf_counter(), (work / "capped").resolve()
        cluster.run(
            tokens.resolve(), "-o", capped, *OPTIONS, "--task-memory", 200, conf=["spark.executor.pyspark.memory=1500m"]
        )
        print(
            f"capped: {time.perf_counter() - start:.0f} s in",
            json.dumps(Thesaurus.open(capped).manifest["index_blocks"]),
            "blocks",
        )
    for table in ("terms", "counts", "features", "neighbors"):
        a, b = (f"(from '{model}/{table}/*.parquet')" for model in (work / "1m", capped))
        print(
            table,
            "rows that differ:",
            duckdb.sql(f"select count(*) from (({a} except all {b}) union all ({b} except all {a}))").fetchall()[0][0],
        )
