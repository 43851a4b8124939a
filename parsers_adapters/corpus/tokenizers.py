"""Lines of UTF-8 to tokens. One kernel serves both tokenizers; they differ in how they class characters."""

import re
import unicodedata
from functools import cache

import numpy as np
import pyarrow.compute as pc

from parsers_adapters import terms
from parsers_adapters.base.arrays import Bools, Bytes, Ints
from parsers_adapters.base.kernels import kernel
from parsers_adapters.base.strings import Coded, Strings, matches
from parsers_adapters.corpus.sentences import Sentences, Written

LETTER, DIGIT, MARK, INVISIBLE, JOINER, COMMA, SYMBOL, SPACE, NEWLINE = range(9)

# These stay inside a word when a letter or digit follows: e-mail, don't, 3.14, col·lecció, צה״ל.
JOINERS = "-‐‑'’.·׳״"
# Soft hyphens and direction marks steer display only, so words with and without them are one.
INVISIBLES = dict.fromkeys([0xAD, 0x61C, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2060, 0x206A)])
# All but the Latin, Greek and Cyrillic letters and the punctuation that neither NFC nor INVISIBLES can touch.
UNSETTLED = r"[^\x00-\xac\xae-\x{2ff}\x{388}-\x{482}\x{2010}-\x{2027}]"

# The articles, pronouns and conjunctions of French, Italian and Catalan that lose their vowel to an apostrophe.
ELIDED = """c d j l m n s t v qu jusqu lorsqu puisqu quoiqu
    un gl all dall dell nell sull coll agl dagl degl negl sugl quest quell nessun ciascun qualcun
    anch senz tutt cos com dov quand bell mezz"""
ELIDED_KEYS = tuple(int.from_bytes(word.encode()) for word in ELIDED.split())
VOWELS = tuple(b"aeiouyh")  # the h is mute
BLANK, STOP, PLUS, SHARP, APOSTROPHE = b" .+#'"
CURLY_APOSTROPHE = ord("’")
ITALICS = re.compile(r"_(?<!\w_)(?=[\w\"'“‘„«(\[$£])([^_]+)(?<!\s)_(?!\w)")


def tokenize(text: bytes, tokenizer: str) -> Sentences:
    """One sentence for each line that has a token. `text` is valid UTF-8 and ends with a newline."""
    data = np.frombuffer(text, np.uint8)
    starts, ends, offsets = (np.empty(len(data) + 1, np.int64) for _ in range(3))
    plain = np.frombuffer(_without_italics(text), np.uint8) if tokenizer == "words" else data
    count = _split(plain, _classes(tokenizer), starts, ends, offsets)
    written = Written(data, starts[: offsets[count]], ends[: offsets[count]])
    forms = Coded.of_spans(data, written.starts, written.ends)
    forms = forms.map(_clean if tokenizer == "words" else terms.composed, _may_change(forms.values))
    return Sentences(offsets[: count + 1].copy(), forms, written=written)


def composed(column: Coded) -> Coded:
    """The column in NFC, so that composed and decomposed accents are one word."""
    return column.map(terms.composed, _may_change(column.values))


def _without_italics(text: bytes) -> bytes:
    """The text with spaces for the underscores of `_one word or more_`, so that every byte keeps its place."""
    parts: list[bytes | memoryview] = []
    done = end = 0
    while (mark := text.find(b"_", end)) >= 0:  # few lines have one, and only those are decoded
        start, end = text.rfind(b"\n", 0, mark) + 1, text.index(b"\n", mark)
        line, count = ITALICS.subn(r" \1 ", text[start:end].decode())
        if count:
            parts += memoryview(text)[done:start], line.encode()
            done = end
    return b"".join([*parts, memoryview(text)[done:]]) if parts else text


def _clean(word: str) -> str:
    return terms.composed(word if word.isprintable() else word.translate(INVISIBLES))


def not_ascii(values: Strings) -> Bools:
    return ~np.asarray(pc.string_is_ascii(values), bool)


def _may_change(values: Strings) -> Bools:
    """Which values need a look in Python, which costs more than the rest of tokenizing in a language with accents."""
    chosen = not_ascii(values)
    chosen[chosen] = matches(values.filter(chosen), UNSETTLED)
    return chosen


@cache
def _classes(tokenizer: str) -> Bytes:
    classes = np.full(0x110000, LETTER, np.uint8)
    if tokenizer == "words":
        major = {"L": LETTER, "N": DIGIT, "M": MARK}
        categories = map(unicodedata.category, map(chr, range(0x20000)))  # higher planes hold ideographs
        classes[:0x20000] = [major.get(category[0], SYMBOL) for category in categories]
        classes[ord("_")], classes[ord(",")] = LETTER, COMMA
        classes[[ord(joiner) for joiner in JOINERS]] = JOINER
        classes[[0x180E, 0x200C, 0x200D, *range(0x1F3FB, 0x1F400), *range(0xE0000, 0xE01F0)]] = MARK
        classes[list(INVISIBLES)] = INVISIBLE
        classes[[*range(0x20), *range(0x7F, 0xA0), 0x200B]] = SPACE
    classes[[point for point in range(0x3001) if chr(point).isspace()]] = SPACE
    classes[ord("\n")] = NEWLINE
    return classes


@kernel
def _split(data: Bytes, classes: Bytes, starts: Ints, ends: Ints, offsets: Ints) -> int:
    """Fill in each token's bytes and each sentence's tokens; return the number of sentences."""
    tokens = sentences = at = 0
    offsets[0] = 0
    last = before = SPACE  # the classes of the two characters before this one, marks aside
    mark = 0  # the last character that became a token of its own
    while at < len(data):
        point, width = int(np.int64(data[np.uint64(at)])), 1
        if point >= 0x80:
            point, width = _decode(data, at)
        kind = int(np.int64(classes[np.uint64(point)]))
        after = at + width
        if kind <= DIGIT:
            if before <= DIGIT and (last == JOINER or (last == COMMA and before == DIGIT and kind == DIGIT)):
                tokens -= 1  # the joiner was taken for a token of its own
                if mark in (APOSTROPHE, CURLY_APOSTROPHE) and _is_elided(data, starts[tokens - 1], starts[tokens], at):
                    ends[tokens - 1], starts[tokens] = at, at
                    tokens += 1
            elif last > DIGIT:
                starts[np.uint64(tokens)] = at
                tokens += 1
            if kind == LETTER:  # most of a text passes through this loop
                while data[np.uint64(after)] < 0x80 and classes[data[np.uint64(after)]] == LETTER:
                    after += 1
            ends[np.uint64(tokens - 1)] = after
            if data[np.uint64(after)] == BLANK:  # most words are followed by one, which needs no round of its own
                last, kind, after = kind, SPACE, after + 1
        elif kind <= INVISIBLE and last < SPACE:
            ends[tokens - 1] = at = after
            continue
        elif kind == INVISIBLE:
            kind = SPACE
        elif kind < SPACE:
            mark = point
            end = at
            if last == LETTER and point in (STOP, PLUS, SHARP):
                end = _word_end(data, classes, starts[tokens - 1], at)
            if end > at:
                ends[tokens - 1], after, kind = end, end, SYMBOL
            else:
                starts[tokens], ends[tokens] = at, after
                tokens += 1
        elif kind == NEWLINE and tokens > offsets[sentences]:
            sentences += 1
            offsets[sentences] = tokens
        before, last, at = last, kind, after
    return sentences


@kernel
def _decode(data: Bytes, at: int) -> tuple[int, int]:
    """The character that starts here, and its number of bytes."""
    point = int(np.int64(data[at]))
    if point < 0x80:
        return point, 1
    width = 2 if point < 0xE0 else 3 if point < 0xF0 else 4
    point &= 0xFF >> (width + 1)
    for k in range(1, width):
        point = point << 6 | data[at + k] & 0x3F
    return point, width


@kernel
def _is_elided(data: Bytes, start: int, apostrophe: int, rest: int) -> bool:
    """Whether the word is cut after its apostrophe: l'ombre, L'Italie and dell'FBI, but not c'mon or D'Angelo."""
    if apostrophe - start > 7:
        return False
    key = 0
    for at in range(start, apostrophe):
        key = key << 8 | data[at] | 0x20  # in lower case
    if key not in ELIDED_KEYS:
        return False
    first, after_capital = data[rest], data[apostrophe - 1] < ord("a")
    is_capital = ord("A") <= first <= ord("Z")
    if is_capital and after_capital and apostrophe - start == 1 and key != ord("l") and data[rest + 1] >= ord("a"):
        return False
    return bool(first >= 0x80 or first <= ord("9") or first | 0x20 in VOWELS or (is_capital and not after_capital))


@kernel
def _word_end(data: Bytes, classes: Bytes, start: int, sign: int) -> int:
    """Where the word before a sign ends: after it in C++, C#, U.S. and Ph.D., and before it in all others."""
    if data[sign] == PLUS:
        follows = _decode(data, min(sign + 2, len(data) - 1))[0]
        return sign + 2 if data[sign + 1] == PLUS and follows != PLUS and classes[follows] != LETTER else sign
    if classes[_decode(data, sign + 1)[0]] <= DIGIT:
        return sign
    if data[sign] == SHARP:
        return sign + 1 if sign - start == 1 and data[sign + 1] != SHARP else sign
    parts, at = 0, start
    while at < sign:
        point, width = _decode(data, at)
        at += width
        if ord("A") <= point <= ord("Z") and ord("a") <= data[at] <= ord("z"):
            at += 1
        if classes[point] != LETTER or data[at] != STOP:
            return sign
        parts, at = parts + 1, at + 1
    return sign + 1 if parts > 1 else sign
