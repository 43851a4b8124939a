"""WN-LMF, the XML format of OdeNet, Open English WordNet and others. The DTD is never fetched."""

import io
import logging
from collections import defaultdict
from typing import NamedTuple
from xml.etree import ElementTree

from dt.lexicon.wordnets.base import Lexicon, Wordnet, spell
from parsers_adapters.base.errors import DtError

log = logging.getLogger("dt")


class Headword(NamedTuple):
    word: str
    is_noun: bool


def read(content: bytes, name: str, lang: str | None) -> Wordnet:
    """The words of one language, by default the first lexicon's, in the hierarchy of all lexicons."""
    lexicons: dict[str, Lexicon] = {}
    hypernyms: dict[str, list[str]] = defaultdict(list)
    lexicon = Lexicon()
    headwords: dict[str, Headword] = {}
    extensions: list[tuple[ElementTree.Element, Lexicon]] = []
    for event, element in ElementTree.iterparse(io.BytesIO(content), ("start", "end")):
        if event == "start":
            if element.tag in ("Lexicon", "LexiconExtension"):
                language = element.get("language", "").partition("-")[0].lower()
                lexicon = lexicons.setdefault(language, Lexicon(english=language in ("en", "eng")))
        elif element.tag == "LexicalEntry":
            for lemma in element.iterfind("Lemma"):
                headword = Headword(lemma.attrib["writtenForm"], lemma.get("partOfSpeech") == "n")
                headwords[element.get("id", "")] = headword
                _add_entry(element, headword, lexicon)
            element.clear()
        elif element.tag == "ExternalLexicalEntry":  # more senses for an entry of another lexicon
            extensions.append((element, lexicon))
        elif element.tag in ("Synset", "ExternalSynset"):
            for relation in element.iterfind("SynsetRelation"):
                if relation.get("relType") in ("hypernym", "instance_hypernym"):
                    hypernyms[element.attrib["id"]].append(relation.attrib["target"])
                elif relation.get("relType") in ("hyponym", "instance_hyponym"):
                    hypernyms[relation.attrib["target"]].append(element.attrib["id"])
            element.clear()

    known = [(entry, lexicon) for entry, lexicon in extensions if entry.attrib["id"] in headwords]
    for entry, lexicon in known:
        _add_entry(entry, headwords[entry.attrib["id"]], lexicon)
    if len(known) < len(extensions):
        log.warning("%s extends %d entries that are not in it. Those are left out.", name, len(extensions) - len(known))

    if not lexicons:
        raise DtError(f"{name} holds no WN-LMF lexicon. For GermaNet, name the whole folder.")
    if not hypernyms:
        raise DtError(f"{name} has no hypernyms. If it borrows WordNet's hierarchy, use its .tab edition.")
    if lang is None:
        lang = next(iter(lexicons))
        if len(lexicons) > 1:
            log.warning("%s has words in %s. Using %s; --lang picks another.", name, ", ".join(lexicons), lang)
    if lang not in lexicons:
        raise DtError(f"{name} has no lexicon for {lang!r}, only for {', '.join(lexicons)}.")
    return lexicons[lang].wordnet(name, hypernyms.__getitem__)


def _add_entry(entry: ElementTree.Element, headword: Headword, lexicon: Lexicon) -> None:
    word, is_noun = headword
    for sense in entry.iterfind("Sense"):
        lexicon.add(word, sense.attrib["synset"], is_noun)
    for form in entry.iterfind("Form") if is_noun else ():
        lexicon.inflections[spell(form.attrib["writtenForm"], lexicon.english)].append(spell(word, lexicon.english))
