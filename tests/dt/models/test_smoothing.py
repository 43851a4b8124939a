import shutil
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import dt
from dt.lexicon.senses import add_senses
from dt.models import open_model
from dt.models.smoothed import METHODS, Smoothed, smooth
from dt.models.vectors import Vectors
from dt.models.words import Words
from parsers_adapters.base.errors import DtError

WORDS = [f"w{number}" for number in range(30)]
RANDOM = np.random.default_rng(0)
NARROW, WIDE = Vectors(WORDS[:20], RANDOM.random((20, 3))), Vectors(WORDS, RANDOM.normal(size=(30, 9)))


def standardised(model):
    pairs = list(combinations(model.terms(), 2))
    return dict(zip(pairs, stats.zscore([model.similarity(*pair) for pair in pairs]), strict=True))


@pytest.mark.parametrize(
    ("method", "combine"),
    [
        ("max", max),
        ("backoff", lambda scores: scores[0]),
        ("arithmetic", np.mean),
        ("geometric", lambda scores: np.log(np.expm1(stats.gmean(np.logaddexp(0, scores))))),
        ("harmonic", lambda scores: np.log(np.expm1(stats.hmean(np.logaddexp(0, scores))))),
    ],
)
def test_methods_combine_the_members_that_cover_a_pair(method, combine):
    smoothed, members = Smoothed.of([NARROW, WIDE], method), [standardised(NARROW), standardised(WIDE)]
    for pair in members[1]:
        expected = combine([scores[pair] for scores in members if pair in scores])
        assert smoothed.similarity(*pair) == pytest.approx(expected, abs=1e-5)
    assert smoothed.similarity("w0", "unknown") is None


@pytest.mark.parametrize("method", METHODS)
def test_extreme_scores_stay_finite(method):
    assert -800 <= METHODS[method]([-800.0, 900.0]) <= 900


def test_max_has_exact_neighbors_in_any_order_of_members(monkeypatch):
    monkeypatch.setattr("dt.models.smoothed.CANDIDATES", 1)
    smoothed = Smoothed.of([NARROW, WIDE])
    for word in WORDS:
        best = sorted(set(WORDS) - {word}, key=lambda other: -smoothed.similarity(word, other))[:4]
        assert [neighbor.term for neighbor in smoothed.similar(word, 4)] == best
    assert Smoothed.of([WIDE, NARROW]).similar("w3") == smoothed.similar("w3")


def test_a_tagged_member_answers_for_plain_words():
    tagged = Vectors(["run#NOUN", "run#VERB", "walk#VERB", "race#NOUN"], [[1, 0.1], [0.1, 1], [0.2, 1], [1, 0.5]])
    words = Words(tagged)
    assert words.similarity("Run", "a short walk") == tagged.similarity("run#VERB", "walk#VERB")
    assert words.similarity("run#NN", "walk") == tagged.similarity("run#NOUN", "walk#VERB")
    smoothed = Smoothed.of([tagged, WIDE])
    assert [neighbor.term for neighbor in smoothed.similar("run")] == ["walk", "race"]


def test_a_thesaurus_is_smoothed_beyond_its_stored_neighbors(tmp_path):
    features = {"a": "pqrs", "b": "pqr", "c": "stu", "d": "tuv", "e": "vw"}
    (tmp_path / "pairs.tsv").write_text("".join(f"{t}\t{f}\t2\n" for t, its in features.items() for f in its))
    dt.build(tmp_path / "pairs.tsv", tmp_path / "dt", format="pairs", significance="freq", neighbors=1)
    smoothed = Smoothed.of([open_model(tmp_path / "dt"), WIDE])
    z = stats.zscore([3, 2, 1])  # the overlaps among the terms that have neighbors
    assert [smoothed.similarity(*pair) for pair in ("ab", "ac", "de", "ad")] == pytest.approx([z[0], z[2], z[2], None])


@pytest.fixture
def saved(tmp_path):
    folder = tmp_path / "models"
    NARROW.write(folder / "narrow")
    WIDE.write(folder / "wide")
    smooth([folder / "narrow", folder / "wide"], folder / "both", "backoff")
    return folder


def test_a_saved_model_scores_the_same_wherever_it_moves(saved, tmp_path):
    expected = Smoothed.of([NARROW, WIDE], "backoff").similar("w1")
    shutil.copytree(saved / "both", tmp_path / "alone")
    assert open_model(tmp_path / "alone").similar("w1") == expected
    assert open_model(saved.rename(tmp_path / "moved") / "both").similar("w1") == expected


def test_a_rebuilt_member_is_noticed(saved):
    NARROW.write(saved / "wide", overwrite=True)
    with pytest.raises(DtError, match="rebuilt"):
        open_model(saved / "both")


def test_a_member_may_gain_senses_but_not_be_rebuilt(saved, sample):
    (saved / "text").write_text("".join(sample.read_text("utf-8").splitlines(True)[:500]), "utf-8")
    dt.build(saved / "text", saved / "dt")
    expected = smooth([saved / "dt", saved / "both"], saved / "outer").similar("the")
    add_senses(saved / "dt")
    assert open_model(saved / "outer").similar("the") == expected

    smooth([saved / "narrow", saved / "wide"], saved / "both", "max", overwrite=True)
    with pytest.raises(DtError, match="both, which is gone or was rebuilt"):
        open_model(saved / "outer")
    dt.build(saved / "text", saved / "dt", overwrite=True)
    with pytest.raises(DtError, match="dt, which is gone or was rebuilt"):
        open_model(saved / "outer")


def test_a_member_is_never_overwritten(saved):
    smooth([saved / "both", saved / "wide"], saved / "outer")
    with pytest.raises(DtError, match="is input too"):
        smooth([saved / "outer", saved / "wide"], saved / "both", overwrite=True)
    assert open_model(saved / "outer").similarity("w0", "w25") is not None
