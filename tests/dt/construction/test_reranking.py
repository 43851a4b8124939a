import json
import math
import random
from collections import Counter, defaultdict

import numpy as np
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

import dt
from dt import DtError
from dt.construction.reranking import profiles as profiling
from dt.construction.reranking import proposals, rescoring, vectors
from dt.construction.reranking.batches import Batch
from dt.construction.reranking.kin import with_kin
from dt.models import formula
from jobs import explain
from parsers_adapters.base.strings import strings
from tests import naive

SOURCES = ["bigram", "trigram"]
CONTEXT_WORDS, FITTED_TERMS, POOL, DIMENSIONS = 150, 120, 200, 12  # read on the driver, so they hold on Spark too
WEIGHTS = {"count": 1, "inverse": 1 / 101, "log": 1 / math.log(101)}  # of a feature that 100 terms keep


def sentences_of(seed, words=600, count=2500):
    """Each has common words, and those of one topic."""
    rng = random.Random(seed)
    common, others = ["the", ",", "@", "Straße", "of", "𝒳"], [f"w{i}" for i in range(words)]
    weights = [1 / (rank + 3) for rank in range(words // 10)]
    return [
        [
            rng.choice(common) if rng.random() < 0.5 else rng.choices(others[topic::10], weights)[0]
            for _ in range(rng.randint(1, 16))
        ]
        for topic in rng.choices(range(10), range(5, 15), k=count)
    ]


def build(sentences, folder, files=1, **options):
    (folder / "text").mkdir(parents=True)
    for i in range(files):
        (folder / f"text/{i}.txt").write_text("\n".join(map(" ".join, sentences[i::files])), encoding="utf-8")
    return dt.build(folder / "text", folder / "m", tokenizer="whitespace", rerank=True, **options)


def profiles(model):
    return {row["term"]: row for row in pq.read_table(f"{model.folder}/vectors").to_pylist()}


def vector(row, view):
    return np.frombuffer(row[view], np.int8).astype(float)


def unit(rows):
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-30)


def by_precedence(frequency, terms):
    return sorted(terms, key=lambda term: (-frequency[term], term))


def naive_vectors(sentences, terms, view, most):
    """By the definition in docs/reference/building.md, with a dense SVD."""
    frequency, near = Counter(word for words in sentences for word in words), defaultdict(Counter)
    ranked = by_precedence(frequency, frequency)
    reach, sides, shift = {"window": (5, [0], 1.25), "position": (2, [-2, -1, 1, 2], 0.5)}[view]
    columns = [(side, word) for side in sides for word in ranked[:CONTEXT_WORDS]]
    for words in sentences:
        for i, term in enumerate(words):
            for j in range(max(i - reach, 0), min(i + reach + 1, len(words))):
                near[term][j - i if view == "position" else 0, words[j]] += i != j
    shares, rows = np.array([round(frequency[word] ** 0.75) for _, word in columns]), {}
    for term in terms:
        counts = np.array([near[term][column] for column in columns])
        ratios = counts / max(counts.sum(), 1) / (shares / shares.sum())
        rows[term] = row = np.maximum(np.log2(np.maximum(ratios, 1e-9)) - shift, 0)
        row[row < np.sort(row)[-min(most, len(row))] - 1e-9] = 0
    fitted = unit(np.array([rows[term] for term in ranked[:FITTED_TERMS] if term in rows]))
    _, values, directions = np.linalg.svd(fitted, full_matrices=False)
    return {term: directions[:DIMENSIONS] @ row * values[:DIMENSIONS] ** -0.75 for term, row in rows.items()}


def naive_pooled(sentences, terms, most):
    """Each view's vectors, with their kin's added."""
    frequency, alone = Counter(word for words in sentences for word in words), {}
    for view in formula.VIEWS:
        found = naive_vectors(sentences, terms, view, most)
        alone[view] = {term: unit(row) * (abs(row).max() > 1e-4) for term, row in found.items()}
    pooled, window = {view: dict(rows) for view, rows in alone.items()}, alone["window"]
    stems = {term: {term.lower(), term.lower()[:-1]} if len(term) > 3 else {term.lower()} for term in terms}
    for b in by_precedence(frequency, terms)[:POOL]:
        for a in terms:
            if a != b and stems[a] & stems[b]:
                weight = 2 * max(window[a] @ window[b], 0) * (frequency[b] / frequency[a]) ** 0.25
                for view in formula.VIEWS:
                    pooled[view][a] = pooled[view][a] + weight * alone[view][b]
    return pooled


def naive_score(overlap, a, b, scoring):
    """By the definition in docs/reference/building.md, from two rows of the table `vectors`."""
    level = min(max(min(a["frequency"], b["frequency"]).bit_length() - 5, 0), 6) / 6
    product = (overlap / WEIGHTS[scoring] + 3) * a["distinctness"] * b["distinctness"]
    for view, rare, frequent in (("window", 13, 11), ("position", 8, 17)):
        cosine = unit(vector(a, view)) @ unit(vector(b, view))
        product *= 2 ** ((rare + (frequent - rare) * level) * (cosine - 0.5))
    letters = max(n for n in range(7) if n <= len(a["term"]) and b["term"].endswith(a["term"][len(a["term"]) - n :]))
    odds = (2 * product * 2 ** ((3.3 - 2.4 * level) * letters / 6)) ** 0.25
    return odds / (1 + odds)


@pytest.fixture(scope="module", autouse=True)
def small_space():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(vectors, "CONTEXT_WORDS", CONTEXT_WORDS)
        patch.setattr(vectors, "FITTED_TERMS", FITTED_TERMS)
        patch.setattr(vectors, "DIMENSIONS", (DIMENSIONS,))
        patch.setattr(profiling, "POOL", POOL)
        yield


@pytest.fixture(scope="module")
def model(tmp_path_factory, small_space):
    return build(sentences_of(0), tmp_path_factory.mktemp("reranked"), partitions=1)


@pytest.mark.parametrize("most", [4000, 6])
def test_vectors_against_a_dense_svd(most, tmp_path, monkeypatch):
    monkeypatch.setattr(vectors, "CONTEXTS_PER_TERM", most)
    sentences = sentences_of(1)
    found = profiles(build(sentences, tmp_path, files=3, partitions=3))
    assert len(found) > 2 * POOL
    for view, expected in naive_pooled(sentences, found, most).items():
        ours = unit(np.array([vector(found[term], view) for term in found]))
        theirs = unit(np.array([expected[term] for term in found]))
        assert np.abs(ours @ ours.T - theirs @ theirs.T).max() < 0.03  # what rounding to bytes can do


def test_distinctness_against_the_definition(model):
    rows = profiles(model)
    terms = by_precedence({term: row["frequency"] for term, row in rows.items()}, rows)
    window, position = (unit(np.array([vector(rows[term], view) for term in terms])) for view in formula.VIEWS)
    sketches = unit(np.hstack([40 * window, 24 * position]))
    cosines = (sketches @ sketches[:POOL].T).clip(0) * (1 - np.eye(len(terms), POOL))
    for term, crowding in zip(terms, np.sort(cosines)[:, -10:].mean(axis=1), strict=True):
        frequency = model.frequency(term)
        evidence = len(model.contexts(term)) ** 0.375 * min(frequency, 2000) ** 0.125
        searched = frequency >= min(5, model.frequency(terms[POOL - 1]) // 10)
        expected = evidence * 2 ** (-5 * (crowding if searched else 0.75))
        assert rows[term]["distinctness"] == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("seed", range(6))
def test_neighbors_against_the_definition(seed, tmp_path, monkeypatch):
    rng, sentences = random.Random(seed), sentences_of(seed, 120, 500)
    monkeypatch.setattr(rescoring, "CANDIDATES", candidates := [400, 10][seed % 2])
    monkeypatch.setattr("dt.construction.steps.BYTES_PER_INDEX_ROW", 1000)
    scoring, limit = ["count", "inverse", "log"][seed % 3], [200, 3, 3, 25][seed % 4]
    options = {"scoring": scoring, "min_frequency": rng.choice([1, 4]), "keep_punctuation": rng.random() < 0.5}
    least, memory = rng.choice([1, 2, 4]), rng.choice([1, None])
    model = build(sentences, tmp_path, partitions=4, task_memory=memory, neighbors=limit, min_overlap=least, **options)

    counts, stored = naive.count(sentences, SOURCES), profiles(model)
    overlaps = {row[:2]: row[2] for row in naive.thesaurus(*counts, min_overlap=1, **options)["neighbors"]}
    lists = {term: dict(found) for term, found in model.similar_many(stored, 200).items()}
    for a, listed in lists.items():
        assert a not in listed and len(listed) <= limit
        assert list(listed) == sorted(listed, key=lambda b: (-listed[b], -stored[b]["frequency"], b))
        for b in list(listed)[::5]:
            expected = naive_score(overlaps.get((a, b), 0), stored[a], stored[b], scoring)
            assert listed[b] == pytest.approx(expected, abs=1e-3)
    plain = naive.thesaurus(*counts, min_overlap=least, neighbors=max(candidates, limit), **options)
    for a, b, overlap, _ in plain["neighbors"][::5]:  # a candidate is listed, or beaten by a full list
        if b not in lists[a]:
            assert len(lists[a]) == limit
            assert naive_score(overlap, stored[a], stored[b], scoring) < min(lists[a].values()) + 1e-3
    for term in model.terms()[::40]:
        assert all(model.similarity(term, other) == score for other, score in model.similar(term))


def test_proposals_are_the_nearest_of_each_bucket():
    draw = np.random.default_rng(0)
    pool = np.rint(127 * unit(draw.standard_normal((1300, 64)))).astype(np.int8)
    found, cosines = proposals.nearest(pool[:200], pool, np.arange(200))
    for term, products in enumerate(pool[:200].astype(int) @ pool.T.astype(int)):
        buckets = {}
        for other in np.argsort(-products, kind="stable").tolist():
            buckets.setdefault(other % proposals.BUCKETS, other)
        expected = [other for other in buckets.values() if other != term][:20]
        assert found[term].tolist() == expected
        assert cosines[term] == pytest.approx(products[expected] / 127**2)


def test_a_compound_gets_the_words_that_end_like_it():
    words = ["haus", "stadt", "kleinstadt", "statt", "rat"]
    found = proposals.rhymes(["hafenstadt", "ei"], Batch.of(proposals.rhyme_columns(words)))
    assert [{words[number] for number in row if number >= 0} for row in found] == [{"stadt", "kleinstadt"}, set()]


def test_a_term_that_shares_too_few_features_gets_neighbors_from_its_topic(tmp_path):
    model = build(sentences_of(0), tmp_path, min_overlap=500)
    lists = model.similar_many([f"w{i}" for i in range(100)], 5)
    assert np.mean([other[-1] == term[-1] for term, found in lists.items() for other, _ in found]) > 0.9


def test_any_engine_partitions_and_cores_give_the_same_model(engine, tmp_path, monkeypatch):
    monkeypatch.setattr(vectors, "ENOUGH", 100)  # so that frequent terms are sampled
    model = build(sentences_of(0), tmp_path / "one", partitions=1)
    monkeypatch.setattr("dt.construction.steps.BYTES_PER_INDEX_ROW", 200)
    monkeypatch.setattr(vectors, "cores", lambda: 6)
    other = build(sentences_of(0)[::-1], tmp_path, files=4, partitions=5, task_memory=1, **engine)
    assert other.manifest["index_blocks"] > 1
    naive.assert_same(tmp_path / "m", naive.stored(str(model.folder)))
    assert profiles(other) == profiles(model)


def test_a_merge_from_stored_text_equals_one_build(tmp_path, monkeypatch):
    monkeypatch.setattr(vectors, "ENOUGH", 100)
    sentences = sentences_of(2, 200, 600)
    whole = build(sentences, tmp_path / "whole")
    halves = [build(sentences[i::2], tmp_path / str(i), keep_text=True) for i in (0, 1)]
    assert profiles(dt.merge(halves, tmp_path / "merged")) == profiles(whole)
    naive.assert_same(tmp_path / "merged", naive.stored(str(whole.folder)))


def test_neighbors_come_from_the_same_topic_more_often(model, tmp_path):
    def share(thesaurus):
        lists = thesaurus.similar_many([f"w{i}" for i in range(300)])
        return np.mean([other[-1] == term[-1] for term, found in lists.items() for other, _ in found])

    assert share(model) > max(0.97, share(dt.merge(model, tmp_path / "plain", rerank=False)) + 0.02)


def test_factors_and_explain_account_for_the_score(model):
    for other, score in model.similar("w13", 200):
        factors = model.factors("w13", other)
        assert factors == model.factors(other, "w13")
        assert factors["padded overlap"] == len(model.explain("w13", other)) + 3
        assert list(factors) == ["padded overlap", "window", "position", "ending", "distinctness"]
        assert 0 < model.similarity("w13", other) == score < 1
    assert model.factors("w13", "unseen") == {}

    other, score = model.similar("w13")[0]
    arguments = [str(model.folder), "w13", other]
    assert f"Reranked: {score:.6g}" in CliRunner().invoke(explain.command, arguments).stderr
    rows = json.loads(CliRunner().invoke(explain.command, [*arguments, "--json"]).stdout)
    assert formula.score(model.manifest, rows[0]["factors"]) == score


def test_a_model_answers_by_its_own_constants(model, tmp_path, monkeypatch):
    monkeypatch.setattr("dt.construction.reranking.Constants", lambda: formula.Constants(margin=9, window_rare=2))
    other = build(sentences_of(0), tmp_path)
    assert other.manifest["reranking"]["margin"] == 9
    assert other.similar("w413") != model.similar("w413")
    assert all(other.similarity("w413", term) == score for term, score in other.similar("w413"))


def test_kin_are_alike_in_spelling_and_in_use():
    words = ["car", "cars", "care", "cat", "carts"]
    window = np.array([[1, 0], [1, 0], [0, 1], [1, 0], [1, 0]], np.int8)
    columns = {"term": strings(words), "word": strings(words), "frequency": np.array([1, 16, 16, 16, 16])}
    batch = Batch.of(columns | {"window": window, "position": np.eye(5, dtype=np.int8)})
    assert with_kin(batch, strings(words), batch)["position"][0].tolist() == [32, 127, 0, 0, 0]


def test_a_merge_drops_the_reranking_only_if_told_to(model, tmp_path):
    for options in ({}, {"rerank": True}):
        with pytest.raises(DtError, match="pass --no-rerank"):
            dt.merge(model, tmp_path / "m", **options)
    plain = dt.merge(model, tmp_path / "m", rerank=False)
    naive.assert_same(tmp_path / "m", naive.thesaurus(*naive.count(sentences_of(0), SOURCES)))
    assert not plain.settings["rerank"] and list(plain.factors("w13", "w23")) == ["overlap"]


def test_ready_pairs_are_refused(tmp_path):
    (tmp_path / "pairs.tsv").write_text("a\tx\nb\tx\n")
    with pytest.raises(DtError, match="--rerank needs sentences"):
        dt.build(tmp_path / "pairs.tsv", tmp_path / "m", format="pairs", rerank=True)
    assert [path.name for path in tmp_path.iterdir()] == ["pairs.tsv"]


def test_a_view_without_telling_words_has_the_cosine_0(tmp_path):
    model = build([["a", ",", "b"], ["b", ",", "a"]] * 2, tmp_path, partitions=4)
    assert model.factors("a", "b")["window"] == 2 ** (13 * -0.5)
    assert model.similar("a") == [("b", model.similarity("a", "b"))]


def test_parsed_input_with_tags_and_phrases(shared, tmp_path):
    (tmp_path / "phrases.txt").write_text("New York\n")
    options = {"pos": True, "term": "lemma", "phrases": str(tmp_path / "phrases.txt"), "rerank": True}
    model = dt.build(shared / "data/treebanks/en_ewt-ud-dev.conllu.gz", tmp_path / "m", **options)
    assert "New York#PROPN" in profiles(model)
    assert "great#ADJ" in dict(model.similar("good#ADJ", 5))


def test_without_features_the_message_is_the_usual_one(tmp_path):
    with pytest.raises(DtError, match="No term has a neighbor"):
        build([["a", "b", "c"]], tmp_path)


@pytest.mark.parametrize("stage", ["vectors.Weigh", "rescoring.Rerank"])
def test_a_failed_run_resumes(stage, model, tmp_path, monkeypatch, caplog):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(f"dt.construction.reranking.{stage}.__call__", lambda *_: 1 / 0)
        build(sentences_of(0), tmp_path)
    with caplog.at_level("INFO", "dt"):
        dt.build(tmp_path / "text", tmp_path / "m", tokenizer="whitespace", rerank=True)
    assert "count is already done" in caplog.text
    naive.assert_same(tmp_path / "m", naive.stored(str(model.folder)))
