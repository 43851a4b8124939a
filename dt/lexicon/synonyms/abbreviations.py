"""Abbreviations: those that the text defines, as in `gross domestic product (GDP)`, and short forms by their look."""

import re
from typing import NamedTuple

import numpy as np

from dt.lexicon.synonyms.language import PARTS, Language
from dt.lexicon.synonyms.vocabulary import key_of
from parsers_adapters.base.strings import Strings, matches

INITIALS, TRUNCATION, CONTRACTION, PART = SHORTENED = "initials", "truncation", "contraction", "part"
VOWELS = re.compile("[aeiouäöü]")
LONGEST = 8  # letters of an abbreviation
SPARE_LETTERS = 2  # that an abbreviation of a phrase may take from within its words

_SHORT = rf"[^\W\d_][\w.&/-]{{1,{LONGEST}}}"
_WORD = r"[^\W_][\w'’&/-]*"
_SHORT_IN_BRACKETS = re.compile(rf"\( ?({_SHORT}) ?\)")
_LONG_IN_BRACKETS = re.compile(rf"(?<![\w.&/-])({_SHORT}) \( ?({_WORD}(?: {_WORD}){{1,{LONGEST}}}) ?\)")
_WORDS_BACKWARDS = re.compile(rf" ?([\w'’&/-]+(?: [\w'’&/-]+){{0,{LONGEST + 2}}})")


class Definition(NamedTuple):
    short: str
    long: str
    sentence: int


def find_definitions(sentences: Strings, language: Language) -> list[Definition]:
    """A short form in brackets after its long form, or the other way round."""
    likely = np.flatnonzero(matches(sentences, r"\( ?\pL[^\s()]{1,8} ?\)|\p{Lu}\p{Lu}s? \( ?\pL[\pL -]+\)"))
    found = []
    for number, sentence in zip(likely.tolist(), sentences.take(likely).to_pylist(), strict=True):
        for match in _SHORT_IN_BRACKETS.finditer(sentence):
            short, before = match[1], _WORDS_BACKWARDS.match(sentence[: match.start()][::-1])
            is_name = short.istitle() and len(short) > 3
            if before and not is_name and (long := long_form(short, before[1][::-1], language)):
                found.append(Definition(short.rstrip("."), long, number))
        for short, long in _LONG_IN_BRACKETS.findall(sentence):
            if short[:2].isupper() and spells_out(short, long, language):
                found.append(Definition(short.rstrip("."), long, number))
    return found


def long_form(short: str, before: str, language: Language) -> str | None:
    """The last words before a short form that spell it out.

    The fewest will do, unless more have a word for each letter: AAC is not just the AgriculturAl Company.
    """
    words = re.sub(r"['’]s?$", "", before).split()
    longs = [" ".join(words[start:]) for start in reversed(range(len(words)))]
    fitting = [long for long in longs if spells_out(short, long, language)]
    letters = _letters(short.removesuffix("s") if short[0].isupper() else short)
    exact = [long for long in fitting if letters == initials_of(key_of(long), language)]
    return next(iter(exact + fitting), None)


def lacks_words(short: str, long: str) -> bool:
    """Whether a phrase has far fewer words than its short form has letters, as if it were only a part of the name."""
    return " " in long and len(_letters(short)) - len(PARTS.split(long)) > SPARE_LETTERS


def spells_out(short: str, long: str, language: Language) -> bool:
    """Whether the short form has the first letter of each content word in turn, and only letters of the long form."""
    letters, long = _letters(short), key_of(long)
    if long[0] != letters[0] or len(long) < 2 * len(letters) or len(letters) < 2:
        return False
    words = [word for word in re.split(r"[-‐‑ /&]", long) if word]
    ends = long.split()[0], words[-1]  # near-Earth is no function word
    if letters in words or not language.function_words.isdisjoint(ends):
        return False
    return _takes_from(letters, words, language.function_words)


def _letters(short: str) -> str:
    return re.sub(r"[\W_]", "", key_of(short))


def _takes_from(letters: str, words: list[str], optional: frozenset[str]) -> bool:
    if not words:
        return not letters
    word = words[0]
    if word in optional and _takes_from(letters, words[1:], optional):
        return True
    if letters[:1] != word[0]:
        return False
    for size in range(1, len(letters) + 1):
        if not _is_within(letters[:size], word):
            break
        if _takes_from(letters[size:], words[1:], optional):
            return True
    return False


def initials_of(long: str, language: Language) -> str:
    return "".join(word[:1] for word in PARTS.split(long) if word not in language.function_words)


def shortening(short: str, long: str, language: Language) -> str | None:
    """How one word in lower case may be short for another: gdp, corp, bbl, or crude for crude oil."""
    if long.startswith(short + " ") or long.endswith(" " + short):
        return PART
    if short[0] != long[0] or language.stem(short) in language.stem(long).split():
        return None
    letters = short.replace(".", "")
    if not 1 < len(letters) <= min(LONGEST, len(long) - 2) or not letters.isalpha():
        return None
    if not re.fullmatch(r"[^\W\d_]+([-‐‑ ][^\W\d_]+)*", long):
        return None
    if PARTS.search(long) and letters in (initials_of(long, language), "".join(w[:1] for w in PARTS.split(long))):
        return INITIALS
    if long.startswith(letters) or (letters.endswith("s") and long.endswith("s") and long.startswith(letters[:-1])):
        return TRUNCATION
    bones = re.sub(r"^(.)\1", r"\1", letters)  # bbl and pp double a letter
    if len(letters) <= 5 and not VOWELS.search(letters[1:]) and _is_within(bones, long):
        return CONTRACTION
    return None


def _is_within(letters: str, word: str) -> bool:
    rest = iter(word)
    return all(letter in rest for letter in letters)
