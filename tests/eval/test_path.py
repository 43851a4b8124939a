import csv

import numpy as np
import pytest
from scipy import stats

import dt
from dt.models.vectors import Vectors
from eval.path import CONTROL, evaluate_path, score_control, score_lists, score_model
from eval.targets import TargetSettings, draw_targets, read_targets
from eval.wordnets import open_wordnet
from parsers_adapters.base.errors import DtError


def in_a_row(*terms, frequencies=None):
    """Vectors whose first term has the others as neighbors, in that order."""
    angles = np.linspace(0, 1, len(terms))
    return Vectors(terms, np.c_[np.cos(angles), np.sin(angles)], frequencies)


def test_own_forms_are_skipped_and_unknown_or_missing_neighbors_score_0(wordnet):
    lists = {"car": ["Car", "cars", "automobile", "truck", "quickly", "ambulances"]}
    scores = score_lists(lists, ["car", "dog"], wordnet)
    assert scores.neighbors == [["automobile", "truck", "quickly", "ambulances"], []]
    assert scores.path == pytest.approx([(1 + 1 / 3 + 1 / 2) / 10, 0])
    summary = scores.summary()
    assert (summary["close"], summary["coverage"], summary["wordnet_coverage"]) == (0.15, 0.5, 0.75)


def test_later_neighbors_move_up_however_many_are_skipped(wordnet):
    own = [f"car#N{'NPE'[at // 8]}{'ABCDEFGH'[at % 8]}" for at in range(24)]
    assert score_model(in_a_row(*own, "automobile#NN"), {"t": ["car"]}, wordnet, top=1)["t"].path == [1]


@pytest.mark.parametrize("tags", [("#VERB", "#NOUN"), ("#VB", "#NN"), ("-v", "-n"), ("_VERB", "_NOUN")])
def test_only_nouns_count_in_a_tagged_model(wordnet, tags):
    verb, noun = tags
    model = in_a_row(f"car{noun}", f"car{verb}", f"machine{verb}", f"truck{noun}", f"auto{noun}")
    assert score_model(model, {"t": ["car"]}, wordnet, top=2)["t"].path == pytest.approx([1 / 6])


def test_a_lower_case_model_is_scored_against_a_cased_wordnet(wordnet, tmp_path):
    (tmp_path / "de.tab").write_text("02084071-n\tdeu:lemma\tHund\n02113335-n\tdeu:lemma\tPudel\n")
    german = open_wordnet(tmp_path / "de.tab")
    assert score_model(in_a_row("hund", "pudel"), {"t": ["Hund"]}, german, top=1)["t"].path == [0.5]
    assert score_model(in_a_row("Hund", "pudel"), {"t": ["Hund"]}, german, top=1)["t"].path == [0]


@pytest.mark.parametrize(
    ("lang", "published"), [("en", [0.194, 0.101, 0.135, 0.015]), ("de", [0.129, 0.027, 0.109, 0.010])]
)
def test_the_control_has_the_reference_scores(wordnet, shared, lang, published):
    net = wordnet if lang == "en" else open_wordnet(shared / "data/wordnets/omw-deu")
    targets = read_targets([shared / f"data/targets/{lang}-{band}.txt" for band in ("frequent", "rare")], net)
    found = [
        mean for scores in score_control(targets, net).values() for mean in (scores.path.mean(), scores.close.mean())
    ]
    assert found == pytest.approx(published, abs=0.0005)


def test_intervals_and_tests_equal_scipys(wordnet):
    words = ["car", "truck", "dog", "cat", "wolf", "house", "home", "tree", "bush", "river", "lake", "bus"]
    random = np.random.default_rng(0)
    report = evaluate_path({name: Vectors(words, random.random((12, 3))) for name in "ab"}, {"t": words}, wordnet, 3)
    a, b = (report.scores[name]["t"].path for name in "ab")
    first, second, control = report.rows()
    assert first["path_p"] is None and control["model"] == CONTROL
    assert second["path_p"] == pytest.approx(stats.ttest_rel(a, b).pvalue)
    assert second["path_interval"] == pytest.approx(stats.t.interval(0.95, 11, b.mean(), stats.sem(b)))


@pytest.mark.parametrize(
    "text",
    [
        "car\ndog\nice cream\n",
        "\ufeffcar\r\n\r\ndog \r\nice cream\r\ncar\r\n",
        'word,count\ncar,9\ndog,8\n"ice cream",7\n',
        "# mine\n1. car\n2. dog\n3. ice cream\n",
        "car 9\rdog 8\rice cream 7",
        "car#NN\ndog#NN\nrun#VB\nice cream#NN\n",
        "CAR\nDOG\nICE CREAM\nQUICKLY\n",
        "car, dog, ice cream",
    ],
)
def test_target_files(wordnet, tmp_path, text):
    (tmp_path / "mine.txt").write_bytes(text.encode())
    assert read_targets([tmp_path / "mine.txt"], wordnet) == {"mine": ["car", "dog", "ice cream"]}


def test_targets_of_another_language_are_refused(wordnet, tmp_path):
    (tmp_path / "de.txt").write_text("Hund\nKatze\nHand\n")
    with pytest.raises(DtError, match="only 1 of its 3"):
        read_targets([tmp_path / "de.txt"], wordnet)


def test_drawn_targets_are_nouns_in_the_corpus_too(wordnet):
    frequent = ["who", "can", "will", "in", "was", "are", "found", "years", "John", "high", "city", "time"]
    rare = ["john", "antler", "aisle", "allergy", "alimony", "ampere"]
    counts = dict.fromkeys(frequent, 100) | dict.fromkeys(rare, 20) | {"abaca": 2}
    models = [in_a_row("no", "counts"), in_a_row(*counts, frequencies=counts)]
    drawn = draw_targets(models, wordnet)
    assert (drawn["frequent"], set(drawn["rare"])) == (["city", "time"], set(rare[1:]))
    samples = [draw_targets(models, wordnet, TargetSettings(count=2, seed=seed))["rare"] for seed in (0, 0, 1)]
    assert samples[0] == samples[1] != samples[2]


def test_build_merge_and_evaluate_the_10k_sample(wordnet, shared, tmp_path, run_dt):
    corpus = shared / "data/corpora/leipzig/eng_news_2016_10K-sentences.txt"
    for source in ("bigram", "trigram"):
        dt.build(corpus, tmp_path / source, features=source)
    run_dt("merge", tmp_path / "bigram", tmp_path / "trigram", "-o", tmp_path / "both")
    models, table = [tmp_path / "bigram", tmp_path / "both"], tmp_path / "scores.csv"
    rows = run_dt("eval", "path", *models, "--count", 150, "--per-target", table, "--json")
    assert [(row["model"], row["targets"]) for row in rows] == [
        (str(model), band) for model in (*models, CONTROL) for band in ("frequent", "rare")
    ]
    bigram, both = rows[0], rows[2]
    assert both["path"] > bigram["path"] > 0.1 and both["path_p"] < 0.01 and both["coverage"] == 1
    with table.open(encoding="utf-8") as file:
        lines = [row for row in csv.DictReader(file) if (row["model"], row["targets"]) == (both["model"], "frequent")]
    assert np.mean([float(row["path"]) for row in lines]) == pytest.approx(both["path"])
    with pytest.raises(DtError, match="--overwrite"):
        run_dt("eval", "path", *models, "--per-target", table)


def test_vectors_as_a_model(wordnet, tmp_path, run_dt):
    in_a_row("car", "=1+1", "truck", "auto").write(tmp_path / "v.txt")
    (tmp_path / "t.txt").write_text("car\n")
    arguments = ["eval", "path", tmp_path / "v.txt", "--targets", tmp_path / "t.txt"]
    text = run_dt(*arguments, "--per-target", tmp_path / "s.csv")
    assert text.splitlines()[1].split("\t")[3] == "0.133" and CONTROL in text
    assert ",'=1+1 truck auto" in (tmp_path / "s.csv").read_text()
    assert run_dt(*arguments, "--candidates", 3, "--json")[0]["path"] == pytest.approx(1 / 30)


def test_forms_of_one_neighbor_count_once_in_distinct_close(wordnet):
    scores = score_lists({"car": ["truck", "trucks", "Truck", "banana", "auto", "dog"]}, ["car"], wordnet, top=3)
    assert (scores.close[0], scores.distinct_close[0]) == (1, 2 / 3)
    forms = [f"truck#NN{letter}" for letter in "ABCDEFGHIJKLMNOPQRST"]
    far_down = score_model(in_a_row("car#NN", *forms, "auto#NN"), {"t": ["car"]}, wordnet, top=2)["t"]
    assert far_down.summary()["distinct_close"] == 1


def test_the_control_does_not_depend_on_the_names_of_the_lists(wordnet, shared):
    frequent, rare = ((shared / f"data/targets/en-{band}.txt").read_text().split() for band in ("frequent", "rare"))
    named = score_control({"frequent": frequent, "rare": rare}, wordnet)
    renamed = score_control({"a": frequent, "frequent": rare}, wordnet)
    assert named["frequent"].neighbors == renamed["a"].neighbors
    assert score_control({"frequent": rare}, wordnet)["frequent"].neighbors[0][:3] == ["head", "line", "point"]


@pytest.mark.parametrize("victim", ["t.txt", "a.vec", "wn/de.tab"])
def test_per_target_never_replaces_what_is_read(wordnet, tmp_path, run_dt, victim):
    words = ["car", "truck", "dog", "cat"]
    for seed, name in enumerate(("a.vec", "b.vec")):
        Vectors(words, np.random.default_rng(seed).random((4, 3))).write(tmp_path / name)
    run_dt("smooth", tmp_path / "a.vec", tmp_path / "b.vec", "-o", tmp_path / "both")
    (tmp_path / "t.txt").write_text("dog\n")
    (tmp_path / "wn").mkdir()
    (tmp_path / "wn/de.tab").write_text("02084071-n\tlemma\tdog\n")
    inputs = [tmp_path / "both", "--targets", tmp_path / "t.txt", "--wordnet", tmp_path / "wn"]
    with pytest.raises(DtError, match="is input too"):
        run_dt("eval", "path", *inputs, "--per-target", tmp_path / victim, "--overwrite")


def test_targets_without_a_match_show_their_first_row(wordnet, tmp_path):
    (tmp_path / "t.txt").write_text("car:9\ndog:8\n")
    with pytest.raises(DtError, match="first row was read as 'car:9'"):
        read_targets(tmp_path / "t.txt", wordnet)


def test_wrong_arguments_are_refused(wordnet):
    for targets, top, cause in (("car", 1, "list of strings"), (["car"], "5", "whole number"), (["car"], 0, "from 1")):
        with pytest.raises(DtError, match=cause):
            score_lists({}, targets, wordnet, top)
