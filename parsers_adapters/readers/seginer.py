"""The links that Seginer's program prints under `PrintingMode extra_parse source_text`.

    the dog sleeps .

    ((the (0) >1  0< dog (1) ) 1< sleeps (2) )

`0<` is a link from the next word to word 0, and `>1` one from the last word to word 1. The parse is in lower case and
has no punctuation, so the tokens come from the line before it, if that was printed.
"""

import re

from parsers_adapters.corpus.sentences import MISSING, Sentences
from parsers_adapters.readers.chunk import Chunk
from parsers_adapters.readers.formats import BLANK_LINE, Format, Layout, Sample
from parsers_adapters.readers.records import Record, blocks, sentences_of

# Incoming links, written `0>` and `<1`, repeat the outgoing ones.
WORD = re.compile(r"((?:\d+[<>]{1,2}\s+)*)(\S+) +\((\d+)\)((?:\s+[<>]{1,2}\d+(?![^\s)]))*)")
PARSE = re.compile(r"\([\s()]*\)|\(.*\s\(0\).*\)", re.DOTALL)
PUNCTUATION = {*".?!;,:()-$#`'", "--", "...", "``", "''", "-LRB-", "-RRB-", "-LCB-", "-RCB-"}
NO_PARSE = "expected a sentence and its links; set `PrintingMode extra_parse source_text` in the parser's configuration"


def read(chunk: Chunk) -> Sentences:
    records = []
    waiting: list[tuple[int, str]] = []
    for number, block in blocks(chunk):
        if not PARSE.fullmatch(block) or (not waiting and "\n" not in block and "(0)" not in block):
            lines = enumerate(block.split("\n"), number)
            waiting += [(at, line) for at, line in lines if not line.startswith("#")]
            continue
        chunk.reject([at for at, _ in waiting[:-1]], NO_PARSE)
        try:
            records.append(_record(waiting[-1][1].split() if waiting else None, block))
        except ValueError as error:
            chunk.reject([number], str(error), "malformed sentences")
        waiting = []
    chunk.reject([at for at, _ in waiting], NO_PARSE)
    return sentences_of(records)


def _record(tokens: list[str] | None, parse: str) -> Record:
    found = WORD.findall(re.sub(r"(?<!\S)\(+(?=\d+[<>]{1,2}\s)", "", parse))
    if [int(place) for _, _, place, _ in found] != list(range(len(found))):
        raise ValueError("the words' positions must count (0), (1), (2), ...")
    printed = [word.lstrip("(") or word for _, word, _, _ in found]  # brackets touch the words
    if tokens is None:
        tokens, places = printed, list(range(len(found)))
    else:
        places = [i for i, token in enumerate(tokens) if token.upper() not in PUNCTUATION]
        if [(tokens[i].lstrip("(") or tokens[i]).lower() for i in places] != [word.lower() for word in printed]:
            raise ValueError("the parse does not have the words of the sentence before it")
    arcs = []
    for base, (left, _, _, right) in zip(places, found, strict=True):
        for target in map(int, [*re.findall(r"(\d+)<", left), *re.findall(r">(\d+)", right)]):
            if target >= len(places):
                raise ValueError("a link leads outside the sentence")
            arcs.append((base, places[target], MISSING))
    return Record(tokens, arcs)


def _recognise(sample: Sample) -> bool:
    if " (0)" not in sample.text:
        return False
    lines = sample.lines
    linked = sum(bool(re.search(r"\d<<? +\S+ +\(\d+\)|\(\d+\) +>>?\d", line)) for line in lines)
    return 10 * linked > len(lines)


_PARSE_END = re.compile(rb"\(\d+\)(?: +[<>]+\d+)* +\)+[ \t]*" + BLANK_LINE.pattern)
SEGINER = Format(_recognise, Layout("parsed", "the links of Seginer's parser", read, _PARSE_END, joins=False))
