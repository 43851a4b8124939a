"""Stored text and examples, against the lines of the corpus themselves."""

import gzip
import random
import re
import shutil

import duckdb
import numpy as np
import pytest

import dt
from dt import DtError
from dt.lexicon.text import has_text, open_text, storing
from parsers_adapters.corpus.tokenizers import tokenize
from tests import naive

ODD = [
    "Größe  und\u00a0Café, (très) «fine» file… 😀 done.",
    "A Cafe\u0301 has a sil\u00adbe in New  York; the FILE is open.",
    "Write the file to disk.",
    "Close the file now, and give the file-like object a file to read.",
    "A file to read is not the file's name.",
    "Hr. Müller's file\tis here. " + "The long file goes on and on, as you see. " * 12 + "It ends.",
]


@pytest.fixture(scope="module")
def lines(sample):
    return sample.read_text("utf-8").splitlines()[:800] + ODD


def write(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


@pytest.fixture(scope="module", autouse=True)
def small_files():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(storing, "FILE_TOKENS", 4000)
        patch.setattr(storing, "INDEX_GROUP_ROWS", 300)
        yield


@pytest.fixture(scope="module")
def model(lines, tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")
    files = [write(folder / "a.txt", lines[:400]), write(folder / "b.txt", lines[400:])]
    return dt.build(files, folder / "m", keep_text=True)


def table(model, name):
    return duckdb.sql(f"select * from '{model.folder.path}/{name}/*.parquet' order by all").fetchall()


def stored_lines(model):
    found = []
    for part in open_text(model).parts():
        tokens = part.tokens()
        found += map(list, np.split(np.array(tokens.terms.to_list(), object), tokens.offsets[1:-1]))
    return sorted(found)


@pytest.mark.parametrize("term", ["form", "lower"])
def test_the_stored_terms_are_those_that_were_counted(term, lines, tmp_path):
    model = dt.build(write(tmp_path / "c.txt", lines), tmp_path / "m", keep_text=True, term=term)
    expected = tokenize("".join(f"{line}\n" for line in lines).encode(), "words").to_lists()
    assert stored_lines(model) == sorted(
        [word.lower() if term == "lower" else word for word in line] for line in expected
    )


def test_the_index_lists_every_sentence_of_every_term(model):
    text = open_text(model)
    passage = text.read(np.arange(len(text)))
    pairs = set(zip(passage.terms.to_list(), passage.sentence_of(np.arange(len(passage.terms))).tolist(), strict=True))
    assert table(model, "index") == sorted(pairs)
    for terms in (["the"], ["Größe"], ["the", "file", "."], ["file", "never seen"]):
        expected = set.intersection(*({number for own, number in pairs if own == term} for term in terms))
        assert text.containing(terms, len(text)).tolist() == sorted(expected)


def test_the_text_depends_on_no_engine_or_order(model, lines, engine, tmp_path):
    shuffled = random.Random(0).sample(lines, len(lines))
    other = dt.build(write(tmp_path / "c.txt", shuffled), tmp_path / "m", keep_text=True, task_memory=1, **engine)
    assert table(other, "index") == table(model, "index")
    assert [row[2:] for row in table(other, "sentences")] == [row[2:] for row in table(model, "sentences")]


@pytest.mark.parametrize(
    ("word", "written"), [("Café", {"Café", "Cafe\u0301"}), ("done", {"done"}), ("file", {"file"})]
)
def test_examples_are_as_written(word, written, model, lines):
    found = dt.examples(model, word, n=1000)
    assert {example.text[example.start : example.end] for example in found} == written
    assert len({example.text for example in found}) == len(found)
    for example in found:
        own = lines[:400] if example.input.endswith("a.txt") else lines[400:]
        assert any(example.text in line for line in own)


def test_a_long_line_is_stored_as_its_sentences(model):
    assert "The long file goes on and on, as you see." in [example.text for example in dt.examples(model, "long", n=99)]


@pytest.mark.parametrize(
    ("feature", "pattern"), [("(the,@)", r"\bthe file\b(?![-'’.]\w)"), ("(the,@,to)", "the file to ")]
)
def test_examples_in_a_context(feature, pattern, model, lines):
    found = dt.examples(model, "file", context=feature, n=1000)
    assert {example.text for example in found} == {line for line in lines if re.search(pattern, line)} != set()
    assert all(example.text[: example.start].endswith("the ") for example in found)


def test_a_phrase_is_marked_whole(lines, tmp_path):
    phrases = write(tmp_path / "phrases.txt", ["New York"])
    model = dt.build(write(tmp_path / "c.txt", lines), tmp_path / "m", keep_text=True, term="lower", phrases=phrases)
    (example,) = dt.examples(model, "New York")
    assert example.text[example.start : example.end] == "New  York"


def test_examples_of_a_lemma_in_a_relation(shared, tmp_path):
    treebank = shared / "data/treebanks/en_ewt-ud-dev.conllu.gz"
    model = dt.build(treebank, tmp_path / "m", keep_text=True, term="lemma", pos=True)
    expected = set()
    for block in gzip.decompress(treebank.read_bytes()).decode().strip().split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n") if re.match(r"\d+\t", line)]
        for row in rows:
            if row[2:4] == ["question", "NOUN"] and row[7] == "obj" and rows[int(row[6]) - 1][2:4] == ["have", "VERB"]:
                expected.add("".join(own[1] for own in rows))
    found = dt.examples(model, "question#NOUN", context="(obj,@,have#VERB)", n=100)
    assert {example.text.replace(" ", "") for example in found} == expected != set()
    assert {example.text[example.start : example.end].lower() for example in found} <= {"question", "questions"}


def test_good_examples_come_first(lines, tmp_path):
    good = ["The otter is in the list of all the names.", "An otter may be used to read a file or a string."]
    poor = [
        "The otter is in the list of all the names now.",
        "otter in the list of",
        "Zxq vrrk otter plimf ## 12 $$ grawk blen.",
        "The otter " + "is and " * 17 + "ends.",
    ]
    model = dt.build(write(tmp_path / "c.txt", lines + poor + good * 2), tmp_path / "m", keep_text=True)
    first, second, *rest = (example.text for example in dt.examples(model, "otter"))
    assert good[1] in (first, second) and {first, second} & {good[0], poor[0]} and len(rest) == 4


def test_text_is_kept_only_if_asked_and_can_be_dropped(model, lines, tmp_path):
    plain = dt.build(write(tmp_path / "c.txt", lines), tmp_path / "plain")
    dropped = dt.drop_text(shutil.copytree(model.folder.path, tmp_path / "m"))
    assert has_text(model) and not has_text(plain) and not has_text(dropped)
    assert not {"sentences", "index", "common"} & {path.name for path in (tmp_path / "m").iterdir()}
    naive.assert_same(tmp_path / "m", naive.stored(tmp_path / "plain"))
    with pytest.raises(DtError, match="--keep-text"):
        dt.examples(dropped, "file")


def test_a_merge_reranks_from_stored_text_as_one_build_would(lines, engine, tmp_path):
    files = [write(tmp_path / "a.txt", lines[:500]), write(tmp_path / "b.txt", lines[500:])]
    whole = dt.build(files, tmp_path / "whole", keep_text=True, rerank=True)
    old = dt.build(files[0], tmp_path / "old", keep_text=True, rerank=True)
    merged = dt.merge(
        [old, dt.build(files[1], tmp_path / "new", keep_text=True)], old.folder.path, overwrite=True, **engine
    )
    for name in ("neighbors", "vectors", "sentences", "index"):
        assert table(merged, name) == table(whole, name)


def test_one_text_under_two_sources_is_stored_once(lines, tmp_path):
    corpus = write(tmp_path / "c.txt", lines)
    halves = [dt.build(corpus, tmp_path / name, keep_text=True, features=name) for name in ("bigram", "trigram")]
    whole = dt.build(corpus, tmp_path / "whole", keep_text=True)
    merged = dt.merge(halves, tmp_path / "merged")
    for name in ("sentences", "hypernyms", "context_vectors"):  # the last two hold shares of the tokens
        assert table(merged, name) == table(whole, name)


def test_a_merge_loses_text_only_if_told_to(model, tmp_path):
    plain = dt.build(
        write(tmp_path / "c.txt", ["Some more text is here."] * 2 + ["Some more data is here."] * 2), tmp_path / "p"
    )
    with pytest.raises(DtError, match="--no-keep-text"):
        dt.merge([model, plain], tmp_path / "m")
    assert not has_text(dt.merge([model, plain], tmp_path / "m", keep_text=False))


def test_text_that_is_gone_is_not_called_damaged(model, tmp_path):
    opened = dt.Thesaurus.open(shutil.copytree(model.folder.path, tmp_path / "m"))
    dt.drop_text(tmp_path / "m")
    with pytest.raises(dt.Replaced):
        open_text(opened).read(np.arange(3))
