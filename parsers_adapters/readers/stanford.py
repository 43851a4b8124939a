"""Stanford typed dependencies: `nsubj(jumped-5, fox-4)`, a line each, with an empty line after each sentence.

A phrase-structure tree or a line of `word/TAG` may come first. Without one, only the words in the arcs are known.
"""

import re

from parsers_adapters.corpus.sentences import Sentences
from parsers_adapters.readers.chunk import Chunk
from parsers_adapters.readers.formats import BLANK_LINE, Format, Layout, Sample
from parsers_adapters.readers.records import Record, blocks, sentences_of

# An apostrophe marks a copy of a word. Copies count as the word itself.
ARC = re.compile(r"\s*([^\s(]+)\((.+?)-(\d{1,9})'*, ?(\S.*)-(\d{1,9})'*\)\s*")
LEAF = re.compile(r"\(([^\s()]+) ([^ \n()]+)\)")
TAGGED = re.compile(r"([^ ]+)/([^ /]+)")
BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
SKIPPED = re.compile(r"\(\(\)\)|(?i:sentence[ _]skipped).*")


def read(chunk: Chunk) -> Sentences:
    records = []
    tagged: list[tuple[str, str]] = []  # the words of the sentence whose arcs come next
    for number, block in blocks(chunk):
        lines = block.split("\n")
        arcs = [ARC.fullmatch(line) for line in lines]
        start = next((i for i, arc in enumerate(arcs) if arc), len(lines))
        try:
            if start:
                before, tagged = tagged, []
                tagged = _words("\n".join(lines[:start]), chunk)
                if before and [word for word, _ in before] != [word for word, _ in tagged]:
                    records.append(_record(before, []))  # a sentence of one word may have no arcs
            if None in arcs[start:]:
                number += arcs.index(None, start)
                raise ValueError("expected an arc such as nsubj(jumped-5, fox-4)")
            if start < len(lines):
                records.append(_record(tagged, [arc.groups() for arc in arcs if arc]))
                tagged = []
        except ValueError as error:
            chunk.reject([number], str(error), "malformed sentences")
            tagged = []
    return sentences_of([*records, _record(tagged, [])])


def _words(text: str, chunk: Chunk) -> list[tuple[str, str]]:
    """Words and tags from a tree, or from a line of word/TAG."""
    if SKIPPED.fullmatch(text):
        chunk.dropped["sentences that the input's parser left out"] += 1
        return []
    if text.startswith("(") and text.count("(") == text.count(")") and (leaves := LEAF.findall(text)):
        return [(word, tag) for tag, word in leaves]
    if "\n" not in text and all(map(TAGGED.fullmatch, text.split(" "))):
        return TAGGED.findall(text)
    raise ValueError("expected arcs such as nsubj(jumped-5, fox-4), a tree, or a line of word/TAG")


def _record(tagged: list[tuple[str, str]], arcs: list[tuple[str, ...]]) -> Record:
    words = {place: _plain(word) for place, (word, _) in enumerate(tagged, 1)}
    for _, head, head_place, dependent, place in arcs:
        for word, at in ((_plain(head), int(head_place)), (_plain(dependent), int(place))):
            if at and not tagged:
                words.setdefault(at, word)
            if at and words.get(at) != word:
                raise ValueError(f"word {at} is both {word!r} and {words.get(at)!r}; is an empty line missing?")
    index = {place: i for i, place in enumerate(sorted(words))}
    links = ((int(head), int(dependent), label) for label, _, head, _, dependent in arcs)
    kept = dict.fromkeys(
        (index[head], index[dependent], label)
        for head, dependent, label in links
        if head and dependent and head != dependent
    )
    return Record([words[place] for place in index], list(kept), tags=[tag for _, tag in tagged])


def _plain(word: str) -> str:
    return BRACKETS.get(word, word.replace("\\/", "/"))


def _recognise(sample: Sample) -> bool:
    return ")" in sample.text and 5 * sum(map(bool, map(ARC.fullmatch, sample.lines))) > len(sample.lines)


_PARSE_END = re.compile(rb"-\d+'*\)[ \t]*" + BLANK_LINE.pattern)
STANFORD = Format(_recognise, Layout("parsed", "Stanford dependencies", read, _PARSE_END, joins=False))
