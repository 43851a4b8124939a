"""GermaNet's folder of XML files."""

from collections import defaultdict
from xml.etree import ElementTree

from dt.lexicon.wordnets.base import Files, Lexicon, Wordnet

RELATIONS = "gn_relations.xml"
FORMS = ("orthForm", "orthVar", "oldOrthForm", "oldOrthVar")


def read(files: Files, name: str) -> Wordnet:
    lexicon = Lexicon()
    for file in files:
        if file.startswith(("nomen", "verben", "adj")) and file.endswith(".xml"):
            for synset in ElementTree.fromstring(files[file]()).iter("synset"):
                is_noun = synset.get("category", synset.get("wordCategory")) == "nomen"
                for form in synset.iterfind("lexUnit/*"):
                    if form.tag in FORMS and form.text:
                        lexicon.add(form.text, synset.attrib["id"], is_noun)

    hypernyms: dict[str, list[str]] = defaultdict(list)
    for relation in ElementTree.fromstring(files[RELATIONS]()).iter("con_rel"):
        if relation.get("name") == "has_hypernym":
            hypernyms[relation.attrib["from"]].append(relation.attrib["to"])
        elif relation.get("name") == "has_hyponym":
            hypernyms[relation.attrib["to"]].append(relation.attrib["from"])
    return lexicon.wordnet("GermaNet", hypernyms.__getitem__)
