"""What is known of the words of a language. A language is two files in `languages`: its patterns, and its words."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path

from Stemmer import Stemmer  # type: ignore[import-not-found]

from dt.lexicon.patterns import Patterns, read_patterns
from dt.lexicon.patterns.languages import LEAST_SHARE
from dt.lexicon.synonyms.vocabulary import Vocabulary

FOLDER = Path(__file__).with_name("languages")
PARTS = re.compile(r"[-‐‑_ ]")  # of a compound or phrase
ROMAN = re.compile("(?=..)(xl|l?x{0,3})(ix|iv|v?i{0,3})")
CUES = ("noun", "verb", "adjective", "name")
LISTED, BY_AFFIX, LOOSELY = "listed", "by affix", "loosely"  # small and big, legal and illegal, small and long

# Without a list, function words are those of the commonest words that are short. A tiny model cannot tell.
COMMONEST, SHORT, LEAST_WORDS = 150, 5, 1000


class Language:
    """Every method takes words in lower case. Without `patterns`, the language is an unknown one."""

    def __init__(self, patterns: Patterns | None, function_words: frozenset[str]) -> None:
        known = tomllib.loads((FOLDER / f"{patterns.name}.toml").read_text("utf-8")) if patterns else {}
        self.patterns = patterns
        self.function_words = frozenset(word.casefold() for word in function_words)
        self.capital_nouns: bool = known.get("capital_nouns", False)
        self.spellings: list[list[str]] = known.get("spellings", [])
        self.cues = {name: words.split() for name, words in known.get("cues", {}).items()}

        def listed(name: str) -> list[str]:
            return str(known.get(name, "")).casefold().split()

        self.numbers, self.series, self.particles = listed("numbers"), listed("series"), listed("particles")
        self._negations, self._contraries = listed("negations"), [pair.split("/") for pair in listed("contraries")]
        self._bases: dict[str, str] = {}
        for forms in (written.split("/") for written in listed("irregular")):
            self._bases |= dict.fromkeys(forms, forms[0])
        self._stem: Callable[[str], str] = Stemmer(known["stemmer"], 0).stemWord if known else str
        self.stem, self.caution = cache(self._stem_parts), cache(self._caution)
        self._suffixes, self._infixes, self._endings = listed("suffixes"), listed("infixes"), listed("endings")
        # Each stem's poles, as a number for one side and its negative for the other, and its groups there.
        self._poles = defaultdict[str, set[tuple[int, int]]](set)
        for number, sides in enumerate(known.get("poles", []), 1):
            for pole, side in zip((number, -number), sides.casefold().split("/"), strict=True):
                for group, words in enumerate(side.split(",")):
                    for word in words.split():
                        self._poles[self.stem(word)].add((pole, group))

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> "Language":
        """Chosen by the words' counts, so that a model needs no text for it."""

        def share(patterns: Patterns) -> float:
            common = vocabulary.numbers_of(patterns.common)
            if not vocabulary.counted:
                return len(common) == len(patterns.common)
            return float(vocabulary.counts[common].sum() / vocabulary.counts.sum())

        best = max(map(read_patterns, sorted(FOLDER.glob("*.txt"))), key=share)
        if share(best) > LEAST_SHARE:
            return cls(best, best.stop)
        commonest = vocabulary.keys[:COMMONEST] if len(vocabulary) >= LEAST_WORDS else []
        return cls(None, frozenset(word for word in commonest if len(word) <= SHORT))

    def _caution(self, word: str) -> str | None:
        """Why the word should not be rewritten in a query."""
        parts = PARTS.split(word)
        if re.match(r"\W*\d", word) or parts[0] in self.numbers or ROMAN.fullmatch(word):
            return "number"
        if not word[0].isalpha():
            return "symbol"
        if len(word) == 1 and word.isascii():
            return "single letter"
        if word.replace(".", "") in self.function_words or self.function_words.issuperset(parts):
            return "function word"
        return None

    def are_forms(self, a: str, b: str) -> bool:
        """Of one word: by the stemmer, or by the affixes that it leaves. `b` is the longer."""
        if self.stem(a) == self.stem(b):
            return True
        if any(self._bare(a) & self._bare(b.replace(infix, "", 1)) for infix in self._infixes if infix in b):
            return True
        return a[:2] == b[:2] and bool(self._bare(a) & self._bare(b))

    def are_contrary(self, a: str, b: str) -> bool:
        return self.opposition(a, b) is not None

    def opposition(self, a: str, b: str) -> str | None:
        """How two words are opposed: as LISTED, BY_AFFIX, or only LOOSELY."""
        these, those = (self._poles.get(self.stem(word), ()) for word in (a, b))
        if any((-pole, group) in those for pole, group in these):
            return LISTED
        if self._differ_by_affix(a, b):
            return BY_AFFIX
        return LOOSELY if {-pole for pole, _ in these} & {pole for pole, _ in those} else None

    def _differ_by_affix(self, a: str, b: str) -> bool:
        if a[-2:] != b[-2:] and a[:2] != b[:2]:
            return False
        for one, other in ((a, b), (b, a)):
            if one.endswith(other) and one.removesuffix(other) in self._negations:
                return True
            for this, that in self._contraries:
                if one.startswith(this) and other == that + one.removeprefix(this):
                    return True
                if one.endswith(this) and other == one.removesuffix(this) + that:
                    return True
        return False

    def ending(self, word: str) -> str | None:
        """Of an inflected word; empty for a base form, and None for an irregular one."""
        if self._bases.get(word, word) != word:
            return None
        return next((ending for ending in self._endings if word.endswith(ending) and self.stem(word) != word), "")

    def _bare(self, word: str) -> set[str]:
        """The word, and what is left without a suffix. The letter before that may have been doubled, or been a y."""
        bare = {word.removesuffix(suffix) for suffix in self._suffixes if len(word) > len(suffix) + 2}
        changed = {re.sub(r"(.)\1$", r"\1", re.sub("i$", "y", rest)) for rest in bare if rest != word}
        return {word} | bare | changed

    def _stem_parts(self, word: str) -> str:
        return " ".join(self._stem(self._bases.get(part, part)) for part in PARTS.split(word))
