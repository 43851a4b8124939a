import numpy as np
import pytest
from scipy import stats

import dt
from dt.models.smoothed import Smoothed
from dt.models.vectors import Vectors
from eval.benchmarks import Pair, Question
from eval.similarity import (
    FREQUENCY,
    RANDOM,
    BenchmarkSettings,
    ChoiceScores,
    PairScores,
    evaluate_choice,
    evaluate_pairs,
    score_choice,
    score_pairs,
)
from eval.statistics import bootstrap_test, ranks

WORDS = [f"w{number}" for number in range(20)]
MATRIX = np.random.default_rng(0).random((20, 4))
MODEL = Vectors(WORDS, MATRIX, {word: 100 - at for at, word in enumerate(WORDS)})
PAIRS = [Pair(f"w{at}", f"w{at + 7}", at * 7 % 10) for at in range(16)]  # the last three are not covered


def test_correlations_equal_scipys_with_0_for_uncovered_pairs():
    unit = MATRIX / np.linalg.norm(MATRIX, axis=1, keepdims=True)
    cosines, ratings = [unit[at] @ unit[at + 7] for at in range(13)] + [0] * 3, [pair.rating for pair in PAIRS]
    row, frequency, random = evaluate_pairs({"m": MODEL}, PAIRS)
    for name, theirs in (("pearson", stats.pearsonr), ("spearman", stats.spearmanr)):
        assert row[name] == pytest.approx(theirs(cosines, ratings)[0], abs=1e-5)
        assert row[f"{name}_covered"] == pytest.approx(theirs(cosines[:13], ratings[:13])[0], abs=1e-5)
    assert (row["coverage"], frequency["model"], random["model"]) == (13 / 16, FREQUENCY, RANDOM)
    assert frequency["pearson"] == pytest.approx(stats.pearsonr([*range(93, 80, -1), 0, 0, 0], ratings)[0])


@pytest.mark.parametrize("standardize", ["model", "benchmark"])
def test_standardising_alone_changes_no_correlation(standardize):
    """It would if uncovered pairs took a standardised score of 0, which is the mean."""
    smoothed = score_pairs(Smoothed.of([MODEL, MODEL]), PAIRS, BenchmarkSettings(standardize=standardize))
    assert smoothed.summary() == pytest.approx(score_pairs(MODEL, PAIRS).summary())
    assert smoothed.unrelated < np.nanmin(smoothed.scores)
    assert (np.nanstd(smoothed.scores) == pytest.approx(1)) == (standardize == "benchmark")


def test_a_model_that_covers_nothing_has_no_correlation():
    row = score_pairs(MODEL, [Pair("a", "b", 1), Pair("c", "d", 2)]).summary(PairScores(np.ones(2), np.ones(2)))
    assert (row["pearson"], row["spearman_covered"], row["pearson_p"], row["coverage"]) == (None, None, None, 0)


def test_ties_share_the_credit_and_uncovered_candidates_rank_last():
    scores = [[3, 1, 1, 1], [3, 3, 1, 1], [3, 3, 3, 1], [1, 3, 3, 1], [-2, None, None, None], [None] * 4]
    result = ChoiceScores.of(
        [Question("t", tuple("abcd"), 0)] * 6, [score for candidates in scores for score in candidates]
    )
    assert result.credit == pytest.approx([1, 1 / 2, 1 / 3, 0, 1, 1 / 4])
    summary = result.summary()
    assert (summary["coverage"], summary["accuracy_covered"]) == pytest.approx((5 / 6, (2.5 + 1 / 3) / 5))


def test_a_phrase_scores_as_its_best_word():
    model = Vectors(["big", "large", "red", "very"], [[1, 0.1], [1, 0.2], [1, 1], [0, 1]], {"red": 9, "large": 1})
    questions = [Question("big", ("red", "very large!", "unknown"), 1)]
    assert score_choice(model, questions).credit == [1]
    assert [row["accuracy"] for row in evaluate_choice({"m": model}, questions)] == [1, 0, 1 / 3]


def test_lower_cased_nouns_find_the_models_spelling(caplog):
    counts = {"Haus": 90, "Hof": 80, "Baum": 70, "alt": 60, "Alt": 5, "haus": 2}
    model = Vectors(list(counts), MATRIX[:6], counts)
    pairs = [Pair("Haus", "Hof", 3), Pair("Baum", "alt", 1)]
    lower = [Pair(a.lower(), b.lower(), rating) for a, b, rating in pairs]
    found = score_pairs(model, lower)
    assert (found.scores.tolist(), found.recased) == (score_pairs(model, pairs).scores.tolist(), 3)
    assert score_pairs(model, lower, BenchmarkSettings(case="exact")).summary()["coverage"] == 0
    assert "3 of the words in another letter case" in caplog.text


def test_ranks_of_resamples_equal_scipys():
    values, items = (
        np.random.default_rng(0).integers(9, size=30) / 2,
        np.random.default_rng(1).integers(30, size=(5, 30)),
    )
    assert np.array_equal(ranks(values, items), stats.rankdata(values[items], axis=1))


def test_the_bootstrap_agrees_with_the_t_test_on_means():
    a, b = np.random.default_rng(1).normal([[0.15], [0]], size=(2, 400))
    p = bootstrap_test(lambda items: a[items].mean(-1), lambda items: b[items].mean(-1), 400)
    assert 0.01 < p == pytest.approx(stats.ttest_rel(a, b).pvalue, abs=0.03)
    assert bootstrap_test(*[lambda items: a[items].mean(-1)] * 2, 400) == 1


def test_three_items_are_never_significant():
    assert ChoiceScores(np.ones(3), [True] * 3).summary(ChoiceScores(np.zeros(3), [True] * 3))["accuracy_p"] == 0.25


def test_the_commands_take_a_saved_smoothed_model(tmp_path, run_dt):
    Vectors(WORDS[:12], MATRIX[:12, :2]).write(tmp_path / "narrow.txt")
    MODEL.write(tmp_path / "wide.bin", binary=True)
    models = [tmp_path / name for name in ("narrow.txt", "wide.bin", "both")]
    run_dt("smooth", *models[:2], "-o", models[2], "--method", "MAX")
    (tmp_path / "pairs.csv").write_text("".join(f"{a},{b},{rating}\n" for a, b, rating in PAIRS))
    rows = run_dt("eval", "pairs", *models, "--benchmark", tmp_path / "pairs.csv", "--json")
    assert [(row["model"], row["coverage"] * 16) for row in rows] == [
        *zip(map(str, models), (5, 13, 13), strict=True),
        (RANDOM, 16),
    ]
    (tmp_path / "choice.txt").write_text("w0:w15:nothing:1\n")
    lines = run_dt("eval", "choice", *models, "--benchmark", tmp_path / "choice.txt").splitlines()
    assert [line.split("\t")[3] for line in lines] == ["accuracy", "0.500", "1.000", "1.000", "0.500"]


def test_claws_tags_score_as_no_tags_do(tmp_path, run_dt):
    lines = ["the cat sat", "the dog sat", "a cat ran", "a dog ran", "the bus ran", "my bus sat", "my dog ate"] * 3
    tags = {"the": "AT0", "a": "AT0", "my": "DPS", "sat": "VVD", "ran": "VVD", "ate": "VVD"}
    with (tmp_path / "c.conll").open("w") as file:
        for line in lines:
            for at, word in enumerate(line.split(), 1):
                print(at, word, word, *[tags.get(word, "NN1")] * 2, "_", at - 1, "dep", "_", "_", sep="\t", file=file)
            print(file=file)
    dt.build(tmp_path / "c.conll", tmp_path / "tagged", pos=True)
    dt.build(tmp_path / "c.conll", tmp_path / "plain")
    for nouns in ("cat,dog,9\ncat,bus,2\ndog,bus,3\n", "cat-n,dog-n,9\ncat-n,bus-n,2\ndog-n,bus-n,3\n"):
        (tmp_path / "b.csv").write_text(nouns)
        models = (tmp_path / "tagged", tmp_path / "plain")
        tagged, plain, *_ = run_dt("eval", "pairs", *models, "--benchmark", tmp_path / "b.csv", "--json")
        assert tagged["coverage"] == 1 and tagged["pearson"] == plain["pearson"] > 0.5


def test_a_benchmark_without_coverage_shows_its_first_row(tmp_path, run_dt, caplog):
    MODEL.write(tmp_path / "v.txt")
    (tmp_path / "b.txt").write_text("sun\tmoon\t7\ncat\tdog\t2\n")
    run_dt("eval", "pairs", tmp_path / "v.txt", "--benchmark", tmp_path / "b.txt")
    assert "The first row was read as ['sun', 'moon', 7.0]" in caplog.text
