"""What all parsers share: splitting, sampling, model files; and the random and spaCy parsers."""

import json
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from parsers_adapters.base.errors import DtError
from parsers_adapters.base.storage import Location
from parsers_adapters.corpus.sentences import Arcs, Sentences
from parsers_adapters.corpus.tokenizers import tokenize
from parsers_adapters.parsers import models, spacy
from parsers_adapters.parsers.random import Random
from parsers_adapters.parsers.sampling import sample
from parsers_adapters.parsers.sogaard import Sogaard
from parsers_adapters.parsers.splitting import split
from parsers_adapters.parsers.training import own_settings


def text(*lines):
    return tokenize("".join(line + "\n" for line in lines).encode(), "words")


@pytest.mark.parametrize(
    "parts",
    [
        ["It rained.", "We left!", "Why?!", "Nobody knows."],
        ["Dr. J. Smith joined the U.S. Army in 1990.", "He left."],
        ["Am 3. Mai kam z.B. Karl IV. nach Prag.", "„Gut.“", "Dann ging er."],
        ['He said "Go home."', '"Why?" she asked (twice.)', "Well... I went."],
        ["all in lower case.", "still two sentences."],
        ["It is 5 km. from here. . ."],
        ["..."],
        ["She moved to the U.S.", "The rest, e.g. The Who, stayed in the U.K.", "It was 5 p.m.", "We like C++.", "Go."],
        ["L'abeille cherche l'ombre.", "L'ombre est _fraîche_."],
    ],
)
def test_paragraphs_are_split(parts):
    lines = text("The line before.", " ".join(parts), "The line after")
    assert split(lines, 100, Counter()).to_lists() == text("The line before.", *parts, "The line after").to_lists()


def test_long_sentences_are_cut_and_counted():
    dropped = Counter()
    parts = split(text("a b c d , e f g h i j k l m", "a b"), 6, dropped).to_lists()
    assert ["".join(part) for part in parts] == ["abcd,", "efghij", "klm", "ab"]
    assert dropped == {"sentences cut into parts of at most 6 tokens": 1}


def test_parsed_input_keeps_its_sentences():
    parsed = replace(text("It rained. We left."), arcs=Arcs(np.array([1]), np.array([0])))
    assert len(split(parsed, 100, Counter())) == 1


def test_a_sample_depends_on_the_sentences_alone():
    rows = [[f"w{number}", "x"] for number in range(1000)]

    def drawn(rows, batch, seed=0):
        batches = (Sentences.of(rows[start : start + batch]) for start in range(0, len(rows), batch))
        return [row for chosen in sample(batches, 100, seed) for row in chosen.to_lists()]

    first = drawn(rows, 1000)
    assert len({row[0] for row in first}) == 100
    assert 30 < sum(int(row[0][1:]) < 500 for row in first) < 70
    assert drawn(random.Random(0).sample(rows * 2, 2000), 37) == first != drawn(rows, 1000, seed=1)
    assert sorted(drawn(rows[:20], 3)) == sorted(rows[:20])


def test_random_trees_are_uniform_and_seeded_by_sentence():
    rows = [[f"w{number}", "b", "c", "d"] for number in range(3000)]
    arcs = Random(0).parse(Sentences.of(rows))
    heads = np.full(12_001, -1)
    heads[arcs.dependents] = arcs.heads
    assert (arcs.heads // 4 == arcs.dependents // 4).all() and len(set(arcs.dependents)) == 9000
    assert (heads[heads[heads[heads]]] == -1).all()
    shares = Counter(zip(arcs.heads % 4, arcs.dependents % 4, strict=True))
    assert len(shares) == 12 and all(650 < count < 850 for count in shares.values())
    alone = Random(0).parse(Sentences.of(rows[-1:]))
    assert (alone.heads + 11_996 == heads[alone.dependents + 11_996]).all()
    assert (Random(1).parse(Sentences.of(rows)).heads != arcs.heads).any()


@pytest.mark.parametrize("name", ["model", "model.gz"])
def test_a_model_file_round_trips(tmp_path, name):
    file = Location.of(tmp_path / name)
    models.save(file, "sogaard", Sogaard(frozenset({"für"})), sentences=3)
    assert models.load(file) == Sogaard(frozenset({"für"}))
    assert models.read_manifest(file)["sentences"] == 3


def test_other_files_are_no_models(tmp_path):
    path = tmp_path / "model.npz"
    manifest = models.save(Location.of(path), "sogaard", Sogaard(frozenset({"of"})))

    def refused(message):
        with pytest.raises(DtError, match=message):
            models.load(Location.of(path))

    path.write_bytes(path.read_bytes()[:-40])
    refused("damaged")
    np.savez(path, manifest=json.dumps(manifest), function_words=np.array(["pickled"], object))
    refused("damaged")
    np.savez(path, manifest=json.dumps(manifest | {"format_version": 2}))
    refused("newer version")
    path.unlink()
    refused("no such file")


@pytest.fixture(scope="module")
def english():
    pytest.importorskip("en_core_web_sm")
    return spacy.load("en_core_web_sm")


def table(sentences):
    """Each token's lemma, tag, label and head."""
    arcs, forms = sentences.arcs, sentences.forms.to_list()
    links = {
        int(d): (label, forms[h])
        for h, d, label in zip(arcs.heads, arcs.dependents, arcs.labels.to_list(), strict=True)
    }
    columns = zip(sentences.lemmas.to_list(), sentences.tags.to_list(), strict=True)
    return [(*token, *links.get(i, ("ROOT", forms[i]))) for i, token in enumerate(columns)]


def test_spacy_gives_what_its_own_pipe_does(english):
    lines = ["I gave her the book.", "The children were playing in the garden, and their parents watched them."]
    own = [(token.lemma_, token.pos_, token.dep_, token.head.text) for doc in english.nlp.pipe(lines) for token in doc]
    assert table(english.annotate(text(*lines))) == own


def test_spacy_copes_with_our_tokens(english):
    sentences = english.annotate(text("Mr. Smith doesn't like John's dog -- at all..."))
    rows = dict(zip(sentences.forms.to_list(), table(sentences), strict=True))
    assert rows["Mr"] == ("Mr", "PROPN", "compound", "Smith")
    assert rows["doesn't"] == ("do", "AUX", "aux", "like")
    assert rows["John's"] == ("John", "PROPN", "poss", "dog")
    assert rows["-"] == ("-", "PUNCT", "punct", "-")
    assert len(sentences.arcs.heads) == len(sentences.forms) - 1


def test_a_missing_pipeline_is_named(english):
    with pytest.raises(DtError, match="spacy download xx_none"):
        spacy.load("xx_none")


@pytest.mark.parametrize("value", [101, "nan", 10**30])
def test_a_parsers_own_numbers_are_bounded(value):
    with pytest.raises(DtError, match="a whole number from 0 to 100,"):
        own_settings("seginer", {"passes": value})
