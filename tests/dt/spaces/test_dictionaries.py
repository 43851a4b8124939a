from collections import Counter
from pathlib import Path

import pytest

from dt.spaces.dictionaries import read_dictionary
from parsers_adapters.base.errors import DtError
from parsers_adapters.corpus.settings import ReadSettings

DING = """# Version :: 1
Hund {m}; Köter {m} [ugs.] (Tier (klein; laut)) | Hunde {pl} | ein alter Hund :: dog; cur /c./ | dogs | an old dog
jdm. etw. geben {vt} | gebend | gegeben :: to give sb./sth. sth. {gave; given} | giving | given
schnell {adj} | schneller :: fast | faster
oft {adv} :: often
Bonn :: Bonn
"""
DICT_CC = """# EN-DE vocabulary database\tcompiled by a test

dog [pet]\tHund {m}\tnoun\t[zool.]
to give sth.\tetw. [Akk.] geben\tverb
fast <f.>\tschnell\tadj adv
often\toft\tadv
"hot" dog\tHotdog {m}\tnoun
"""


def read(tmp_path, text, **settings):
    (tmp_path / "dictionary").write_bytes(text.encode(settings.get("encoding", "utf-8")))
    return set(read_dictionary(tmp_path / "dictionary", ReadSettings(**settings), Counter()))


def test_ding(tmp_path):
    nouns = {(german, english, "NOUN") for german in ("Hund", "Köter") for english in ("dog", "cur")}
    others = {("Hunde", "dogs", "NOUN"), ("geben", "give", "VERB"), ("schnell", "fast", "ADJ"), ("Bonn", "Bonn", None)}
    assert read(tmp_path, DING) == read(tmp_path, DING, encoding="latin-1") == nouns | others


def test_dict_cc(tmp_path):
    assert read(tmp_path, DICT_CC) == {("dog", "Hund", "NOUN"), ("give", "geben", "VERB"), ("fast", "schnell", "ADJ")}


@pytest.mark.parametrize("separator", ["\t", ",", ";", " ", " | ", ", "])
@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeffEnglish\tGerman\r\n\r\n", "\r\n"), ("", "\r")])
def test_two_columns(tmp_path, separator, start, end):
    text = start + end.join(["door\tTu\u0308r", "dog\tHund", "saw-v\tsägen"])
    expected = {("door", "Tür", None), ("dog", "Hund", None), ("saw", "sägen", "VERB")}
    assert read(tmp_path, text.replace("\t", separator)) == expected


@pytest.mark.parametrize("row", ["{0}\t{1}\t{2}", "{2},{0},{1}", "7\t\t{0}\t{1}\t0.5\t{2}", "{0} {1} {2}"])
def test_columns_are_found_by_what_they_hold(tmp_path, row):
    rows = [("English", "German", "class"), ("door", "Tür", "noun"), ("old", "alt", "ADJ"), ("often", "oft", "adv")]
    text = "Vocabulary\n" + "\n".join(row.format(*cells) for cells in rows)
    assert read(tmp_path, text) == {("door", "Tür", "NOUN"), ("old", "alt", "ADJ")}


@pytest.mark.parametrize("text", ["a\tb\nc\td\ne\n", "a :: b\nc :: d\ne | f :: g\n", "a b\nc d\nhot dog Hotdog\n"])
def test_a_bad_line_is_named(tmp_path, text):
    with pytest.raises(DtError, match="line 3"):
        read(tmp_path, text)
    assert len(read(tmp_path, text, skip_bad=True)) == 2


def test_the_real_ding_dictionary(tmp_path):
    ding = Path("/usr/share/trans/de-en")
    if not ding.is_file():
        pytest.skip("needs Debian's trans-de-en")
    lines = [line for line in ding.read_text("utf-8").splitlines() if "Wald {m}" in line or line.startswith("bar")]
    entries = read(tmp_path, "\n".join(lines))
    assert {("Holz", "wood", "NOUN"), ("Wald", "forest", "NOUN"), ("barsch", "harsh", "ADJ")} <= entries
    assert not any(set(left + right) & set(" {}[]()|;") for left, right, _ in entries)


def test_word_classes_are_no_translations(tmp_path):
    with pytest.raises(DtError, match="no column of translations"):
        read(tmp_path, "Tür,noun\nalt,adj\nHund,noun\nsägen,verb\nKatze,noun\n")


def test_words_with_their_gender_are_no_column_of_classes(tmp_path):
    text = "Hund {m}\tdog\tnoun\tanimals\nTür {f}\tdoor\tnoun\thouses\n"
    assert read(tmp_path, text) == {("Hund", "dog", "NOUN"), ("Tür", "door", "NOUN")}
