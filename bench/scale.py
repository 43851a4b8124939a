"""Large builds on local Spark, from copies of 1M real sentences that bench/synthetic.py varies.

usage: python bench/scale.py CORPUS_FOLDER WORK_FOLDER MILLIONS [--beside OTHER_DT] [-- OPTION...]

Options after `--` go to `dt build`. With --beside, another version's `dt` builds the same model, and the tables
are compared.
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from statistics import median
from threading import Event, Thread

import duckdb
from measure import DT, measure, tokenized

from dt import Thesaurus


def sizes(folder: Path) -> dict[Path, int]:
    found = {}
    with suppress(OSError):  # the build removes files as it goes
        for file in folder.rglob("*"):
            found[file] = file.stat().st_size
    return found


def task_seconds(log: Path) -> dict[str, list[float]]:
    """By stage, from Spark's event log. Stages of one task are left out."""
    labels, stages = {}, defaultdict(list)
    for event in map(json.loads, log.read_text().splitlines()):
        if event["Event"] == "SparkListenerStageSubmitted":
            stage = event["Stage Info"]["Stage ID"]
            labels[stage] = f"{stage} {event['Properties'].get('spark.job.description')}"
        elif event["Event"] == "SparkListenerTaskEnd":
            stages[labels[event["Stage ID"]]].append(event["Task Metrics"]["Executor Run Time"] / 1000)
    return {label: seconds for label, seconds in stages.items() if len(seconds) > 1}


def build(dt: Path, source: Path, model: Path, options: list[str]) -> None:
    """The shuffle is all that passes between stages: Spark's own files, and the blocks in the draft."""
    shuffled: dict[Path, int] = {}
    disk, done, draft = [0], Event(), model.with_name(f".{model.name}.draft")
    with tempfile.TemporaryDirectory(dir=model.parent) as scratch, tempfile.TemporaryDirectory() as logs:

        def watch() -> None:
            while not done.wait(2):
                files = sizes(draft) | sizes(Path(scratch))
                disk.append(sum(files.values()))
                shuffled.update({f: size for f, size in files.items() if f.suffix == ".data" or "blocks" in f.parts})

        Thread(target=watch, daemon=True).start()
        log = {"enabled": "true", "dir": logs, "compress": "false", "rolling.enabled": "false"}
        conf = " ".join(f"--conf spark.eventLog.{key}={value}" for key, value in log.items())
        environment = {"SPARK_LOCAL_DIRS": scratch, "PYSPARK_SUBMIT_ARGS": f"{conf} pyspark-shell"}
        options = ["--tokenizer", "whitespace", "--overwrite", "--master", "local[*]", *options]
        cost = measure(dt, "build", source, "-o", model, *options, **environment)
        done.set()
        Event().wait(2)  # the JVM closes its log
        tasks = task_seconds(next(Path(logs).glob("local-*")))

    manifest = Thesaurus.open(model).manifest
    tokens, shuffle = sum(input["tokens"] for input in manifest["inputs"]), sum(shuffled.values())
    print(f"{dt}: {cost}, {tokens:,} tokens, {len(list(model.glob('counts/*')))} parts")
    print(f"  shuffle {shuffle / 1e9:.1f} GB, or {shuffle / tokens:.1f} bytes a token")
    print(f"  disk at its peak {max(disk) / 1e9:.1f} GB, model {sum(sizes(model).values()) / 1e9:.1f} GB")
    print(f"  rows {manifest['rows']}\n  seconds {manifest['seconds']}, {manifest['index_blocks']} index blocks")
    for label, seconds in tasks.items():
        middle, longest = median(seconds), max(seconds)
        skew = longest / max(middle, 0.001)
        print(f"  {label:16} {len(seconds):4} tasks, median {middle:5.2f} s, longest {longest:5.2f} s, {skew:.1f} x")


def checksum(model: Path, table: str) -> object:
    return duckdb.sql(f"select count(*), sum(hash(row)) from '{model}/{table}/*.parquet' row").fetchall()


parser = argparse.ArgumentParser(usage=__doc__)
parser.add_argument("corpus", type=Path)
parser.add_argument("work", type=Path)
parser.add_argument("millions", type=int)
parser.add_argument("--beside", type=Path)
parser.add_argument("options", nargs="*")
given = parser.parse_intermixed_args()

work = given.work.resolve()
source, model, other = work / f"synthetic-{given.millions}M", work / "large", work / "beside"
if not source.exists():
    tokens, script = tokenized(given.corpus, work, 1_000_000), Path(__file__).with_name("synthetic.py")
    print(measure(sys.executable, script, tokens, work / "unfinished", given.millions).output)
    (work / "unfinished").rename(source)
build(DT, source, model, given.options)
if given.beside:
    build(given.beside, source, other, given.options)
    for table in ("terms", "counts", "features", "neighbors"):
        print(table, "equal" if checksum(model, table) == checksum(other, table) else "DIFFER")
    shutil.rmtree(other)
