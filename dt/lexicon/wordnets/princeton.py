"""Princeton's database folder. Only the lines that a look-up reaches are parsed."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property

from dt.lexicon.wordnets.base import Endings, Files, Wordnet, regular_bases
from parsers_adapters.base.errors import DtError

HYPERNYM = re.compile(r" @i? (\d{8}) n ")
# The first copyright is the wordnet's own: Open English WordNet names its ancestor, WordNet 3.1, below it.
NAME = re.compile(r"((?:(?:Open )?English )?WordNet \d[\d.+]*) Copyright", re.IGNORECASE)
OTHER_ENDINGS: dict[str, Endings] = {
    "verb": (("s", ""), ("ies", "y"), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")),
    "adj": (),
    "adv": (),
}
SENSE_KEY_TYPES = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}


def read(files: Files, name: str) -> Wordnet:
    if missing := {"index.noun", "noun.exc"} - files.keys():
        raise DtError(f"{name} is not a whole WordNet: it lacks {' and '.join(sorted(missing))}.")
    data = lines_of(files, "data.noun")
    version = NAME.search("\n".join(data[:40]))
    synsets = {line[:8]: line for line in data}

    @cache
    def hypernyms(synset: str) -> Sequence[str]:
        if synset not in synsets:
            raise DtError(f"{name}: data.noun has no synset {synset}. It is damaged, or of another version.")
        return HYPERNYM.findall(synsets[synset].partition("|")[0])

    title = version[1] if version else name
    inflections = irregular_forms(files, "noun")
    return Wordnet(title, Index(files, "noun"), hypernyms, Usage(files).mostly_noun, inflections, english=True)


class Index(Mapping[str, Sequence[str]]):
    """Each lemma's synsets."""

    def __init__(self, files: Files, part: str) -> None:
        self._lines = {line.partition(" ")[0]: line for line in lines_of(files, f"index.{part}")}
        self._lines.pop("", None)  # the licence is indented

    def __getitem__(self, lemma: str) -> Sequence[str]:
        fields = self._lines[lemma].split()
        return fields[-int(fields[2]) :]

    def __contains__(self, lemma: object) -> bool:
        return lemma in self._lines

    def __iter__(self) -> Iterator[str]:
        return iter(self._lines)

    def __len__(self) -> int:
        return len(self._lines)


class Usage:
    """How much a word is used in each part of speech: its senses, plus their counts in WordNet's tagged texts."""

    def __init__(self, files: Files) -> None:
        self._files = files

    def mostly_noun(self, word: str) -> bool:
        others = 0
        for part, endings in OTHER_ENDINGS.items():
            bases = regular_bases(word, endings)
            others += sum(self._weight(base, part) for base in {word, *bases, *self._irregular[part].get(word, ())})
        return self._weight(word, "noun") > others

    def _weight(self, lemma: str, part: str) -> int:
        return len(self._indexes[part].get(lemma, ())) + self._counts[lemma, part]

    @cached_property
    def _indexes(self) -> dict[str, Index]:
        return {part: Index(self._files, part) for part in ("noun", *OTHER_ENDINGS)}

    @cached_property
    def _irregular(self) -> dict[str, dict[str, list[str]]]:
        return {part: irregular_forms(self._files, part) for part in OTHER_ENDINGS}

    @cached_property
    def _counts(self) -> Counter[tuple[str, str]]:
        counts: Counter[tuple[str, str]] = Counter()
        for key, _, count in map(str.split, lines_of(self._files, "cntlist.rev")):
            lemma, _, rest = key.partition("%")
            counts[lemma, SENSE_KEY_TYPES[rest[0]]] += int(count)
        return counts


def irregular_forms(files: Files, part: str) -> dict[str, list[str]]:
    return {form: lemmas for form, *lemmas in map(str.split, lines_of(files, f"{part}.exc"))}


def lines_of(files: Files, name: str) -> list[str]:
    return [line for line in files[name]().decode("utf-8-sig").splitlines() if line.strip()] if name in files else []
