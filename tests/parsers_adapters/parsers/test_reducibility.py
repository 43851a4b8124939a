"""Reducibility against a naive search, and where `udp` gathers it from."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import dt
from parsers_adapters.base.errors import DtError
from parsers_adapters.corpus.sentences import Sentences
from parsers_adapters.parsers import reducibility
from parsers_adapters.parsers.reducibility import Evidence, WholeCorpus, search, stop_estimates

TAGS = list("ABCDE")


def naive_edges(rows, shortest):
    known = {tuple(filter(str.isalpha, row)) for row in rows} - {()}
    edges = Counter()
    for row in set(map(tuple, rows)):
        words = tuple(filter(str.isalpha, row))
        for first in range(len(words) if len(words) >= shortest else 0):
            for last in range(first, min(first + 3, len(words))):
                if words[:first] + words[last + 1 :] in known:
                    edges[words[first].upper(), words[last].upper()] += 1
    return edges


def found_edges(rows, shortest, batch=70, tagged=None):
    def tag(sentences):
        if tagged is not None:
            tagged.extend(sentences.to_lists())
        return replace(sentences, tags=sentences.forms.map(str.upper))

    def sentences():
        return (Sentences.of(rows[start : start + batch]) for start in range(0, len(rows), batch))

    found = search(WholeCorpus(sentences, tag), TAGS, shortest)
    assert (found.sentences, found.words) == (len(rows), sum(map(str.isalpha, "".join(map("".join, rows)))))
    return Counter((TAGS[first], TAGS[last]) for first, last in found.edges)


@pytest.fixture(scope="module")
def rows():
    chance = random.Random(0)
    return [chance.choices("abcde,", k=chance.randint(1, 9)) for _ in range(400)]


@pytest.mark.parametrize(("shortest", "batch"), [(0, 1), (2, 400), (6, 70), (10, 70)])
def test_the_search_equals_a_naive_one(rows, shortest, batch):
    assert found_edges(rows, shortest, batch) == naive_edges(rows, shortest)


def test_only_sentences_with_a_reducible_run_are_tagged():
    tagged = []
    assert found_edges(list(map(list, ["ab,cd", "abd", "eeee", "ab,cd"])), 4, tagged=tagged) == {("C", "C"): 1}
    assert tagged == [list("ab,cd")]


@pytest.mark.parametrize("limit", ["MOST_KNOWN", "MOST_REDUCIBLE"])
def test_past_a_limit_the_same_share_is_found_in_any_order(rows, monkeypatch, limit):
    monkeypatch.setattr(reducibility, limit, 30)
    found = found_edges(rows, 4)
    assert Counter() < found < naive_edges(rows, 4)
    assert found == found_edges(rows[::-1], 4, batch=11)


def test_words_that_can_be_left_out_stop_most():
    """60 runs from an adjective to a noun, among 300 words."""
    shares = np.array([0.2, 0.4, 0.4])
    stops = stop_estimates(Evidence(120, 300, np.array([[0, 1]] * 60)), shares)
    odds = stops / (1 - stops)
    expected = np.array([[60.2 / 60, 0.2 / 120, 0.2 / 120], [0.2 / 60, 60.2 / 120, 0.2 / 120]])
    assert odds / odds[0, 0] == pytest.approx(expected / expected[0, 0])
    assert np.average(stops.mean(0), weights=shares) == pytest.approx(2 / 3)


def reducible_corpus(pairs):
    """CoNLL-U with so many sentences that can do without their adjective, and then the same without it."""
    lines = []
    for start in ([("big", "ADJ")], []):
        for number in range(pairs):
            words = [*start, (f"dog{number}", "NOUN"), *[(f"sees{number % 4}", "VERB"), ("cats", "NOUN")] * 4]
            for place, (form, tag) in enumerate(words, 1):
                lines.append(f"{place}\t{form}\t_\t{tag}\t_\t_\t{place - 1}\tdep\t_\t_")
            lines.append("")
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(("pairs", "is_plain"), [(50, False), (49, True)])
def test_the_whole_corpus_is_searched_whatever_the_sample(tmp_path, caplog, pairs, is_plain):
    (corpus := tmp_path / "corpus.conllu").write_text(reducible_corpus(pairs))
    manifest = dt.train("udp", corpus, tmp_path / "udp", train_sentences=20)
    assert manifest["sentences"] == 20 and manifest["reducibility"] == {"sentences": 2 * pairs, "phrases": pairs}
    assert ("plain DMV" in manifest.get("ran_as", "")) == ("plain DMV" in caplog.text) == is_plain

    said = {"sentences that udp parsed as a plain DMV, without reducibility": 2 * pairs} if is_plain else {}
    assert dt.parse(corpus, tmp_path / "out.conllu", parser_model=tmp_path / "udp")["dropped"] == said
    dropped = dt.build(corpus, tmp_path / "model", features="udp", train_sentences=20).manifest["dropped"]
    assert {reason: count for reason, count in dropped.items() if "udp" in reason} == said


def test_another_corpus_may_be_searched(tmp_path):
    (small := tmp_path / "small.conllu").write_text(reducible_corpus(5))
    (large := tmp_path / "large.conllu").write_text(reducible_corpus(60))
    assert dt.train("udp", small, tmp_path / "udp", reducibility_from=large)["reducibility"]["phrases"] == 60
    with pytest.raises(DtError, match="is for udp"):
        dt.train("sogaard", small, tmp_path / "other", reducibility_from=large)
    large.write_text(reducible_corpus(60).replace("NOUN", "NN").replace("VERB", "VB"))
    with pytest.raises(DtError, match="same tag set"):
        dt.train("udp", small, tmp_path / "other", reducibility_from=large)
