"""Files and faults that are too large or too slow for the tests. The full disk needs root, to mount a small one.

usage: python bench/faults.py CORPUS_FOLDER WORK_FOLDER
"""

import subprocess
import sys
from pathlib import Path

from measure import DT, measure, tokenized

from dt import Thesaurus

corpus, work = map(Path, sys.argv[1:])
ENGINES = {"in process": [], "Spark": ["--master", "local[*]"]}
OPTIONS = ["--features", "bigram", "--tokenizer", "whitespace", "--overwrite"]

text = tokenized(corpus, work, 1_000_000).read_bytes()
line = text[: text.index(b"\n", 100_000_000)].replace(b"\n", b" ")
(work / "line.txt").write_bytes(line)
(work / "tiny").mkdir(exist_ok=True)
lines = text.split(b"\n", 10_000)[:-1]
for i in range(5000):
    (work / f"tiny/{i}.txt").write_bytes(b"\n".join(lines[i::5000]))

for engine, master in ENGINES.items():
    for name, source, content in (("100 MB on one line", "line.txt", line), ("5000 files", "tiny", b" ".join(lines))):
        cost = measure(DT, "build", work / source, "-o", work / "other", *OPTIONS, *master)
        model = Thesaurus.open(work / "other")
        assert model.frequency("the") == content.split().count(b"the")
        print(f"{name}, {engine}: {cost}", flush=True)

disk = work / "disk"
disk.mkdir(exist_ok=True)
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=20m", "tmpfs", disk], check=True)
try:
    measure(DT, "build", tokenized(corpus, work, 10_000), "-o", disk / "model", *OPTIONS)
    before = Thesaurus.open(disk / "model").similar("city")
    larger = [DT, "build", tokenized(corpus, work, 100_000), *OPTIONS]
    for engine, master in ENGINES.items():
        print(
            f"full disk, {engine}:", measure(*larger, "-o", disk / "model", *master, status=1).output.splitlines()[-1]
        )
        assert Thesaurus.open(disk / "model").similar("city") == before
    failed = measure(*larger, "-o", work / "other", *ENGINES["Spark"], status=1, SPARK_LOCAL_DIRS=str(disk))
    print("full shuffle disk:", failed.output.splitlines()[-1])
finally:
    subprocess.run(["umount", "--lazy", disk], check=True)
