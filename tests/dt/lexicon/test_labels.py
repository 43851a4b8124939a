import math
from functools import partial
from pathlib import Path

import pytest

import dt
from dt.engines.settings import RunSettings
from dt.lexicon.extending import extend
from dt.lexicon.labels import open_labeller, sources, store_hypernyms, storing
from dt.lexicon.labels.table import SCHEMA
from dt.lexicon.senses.answers import described
from dt.lexicon.senses.labelling import add_labels
from dt.lexicon.senses.table import Induced
from dt.lexicon.text import open_text
from dt.lexicon.text import storing as text_storing

ENGLISH = """\
He plays wind instruments such as the oboe , the flute and horns .
Flutes , drums and other instruments were sold in the town .
The violin is an instrument of the orchestra .
The flutes and the horn are loud , and so is the drum .
Things such as the oboe are a thing of the past .
She grows fruits such as apples and pears .
Companies such as Apple are in the news .
The apple is a fruit of the north .
A company of the town has the fruits .
"""
GERMAN = """\
Er spielt Instrumente wie die Oboe und die Flöte .
In Städten wie Rom und Paris ist das Instrument nicht zu sehen .
Die Stadt hat Flöten und andere Instrumente gekauft .
"""
SMALL = {"keep_text": True, "min_frequency": 1, "min_overlap": 1, "min_feature_count": 1}


def build(folder, text, name="corpus.txt", **options):
    (folder / name).write_text(text, encoding="utf-8")
    return dt.build(folder / name, folder / "model", **SMALL, **options)


def stored(model, patterns=None, **engine):
    step = partial(store_hypernyms, patterns=patterns)
    return extend(model, step, ["hypernyms"], RunSettings(), engine.get("spark"), memory=0)


def rows(model):
    parts = model.table("hypernyms").scan(SCHEMA.names)
    return {row.pop("term"): row for part in parts for row in part.to_pylist()}


def names(model, term, members=()):
    return [label.label for label in open_labeller(model).labels(term, members, 3)]


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    return build(tmp_path_factory.mktemp("english"), ENGLISH)


def test_the_table_counts_matches_by_base_form(english):
    table = rows(english)
    counted = {term: dict(zip(row["hypernyms"], row["counts"], strict=True)) for term, row in table.items()}
    assert {term: counts for term, counts in counted.items() if counts} == {
        "oboe": {"instrument": 1},
        "flute": {"instrument": 2},
        "horn": {"instrument": 1},
        "drum": {"instrument": 1},
        "violin": {"instrument": 1},
        "apple": {"fruit": 2},
        "pears": {"fruit": 1},  # the corpus has no pear
        "Apple": {"company": 1},
    }
    assert (table["flutes"]["base"], table["instruments"]["base"]) == ("flute", "instrument")


def test_a_score_is_as_defined(english):
    oboe, flute = 1 / math.sqrt(1 + 1), math.sqrt(2) / math.sqrt(1 + 2)  # of one match, and of two
    own, rate = 2 / 5, 3 / 5  # the two oboes and three instruments, as if in 5M tokens
    fitness = rate / (rate + own) / (1 + rate / (10 + 8 * own)) ** 0.75
    expected = (2.5 * oboe + flute / (1 + 1 / 30)) * 2**0.3 * fitness
    assert open_labeller(english).labels("oboe", ["flute"], 1)[0].score == pytest.approx(expected)


def test_members_decide_and_a_sentence_says_so(english):
    [label] = open_labeller(english).labels("bassoon", ["violin", "flutes", "oboe"], 3)
    assert label.label == "instrument"
    assert open_text(english).read([label.sentence]).text(0) == "The violin is an instrument of the orchestra ."


def test_thin_evidence_and_the_word_itself_give_no_label(english):
    assert names(english, "bassoon", ["violin"]) == []
    assert names(english, "bassoon", ["horn", "horns"]) == []
    assert names(english, "instruments", ["flute", "oboe"]) == []


def test_labels_are_the_same_from_the_index_from_the_whole_table_and_without_text(tmp_path, monkeypatch):
    def answers(model, patterns=None):
        labeller = open_labeller(model, patterns)
        return [labeller.labels(term, ["flutes", "oboe", "drum"], 3) for term in ("horn", "bassoon", "Apple")]

    model = build(tmp_path, ENGLISH)
    searched = answers(model, Path(sources.__file__).with_name("en.txt"))
    assert all(searched)
    assert answers(model) == searched
    monkeypatch.setattr(sources, "SINGLE_READS", 0)
    assert answers(dt.drop_text(model.folder.path)) == searched


def test_a_sense_gets_the_same_labels_in_any_batch(english, monkeypatch):
    senses = [("oboe", ["flute"]), ("zither", []), ("Apple", ["pears", "apple"]), ("bassoon", ["violin", "flutes"])]
    alone = [open_labeller(english).labels(term, members) for term, members in senses]
    monkeypatch.setattr("dt.lexicon.labels.pooling.BATCH", 3)
    assert open_labeller(english).label_all(senses, 3) == alone
    assert list(map(bool, alone)) == [True, False, True, True]


def test_german(tmp_path):
    model = build(tmp_path, GERMAN)
    assert (names(model, "Oboe", ["Flöten"]), names(model, "Rom", ["Paris"])) == (["Instrument"], ["Stadt"])


def test_phrases_and_lower_case(tmp_path):
    (tmp_path / "phrases").write_text("wind instruments\nother instruments\nsuch as\n")
    model = build(tmp_path, ENGLISH, phrases=tmp_path / "phrases", term="lower")
    assert set(names(model, "oboe", ["horn", "flute"])) == {"instrument", "wind instruments"}
    assert names(model, "drum", ["violin"]) == ["instrument"]


def test_tags_keep_labels_to_nouns(tmp_path):
    lines = []
    for sentence in ENGLISH.splitlines():
        for number, word in enumerate(sentence.split(), 1):
            tag = "VBZ" if word == "drums" else "NNS" if word.endswith("s") else "NN"
            lines.append(f"{number}\t{word}\t_\t{tag}\t{tag}\t_\t{number - 1}\tdep\t_\t_")
        lines.append("")
    model = build(tmp_path, "\n".join(lines) + "\n", "corpus.conllu", pos=True)
    assert names(model, "oboe#NN", ["horns#NNS"]) == ["instrument"]
    assert names(model, "drum#NN") == names(model, "oboe#VB", ["horns#NNS"]) == []


def test_another_language_needs_only_a_file(tmp_path):
    model = build(tmp_path, "Come frutas rojas como fresas y cerezas .\nUna fruta , unas fresas y cerezas .\n")
    assert names(model, "fresas") == []
    (tmp_path / "es.txt").write_text(
        "stop: come como\nconjunctions: y\nwidth: 2\nhead: first\nendings: s>\nX como Y..."
    )
    assert names(stored(model, tmp_path / "es.txt"), "fresas", ["cerezas"]) == ["fruta"]


def test_engines_and_parts_agree(sample, tmp_path, engine, monkeypatch):
    monkeypatch.setattr(text_storing, "FILE_TOKENS", 10_000)
    model = build(tmp_path, "".join(sample.read_text("utf-8").splitlines(True)[:2500]), neighbors=1)
    whole = rows(model)
    monkeypatch.setattr(storing, "PART_SENTENCES", 1000)
    monkeypatch.setattr(storing, "TASK_FILES", 1)
    parted = stored(model, **engine)
    assert len(parted.table("hypernyms").files) == 3
    assert len(whole) > 100
    assert rows(parted) == whole


def test_in_little_text_a_label_must_be_said_of_the_word_and_confirmed(english):
    def labelled(term, members):
        senses = [Induced(**{name: [] for name in Induced._fields} | {"members": members, "share": 1.0})]
        add_labels(open_labeller(english), [term], [99], [senses])
        return described(english, term, 0, senses[0])

    assert labelled("bassoon", ["violin", "flutes", "oboe"]).labels == labelled("violin", []).labels == []
    assert labelled("horn", ["oboe", "violin"]).labels == []  # the oboe is in the horn's own sentence
    sense = labelled("horn", ["drum", "violin"])
    assert sense.labels == ["instrument"] and "horns" in sense.evidence[0].text and sense.evidence[0].has_word
