"""The JSON Lines of Bisk and Hockenmaier's CCG induction: `words`, and the best parse's `conllParse`."""

import json
from typing import Any

from parsers_adapters.corpus.sentences import MISSING, Sentences
from parsers_adapters.readers.chunk import Chunk
from parsers_adapters.readers.formats import Format, Layout, Sample, mostly
from parsers_adapters.readers.records import Record, sentences_of


def read(chunk: Chunk) -> Sentences:
    records = []
    for number, line in enumerate(chunk.text.decode().split("\n")):
        if not line.strip():
            continue
        try:
            sentence = json.loads(line)
            records.append(_record(sentence))
            if not sentence.get("synPars"):
                chunk.dropped["sentences that the input's parser left unparsed"] += 1
        except KeyError as error:
            remedy = "; have the parser write CoNLL dependencies" if error.args[0] == "conllParse" else ""
            chunk.reject([number], f"the key {error} is missing{remedy}")
        except (AttributeError, OverflowError, TypeError, ValueError, RecursionError) as error:
            chunk.reject([number], f"not a sentence in Bisk's JSON: {error}")
    return sentences_of(records)


def _record(sentence: Any) -> Record:
    words, arcs = sentence["words"], []
    for arc in sentence["synPars"][0]["conllParse"] if sentence.get("synPars") else ():
        head, dependent = int(arc["head"]), int(arc["index"])
        if not (0 <= head <= len(words) and 1 <= dependent <= len(words)):
            raise ValueError("an arc leads outside the sentence")
        if head not in (0, dependent):  # punctuation is its own head
            arcs.append((head - 1, dependent - 1, _text(arc.get("label")).partition("\t")[0]))
    if not all(word["word"].strip() for word in words):
        raise ValueError("a word is empty")
    return Record(
        [_text(word["word"]) for word in words],
        arcs,
        [_text(word.get("lemma")) for word in words],
        [_tag(word) for word in words],
    )


def _tag(word: Any) -> str:
    tags = (_text(word.get(key)) for key in ("upos", "cpos", "pos"))
    return next((tag for tag in tags if tag != MISSING), MISSING)


def _text(value: Any) -> str:
    """Fails for anything but text that UTF-8 can hold."""
    return MISSING if value in (None, "", "#NONE#") else str(value.strip().encode(), "utf-8")


def _recognise(sample: Sample) -> bool:
    return "{" in sample.text and mostly(r'\s*\{(?=.*"(?:synPars|cpos)").*"words" *: *\[ *\{', sample.lines, 0.5)


BISK = Format(_recognise, Layout("parsed", "the JSON of Bisk's parser", read, joins=False))
