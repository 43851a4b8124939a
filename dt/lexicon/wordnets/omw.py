"""The Open Multilingual Wordnet's tab files: a language's words on WordNet 3.0's synsets."""

import re
from dataclasses import replace

from dt.lexicon.wordnets.base import Lexicon, Wordnet
from parsers_adapters.base.errors import DtError

HIERARCHY = "WordNet 3.0"
ROW = re.compile(r"(\d{8})-([nvars])\t([^\t]+)\t(.*)")


def read(content: bytes, name: str, hierarchy: Wordnet) -> Wordnet:
    if hierarchy.name != HIERARCHY:
        raise DtError(f"{name} numbers its synsets as {HIERARCHY} does, not as {hierarchy.name}. Pass --hierarchy.")
    lexicon = Lexicon(english=b"\teng:lemma\t" in content)
    for number, line in enumerate(content.decode("utf-8-sig").splitlines(), 1):
        if row := ROW.match(line.strip(" ")):
            if row[3].rpartition(":")[2] == "lemma":
                lexicon.add(row[4], row[1], row[2] == "n")
        elif line.strip() and not line.startswith("#"):
            raise DtError(f"{name}, line {number}: expected offset-pos, type and word, separated by tabs.")
    return replace(lexicon.wordnet(name, hierarchy.hypernyms), files=hierarchy.files)
