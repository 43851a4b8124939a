"""The three tag-based parsers as their callers use them."""

import io
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from parsers_adapters.base.arrays import owners
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.strings import Coded
from parsers_adapters.corpus.pieces import read_sentences
from parsers_adapters.corpus.sentences import Sentences
from parsers_adapters.parsers.bisk import Bisk
from parsers_adapters.parsers.gillenwater import Gillenwater
from parsers_adapters.parsers.random import Random
from parsers_adapters.parsers.tagged import is_word
from parsers_adapters.parsers.udp import Udp

every_parser = pytest.mark.parametrize("kind", [Gillenwater, Udp, Bisk])


def batch(rows):
    sentences = Sentences.of(row.split() if isinstance(row, str) else row for row in rows)
    return replace(sentences, tags=sentences.forms)


def train(kind, *batches, **settings):
    return kind.train(lambda: iter(batches), **settings)


def heads_of(sentences, arcs):
    heads = np.full(len(sentences.forms), -1)
    heads[arcs.dependents] = arcs.heads
    return heads


def parse(parser, rows):
    sentences = batch(rows)
    heads = heads_of(sentences, parser.parse(sentences))
    return [np.maximum(heads[start:end] - start, -1).tolist() for start, end in pairwise(sentences.offsets)]


def toy(count, seed):
    """Tags and heads of (ADJ* NOUN) VERB (ADJ* NOUN)."""
    chance = random.Random(seed)

    def phrase():
        return ["ADJ", *phrase()] if chance.random() < 0.3 else ["NOUN"]

    def head(tags, i):
        return -1 if tags[i] == "VERB" else tags.index("NOUN", i) if tags[i] == "ADJ" else tags.index("VERB")

    rows = [phrase() * chance.randrange(2) + ["VERB"] + phrase() * chance.randrange(2) for _ in range(count)]
    return rows, [[head(tags, i) for i in range(len(tags))] for tags in rows]


@pytest.fixture(scope="module", params=[Gillenwater, Udp, Bisk])
def parser(request):
    # The extended DMV has other grammars that give these sentences the very same likelihood.
    plain = {"stop_valences": 2, "child_valences": 1, "backoff": 0} if request.param is Gillenwater else {}
    return train(request.param, batch(toy(300, 0)[0]), batch(toy(300, 1)[0]), **plain)


def test_a_small_grammar_is_recovered(parser):
    rows, forest = toy(100, 2)
    assert parse(parser, rows) == forest


def test_punctuation_and_unseen_tags_hang_on_the_word_before(parser):
    rows = ["PUNCT NOUN X VERB PUNCT", "PUNCT PUNCT", "X", "NOUN , VERB"]
    assert parse(parser, rows) == [[1, 3, 1, -1, 3], [-1, -1], [-1], [2, 0, -1]]
    assert parse(parser, ["PUNCT"]) == [[-1]]
    assert parse(parser, []) == []


def test_a_stored_parser_parses_the_same(parser):
    file = io.BytesIO()
    np.savez(file, **parser.to_arrays())
    file.seek(0)
    rows = toy(50, 3)[0]
    assert parse(type(parser).from_arrays(np.load(file, allow_pickle=False)), rows) == parse(parser, rows)


def test_another_tag_set_is_refused(parser):
    with pytest.raises(DtError, match=r"DT, NN, VBD.*same tag set"):
        parse(parser, ["DT NN VBD ."] * 50)


@every_parser
def test_training_names_what_is_wrong(kind):
    with pytest.raises(DtError, match="needs part-of-speech tags"):
        train(kind, Sentences.of([["a", "b"]]))
    for batches in [], [batch(["NOUN PUNCT", "NOUN VERB " * 30])]:
        with pytest.raises(DtError, match="No sentence has 2 to"):
            train(kind, *batches)
    with pytest.raises(DtError, match="max_length must be from 2 to 100"):
        train(kind, batch(["NOUN VERB"]), max_length=500)


@every_parser
def test_one_sentence_is_enough_to_train(kind):
    assert sorted(parse(train(kind, batch(["NOUN VERB"])), ["NOUN VERB"])[0])[0] == -1


@pytest.mark.parametrize("tags", ["JJ NN VBD .", "JJ NN VB -RRB-", "ADJA NE VVFIN $."])
def test_bisk_knows_penn_and_stts_tags(tags):
    *words, stop = tags.split()
    names = dict(zip(["ADJ", "NOUN", "VERB"], words, strict=True))
    rows, forest = toy(600, 0)
    rows = [[*map(names.get, row), stop] for row in rows]
    assert [heads[:-1] for heads in parse(train(Bisk, batch(rows)), rows)] == forest


def test_bisk_refuses_tags_without_nouns_and_verbs():
    with pytest.raises(DtError, match="does not find both among the tags 1, 2"):
        train(Bisk, batch(["1 2"]))


def test_what_counts_as_punctuation():
    marks, words = "PUNCT . , : `` '' -LRB- HYPH $. $, $( $*LRB*", "NOUN SYM $ # PRP$ X"
    assert not is_word(Coded.of(marks.split())).any()
    assert is_word(Coded.of(words.split())).all()


def test_udp_follows_its_seed():
    first, again, other = (train(Udp, batch(toy(50, 0)[0]), seed=seed, max_sentences=30) for seed in (1, 1, 2))
    assert (first.grammar.arc == again.grammar.arc).all()
    assert (first.grammar.arc != other.grammar.arc).any()


@pytest.fixture(scope="module", params=["en_ewt", "de_gsd"])
def treebank(request, shared):
    """The batches to train on, and one to test on."""
    paths = (shared / f"data/treebanks/{request.param}-ud-{part}.conllu.gz" for part in ("dev", "test"))
    training, test = (next(read_sentences([path])) for path in paths)
    return [training.select(np.arange(len(training)) % 3 == 0)], test.select(np.arange(len(test)) % 3 == 0)


@every_parser
def test_real_sentences(kind, treebank):
    training, test = treebank
    parser, gold, words = train(kind, *training), heads_of(test, test.arcs), is_word(test.tags)
    heads = heads_of(test, parser.parse(test))
    chance = heads_of(test, Random(0).parse(test))
    assert (heads == gold)[words].mean() > 2 * (chance == gold)[words].mean()

    # Neither the rest of the batch nor other threads change a sentence's arcs.
    parts = [np.arange(len(test)) % 4 == i for i in range(4)]
    with ThreadPoolExecutor(4) as pool:
        for part, arcs in zip(parts, pool.map(parser.parse, map(test.select, parts)), strict=True):
            tokens = np.flatnonzero(part[owners(test.offsets)])
            assert (heads[tokens[arcs.dependents]] == tokens[arcs.heads]).all()
            assert (heads[tokens] >= 0).sum() == len(arcs.heads)

    # Far past where probabilities underflow, the arcs are still one tree.
    (long,) = parse(parser, [[*test.tags.to_list()[:300], "NOUN"]])
    above = np.array([*long, -1])
    for _ in range(10):
        above = above[above]
    assert long.count(-1) == 1 and (above == -1).all()


def test_a_positive_sigma_uses_fewer_tag_pairs(treebank):
    training, test = treebank

    def pairs(sigma):
        arcs = train(Gillenwater, *training, sigma=sigma, iterations=40).parse(test)
        words = is_word(test.tags)[arcs.dependents]
        return len(set(zip(test.tags.codes[arcs.heads[words]], test.tags.codes[arcs.dependents[words]], strict=True)))

    assert pairs(140) < 0.9 * pairs(0)
