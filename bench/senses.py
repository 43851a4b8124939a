"""Score senses on pseudo-words beside two rivals, and time them.

usage: python bench/senses.py DATA WORK [--half 0] [--minilm N] [--no-timings]

100 one-sense nouns are paired, and each pair is replaced by one new word throughout the English corpus. The `--full`
model of that text in WORK is reused. The nouns are of two halves: the constants were chosen on half 0. MiniLM, which
is told that there are two senses, takes a minute for 5,000 sentences, so it gets the first N of each noun's 400.
"""

import argparse
import gzip
import os
import random
import re
import shutil
import zlib
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np
from measure import DT, measure
from minilm import encode
from sklearn.cluster import KMeans

import dt
from dt.engines.settings import RunSettings
from dt.lexicon.extending import extend
from dt.lexicon.senses.finding import context_vectors
from dt.lexicon.senses.terming import Termer
from dt.lexicon.senses.vectors import windows_at
from dt.lexicon.wordnets.princeton import OTHER_ENDINGS
from eval.senses import adjusted_rand_index
from eval.wordnets import find_wordnet, open_wordnet

PAIRS, LEFT_ALONE, TESTED = 50, 60, 400
LEAST, MOST = 150, 1500
WORD = re.compile(r"\w+(?:[-'’.]\w+)*")
READ = "bank bass bat plant mouse crane jaguar Apple Python spring cell pitch organ star Mercury"

Tests = dict[str, list[list[str]]]  # for each pseudo-word, the sentences of its two nouns


def one_sense_nouns(counts: Counter[str], half: int) -> list[str]:
    wordnet, others = open_wordnet(), set()
    for part, endings in OTHER_ENDINGS.items():
        for name in (f"index.{part}", f"{part}.exc"):
            for line in (find_wordnet() / name).read_text().splitlines():
                base = line.partition(" ")[0]
                others |= {base, *(base.removesuffix(old) + new for new, old in endings if base.endswith(old))}
    words = [word for word, count in counts.items() if LEAST <= count <= MOST and word.isalpha() and word.islower()]
    nouns = [word for word in words if wordnet.lemmas(word) == [word] and len(wordnet.senses[word]) == 1]
    return sorted(noun for noun in nouns if noun not in others and zlib.crc32(noun.encode()) % 2 == half)


def replace(lines: list[str], nouns: list[str]) -> Tests:
    """Put the pseudo-words in the lines. A line is tested for the noun that comes first in it."""
    names = {noun: f"pseudo{chr(97 + at // 52)}{chr(97 + at // 2 % 26)}" for at, noun in enumerate(nouns)}
    sentences = defaultdict(list)
    for number, line in enumerate(lines):
        if found := [word for word in WORD.findall(line) if word in names]:
            lines[number] = WORD.sub(lambda match: names.get(match[0], match[0]), line)
            for noun in {names[noun]: noun for noun in reversed(found)}.values():
                sentences[noun].append(lines[number])
    pairs = zip(nouns[::2], nouns[1::2], strict=True)
    return {names[first]: [sentences[first][:TESTED], sentences[second][:TESTED]] for first, second in pairs}


def mean_index(tests: Tests, choose, most: int = TESTED) -> float:
    indexes = []
    for word, (first, second) in tests.items():
        truth = [0] * len(first[:most]) + [1] * len(second[:most])
        indexes.append(adjusted_rand_index(truth, choose(word, first[:most] + second[:most])))
    return fmean(indexes)


def report(model: dt.Thesaurus, tests: Tests, alone: list[str], sample: int) -> None:
    vectors = context_vectors(model)

    def by_uses(word, sentences):
        return [choice.sense for choice in dt.disambiguate(model, word, sentences)]

    def by_neighbors(word, sentences):
        """A use goes to the cluster whose members' uses it is most like."""
        centers = vectors.centers([sense.members for sense in dt.senses(model, word, method="neighbors")] or [[]])
        found = Termer.of(model, word, vectors.vocabulary.words, None, None).find(sentences)
        uses = vectors.embed(windows_at(vectors.vocabulary.of_tokens(found.terms), found.offsets, found.tokens))
        chosen = dict(zip(found.lines.tolist(), (uses @ centers.T).argmax(axis=1).tolist(), strict=True))
        return [chosen.get(line) for line in range(len(sentences))]

    def by_minilm(_, sentences):
        return KMeans(2, n_init=10, random_state=0).fit_predict(encode(sentences)).tolist()

    print("method\tARI\tsenses of pseudo-words\tsenses of one-sense nouns")
    for name, choose, options in (("uses", by_uses, {}), ("Chinese Whispers", by_neighbors, {"method": "neighbors"})):
        counts = (np.mean([len(dt.senses(model, word, **options)) for word in words]) for words in (tests, alone))
        print(name, f"{mean_index(tests, choose):.3f}", *(f"{count:.2f}" for count in counts), sep="\t", flush=True)
    for name, choose in (("uses", by_uses), ("MiniLM, k = 2", by_minilm)) if sample else ():
        print(f"{name}, on {sample} sentences a noun\t{mean_index(tests, choose, sample):.3f}", flush=True)
    for word in READ.split():
        print(word, *(f"{s.share:.0%} {', '.join(s.members[:3])}" for s in dt.senses(model, word)), sep=" | ")


def timings(model: dt.Thesaurus, lines: list[str], work: Path) -> None:
    """The copy lacks the senses, and at first also the two tables that --keep-text prepares for them."""
    copy, added = work / "senses-copy", ("senses", "hypernyms", "context_vectors")
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(
        model.folder.path, copy, copy_function=lambda a, b: (shutil.copy if ".json" in a else os.link)(a, b)
    )
    rows = {table: count for table, count in model.manifest["rows"].items() if table not in added}
    extend(dt.Thesaurus.open(copy), lambda _, own: own.manifest | {"rows": rows}, added, RunSettings(), None, memory=0)
    print("whole model, with its vectors and hypernyms:", measure(DT, "senses", copy))
    print("whole model, as after --keep-text:", measure(DT, "senses", copy, "--overwrite"))
    print("one word, stored:", measure(DT, "senses", copy, "plant"))
    print("one word, anew:", measure(DT, "senses", copy, "plant", "--method", "text"))
    holding = [line for line in lines if " plant " in line]
    (work / "plant.txt").write_text("".join(holding[at % len(holding)] for at in range(10_000)))
    print("10,000 sentences:", measure(DT, "disambiguate", copy, "plant", work / "plant.txt", "--json"))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--half", type=int, choices=(0, 1), default=1)
    parser.add_argument("--minilm", type=int, default=25)
    parser.add_argument("--no-timings", action="store_true")
    arguments = parser.parse_args()

    files = sorted((arguments.data / "corpora/en").glob("*.gz"))
    lines = [line for file in files for line in gzip.decompress(file.read_bytes()).decode().splitlines(True)]
    nouns = one_sense_nouns(Counter(word for line in lines for word in WORD.findall(line)), arguments.half)
    random.Random(0).shuffle(nouns)
    tests, folder = replace(lines, nouns[: 2 * PAIRS]), arguments.work / f"pseudo-{arguments.half}"
    if not folder.exists():
        arguments.work.mkdir(parents=True, exist_ok=True)
        folder.with_suffix(".txt").write_text("".join(lines))
        print("build:", measure(DT, "build", folder.with_suffix(".txt"), "-o", folder, "--full"))
    model = dt.Thesaurus.open(folder)
    report(model, tests, nouns[2 * PAIRS :][:LEFT_ALONE], arguments.minilm)
    if not arguments.no_timings:
        timings(model, lines, arguments.work)


if __name__ == "__main__":
    main()
