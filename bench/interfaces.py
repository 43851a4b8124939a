"""Each command through each interface, on a small and a large input, as whole processes.

usage: python bench/interfaces.py WORK_FOLDER INPUT...
"""

import sys
from pathlib import Path

from measure import BIN, DT, measure

from dt import Thesaurus

work, *inputs = map(Path, sys.argv[1:])
model, other = work / "model", work / "other"
SUBMIT = [BIN / "spark-submit", "--master", "local[*]", "--conf", "spark.ui.enabled=false"]
JOBS = Path(__file__).parent.parent / "jobs"

print("| input | job | command | Python | spark-submit |\n|---|---|---|---|---|")
for input in inputs:
    for job, source, output in (("build", input, model), ("merge", model, other)):
        arguments = [source, "-o", output, "--overwrite"]
        python = f"import dt, sys; dt.{job}(*sys.argv[1:], overwrite=True)"
        ways = [
            [DT, job, *arguments],
            [sys.executable, "-c", python, source, output],
            [*SUBMIT, JOBS / f"{job}.py", *arguments],
        ]
        print(
            f"| {input.name} | {job} |", " | ".join(f"{measure(*way).seconds:.1f} s" for way in ways), "|", flush=True
        )
    frequencies = Thesaurus.open(model).frequencies()
    a, b = sorted(filter(str.isalpha, frequencies), key=frequencies.__getitem__)[-100:-98]
    for job, words in (("similar", [a]), ("contexts", [a]), ("explain", [a, b])):
        python = f"import dt, sys; dt.Thesaurus.open(sys.argv[1]).{job}(*sys.argv[2:])"
        ways = [[DT, job, model, *words], [sys.executable, "-c", python, model, *words]]
        print(
            f"| {input.name} | {job} |", " | ".join(f"{measure(*way).seconds:.2f} s" for way in ways), "| |", flush=True
        )
