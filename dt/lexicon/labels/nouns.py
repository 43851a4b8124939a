"""One form for each noun: `instrument` for Instruments, where the corpus has that form."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

import pyarrow.compute as pc

from dt.lexicon.frequencies import token_count
from dt.lexicon.patterns import Patterns
from dt.models.thesaurus import Thesaurus
from parsers_adapters.base.strings import matches, strings
from parsers_adapters.terms import TAG_SUFFIX, lower_case, unaccented

SHORTEST = 3
FEWEST_TOKENS = 5_000_000  # a smaller text is on a few subjects, whose nouns are frequent without being general
LEAST_SHARE = 0.04  # of an inflected form's frequency, which its base must have: species is no form of specie


class Nouns:
    """The forms of some words, which have no tags. It reads the model's frequencies once, for these words only."""

    def __init__(self, model: Thesaurus, patterns: Patterns, words: Iterable[str]) -> None:
        endings = () if model.settings.get("term") == "lemma" else patterns.endings
        self._stripped, self._inflected = _Endings(endings), _Endings([(base, form) for form, base in endings])
        self._may_be_lower = bool(matches(strings(["word"]), f"^(?:{patterns.noun})$")[0])
        wanted = set(words)
        if self._may_be_lower:
            wanted |= set(map(lower_case, wanted))
        for changed in (self._stripped, self._inflected):
            wanted.update(*map(changed, wanted))
        self._frequencies = _frequencies(model, wanted)
        self._tokens = max(token_count(model.manifest), FEWEST_TOKENS)
        self._bases: dict[str, str] = {}
        self._rates: dict[str, float] = {}

    def usual_case(self, word: str) -> str:
        """For a word whose capital may be due to its place."""
        spellings = [lower_case(word), word] if self._may_be_lower else [word]
        return max(spellings, key=lambda form: sum(map(self._frequencies.__getitem__, [form, *self._stripped(form)])))

    def base(self, word: str) -> str:
        if word not in self._bases:
            least = LEAST_SHARE * self._frequencies[word]
            known = (form for form in self._stripped(word) if self._frequencies[form] > least)
            self._bases[word] = next(known, word)
        return self._bases[word]

    def forms(self, base: str) -> list[str]:
        """A base form, and its inflections in the corpus."""
        known = [form for form in self._inflected(base) if form in self._frequencies]
        return list(dict.fromkeys([base, *(form for form in known if self.base(form) == base)]))

    def per_million(self, base: str) -> float:
        """Of all its forms together."""
        if base not in self._rates:
            self._rates[base] = 1e6 * sum(self._frequencies[form] for form in self.forms(base)) / self._tokens
        return self._rates[base]


def beginning(word: str) -> str:
    """What all forms of a noun have in common."""
    return unaccented(word[:2])


class _Endings:
    """Calling it gives the word with each ending that fits replaced."""

    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self._fitting = cache(lambda last: [(old, new) for old, new in pairs if old[-1:] in (last, "")])

    def __call__(self, word: str) -> list[str]:
        forms = []
        for old, new in self._fitting(word[-1]):
            form = word.removesuffix(old) + new if word.endswith(old) else ""
            if len(form) >= SHORTEST and (form[:2] == word[:2] or beginning(form) == beginning(word)):
                forms.append(form)
        return forms


def _frequencies(model: Thesaurus, words: set[str]) -> Counter[str]:
    """A word's tags are added up. A term has a row for each source, and the largest counts."""
    wanted, found = strings(list(words)), Counter[str]()
    for part in model.table("terms").scan(["term", "frequency"]):
        bare = pc.replace_substring_regex(part["term"], TAG_SUFFIX, "") if model.settings["pos"] else part["term"]
        rows = part.append_column("word", bare).filter(pc.is_in(bare, wanted))
        rows = rows.group_by(["term", "word"], use_threads=False).aggregate([("frequency", "max")])
        for word, frequency in zip(rows["word"].to_pylist(), rows["frequency_max"].to_pylist(), strict=True):
            found[word] += frequency
    return found
