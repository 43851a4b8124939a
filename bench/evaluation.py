"""Time `dt eval path` against the same loop over NLTK, both as whole processes, and compare their scores.

usage: python bench/evaluation.py MODEL TARGETS...
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path
from statistics import fmean
from typing import Any

from eval.wordnets import find_wordnet


def nltk_wordnet(folder: Path, scratch: Path) -> Any:
    """NLTK's reader on a copy of a database folder. Debian's lacks two files that only other features of NLTK use."""
    import nltk
    from nltk.corpus.reader import WordNetCorpusReader

    class Reader(WordNetCorpusReader):
        def map_wn(self, version: str = "wordnet") -> None:
            return None

    for file in [*folder.glob("data.*"), *folder.glob("index.*"), *folder.glob("*.exc")]:
        shutil.copyfile(file, scratch / file.name)
    (scratch / "lexnames").write_text("".join(f"{number:02} file{number} 0\n" for number in range(45)))
    nltk.data.path.append(str(scratch))
    with warnings.catch_warnings(action="ignore"):
        return Reader(str(scratch), None)


def nltk_path(wordnet: Any, a: str, b: str) -> float | None:
    senses = wordnet.synsets(b, "n")
    return max((x.path_similarity(y) for x in wordnet.synsets(a, "n") for y in senses), default=None)


def nltk_loop(model: str, files: list[str]) -> list[dict[str, float]]:
    from dt import Thesaurus

    thesaurus, rows = Thesaurus.open(model), []
    with tempfile.TemporaryDirectory() as scratch:
        wordnet = nltk_wordnet(find_wordnet(), Path(scratch))

        def forms(word: str) -> set[str]:
            return {word.lower(), *wordnet._morphy(word.lower(), "n")}

        for file in files:
            targets, paths = Path(file).read_text(encoding="utf-8").split(), []
            for target, neighbors in thesaurus.similar_many(targets, 30).items():
                others = [neighbor.term for neighbor in neighbors if not forms(neighbor.term) & forms(target)]
                paths += [nltk_path(wordnet, target, other) or 0 for other in others[:10]]
            paths += [0] * (10 * len(targets) - len(paths))
            rows.append({"path": fmean(paths), "close": fmean(path > 0.3 for path in paths)})
    return rows


def timed(name: str, command: list[str], lists: int) -> float:
    start = time.perf_counter()
    output = subprocess.run(command, check=True, capture_output=True).stdout
    seconds = time.perf_counter() - start
    scores = " ".join(f"{row['path']:.6f}/{row['close']:.4f}" for row in json.loads(output)[:lists])
    print(f"{name:5} {seconds:6.2f} s   path/close {scores}", flush=True)
    return seconds


def main(model: str, *files: str) -> None:
    dt = str(Path(sys.executable).with_name("dt"))
    ours = timed("dt", [dt, "eval", "path", model, "--json", *(f"--targets={file}" for file in files)], len(files))
    theirs = timed("NLTK", [sys.executable, __file__, "--nltk", model, *files], len(files))
    print(f"dt takes 1/{theirs / ours:.1f} of NLTK's time, and scores the control too.")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    if sys.argv[1] == "--nltk":
        print(json.dumps(nltk_loop(sys.argv[2], sys.argv[3:])))
    else:
        main(*sys.argv[1:])
