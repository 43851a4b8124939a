"""Time and memory of a whole process, with all that it starts."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple

import psutil

BIN = Path(sys.executable).parent
DT = BIN / "dt"
ENVIRONMENT = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "SPARK_LOCAL_IP": "127.0.0.1"}


class Cost(NamedTuple):
    seconds: float
    gigabytes: float  # the peak of the sum of resident memory
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.gigabytes:.1f} GB"


def measure(*command: object, status: int = 0, **environment: str) -> Cost:
    peak, done = [0], Event()

    def watch(pid: int) -> None:
        while not done.wait(0.25):
            with suppress(psutil.Error):
                root = psutil.Process(pid)
                peak.append(sum(own.memory_info().rss for own in [root, *root.children(recursive=True)]))

    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), env=ENVIRONMENT | environment, stdout=log, stderr=log)
        Thread(target=watch, args=[process.pid], daemon=True).start()
        _, ending, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        done.set()
        log.seek(0)
        output = log.read()
    if os.waitstatus_to_exitcode(ending) != status:
        sys.exit(f"{command} failed:\n{output[-3000:]}")
    return Cost(seconds, max(*peak, usage.ru_maxrss * 1024) / 1e9, output)


def side_by_side(commands: dict[str, list[object]], rounds: int) -> dict[str, Cost]:
    """Each command's median run. They take turns, so that a change in the machine's speed meets all alike."""
    runs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            runs[name].append(measure(*command))
    return {name: sorted(costs)[len(costs) // 2] for name, costs in runs.items()}


def tokenized(corpus: Path, work: Path, sentences: int) -> Path:
    """The first sentences of a folder of .gz files, split as every baseline sees them."""
    everything, part = work / f"{corpus.name}.tokens", work / f"{corpus.name}-{sentences}.tokens"
    work.mkdir(parents=True, exist_ok=True)
    if not everything.exists():
        script = Path(__file__).with_name("baselines") / "split_tokens.py"
        done = subprocess.run([sys.executable, script, *sorted(corpus.glob("*.gz"))], capture_output=True, check=True)
        everything.write_bytes(done.stdout)
    if not part.exists():
        part.write_bytes(b"".join(everything.read_bytes().splitlines(True)[:sentences]))
    return part
