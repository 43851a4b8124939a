import random
import re

import pytest

import dt
from dt.lexicon.patterns import choose_patterns, find_matches, read_patterns, sample_of
from dt.lexicon.text import open_text

ENGLISH = """# A comment
common: the and as
stop: such as other is are in
articles: the a
conjunctions: and or
width: 2

[is-a]
X ,? such as Y...
Y... ,? and|or other X

[aside]
START X ( Y ) END
"""
SENTENCES = [
    "Musical Instruments , such as the oboe , a French horn , and drums , are loud .",
    "In the zoo are lions , the tigers and other big cats .",
    "Cities such as New York or Rome and Paris .",
    "Trees such as oaks , the forest is old .",
    "Tools such as",
    "hammers are useful .",
    "Water ( H2O )",
    "Cold fresh water ( H2O )",
]
EXPECTED = {
    ("is-a", "Instruments", "oboe"),
    ("is-a", "Instruments", "horn"),
    ("is-a", "Instruments", "drums"),
    ("is-a", "cats", "lions"),
    ("is-a", "cats", "tigers"),
    ("is-a", "Cities", "York"),
    ("is-a", "Cities", "Rome"),
    ("is-a", "Trees", "oaks"),
    ("aside", "Water", "H2O"),
}


def patterns_of(folder, content, name="en.txt"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_patterns(folder / name)


def text_of(folder, content, name="corpus.txt", **options):
    (folder / name).write_text(content, encoding="utf-8")
    least = {"min_frequency": 1, "min_overlap": 1, "min_feature_count": 1}
    return open_text(dt.build(folder / name, folder / "model", keep_text=True, **least, **options))


def found(patterns, text):
    passage = sample_of(text)
    terms = passage.terms.to_list()
    return [(patterns.groups[g], terms[x], terms[y]) for g, x, y in zip(*find_matches(patterns, passage), strict=True)]


def test_lists_heads_and_edges(tmp_path):
    matches = found(patterns_of(tmp_path, ENGLISH), text_of(tmp_path, "\n".join(SENTENCES)))
    assert sorted(matches) == sorted(EXPECTED)


def test_phrases_fill_slots_and_may_hide_a_pattern(tmp_path):
    (tmp_path / "phrases").write_text("New York\nsuch as\nand other\n")
    text = text_of(tmp_path, "\n".join(SENTENCES), phrases=tmp_path / "phrases", term="lower")
    expected = {(group, x.lower(), y.lower().replace("york", "new york")) for group, x, y in EXPECTED}
    assert set(found(patterns_of(tmp_path, ENGLISH), text)) == expected


def test_tagged_lemmas_match_as_they_were_written(tmp_path):
    rows = []
    for sentence in SENTENCES:
        for number, word in enumerate(sentence.split(), 1):
            rows.append(f"{number}\t{word}\t{word[::-1]}\tNOUN\t_\t_\t{number - 1}\tdep\t_\t_")
        rows.append("")
    text = text_of(tmp_path, "\n".join(rows) + "\n", "corpus.conllu", term="lemma", pos=True)
    expected = {(group, f"{x[::-1]}#NOUN", f"{y[::-1]}#NOUN") for group, x, y in EXPECTED}
    assert set(found(patterns_of(tmp_path, ENGLISH), text)) == expected


def test_a_head_may_come_first_and_have_a_shape(tmp_path):
    patterns = patterns_of(tmp_path, "stop: como\nconjunctions: y\nwidth: 3\nhead: first\nnoun: .*s\nX como Y...")
    text = text_of(tmp_path, "gran frutas rojas como fresas frescas y muy cerezas\nfruta como fresas\n")
    assert found(patterns, text) == [("", "frutas", "fresas"), ("", "frutas", "cerezas")]


def test_single_words_match_as_regular_expressions_do(tmp_path):
    rng = random.Random(0)
    words = ["cat", "dog", "owl", "and", "or", "either", ",", "("]
    lines = [" ".join(rng.choices(words, k=rng.randint(1, 12))) for _ in range(1000)]
    patterns = patterns_of(tmp_path, "stop: and or either\n[a]\nX ,? and|or Y\n[b]\neither Y or X\n[c]\nX ( Y ,|END")
    x, y = "(?P<x>cat|dog|owl)", "(?P<y>cat|dog|owl)"
    naive = {"a": f"{x}( ,)? (and|or) {y}", "b": f"either {y} or {x}", "c": rf"{x} \( {y}( ,|$)"}
    expected = []
    for group, regex in naive.items():
        expected += [(group, match["x"], match["y"]) for match in re.finditer(f"(?m)(?={regex})", "\n".join(lines))]
    assert {group for group, _, _ in expected} == naive.keys()
    assert sorted(found(patterns, text_of(tmp_path, "\n".join(lines)))) == sorted(expected)


def test_the_language_is_chosen_by_common_words(tmp_path):
    text, folder = text_of(tmp_path, "\n".join(SENTENCES)), tmp_path / "languages"
    folder.mkdir()
    patterns_of(folder, "common: der die in\nX wie Y", "de.txt")
    assert choose_patterns(text, folder) is None
    english = patterns_of(folder, ENGLISH)
    assert choose_patterns(text, folder) == english


def test_a_file_from_another_editor_reads_the_same(tmp_path):
    saved = "\ufeff" + ENGLISH.replace("\n", " \r\n\r\n").replace("...", "…").replace("stop:", "Stop =\t")
    assert patterns_of(tmp_path, saved) == patterns_of(tmp_path, ENGLISH)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\nx such as y", "line 2: a pattern needs one X and one Y"),
        ("X, such as Y", "'X,' is no slot"),
        ("X namely, Y", "Put a space"),
        ("X and | or Y", "empty alternative"),
        ("X and? Y", "not optional"),
        ("X... and Y...", "only one"),
        ("X like Y # a guess", "line of its own"),
        ("stops: the", "no setting"),
        ("width: 0", "from 1 to 9"),
        ("head: left", "first or last"),
        ("noun: (", "regular expression"),
        ("stop: the", "holds no patterns"),
        ("X wie Y".encode("utf-16"), "Save the file as UTF-8"),
    ],
)
def test_mistakes_are_named(tmp_path, content, message):
    with pytest.raises(dt.DtError, match=message):
        patterns_of(tmp_path, content)
