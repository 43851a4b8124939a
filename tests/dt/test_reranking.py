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
from dt.reranking import rescoring, vectors, windows
from jobs import explain
from tests import naive

SOURCES = ["bigram", "trigram"]
SMALL = {"DIMENSIONS": 12, "CONTEXT_WORDS": 150, "FITTED_TERMS": 200}  # read on the driver, so also good for Spark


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


def stored_vectors(model):
    rows = pq.read_table(f"{model.folder}/vectors").to_pylist()
    return {row["term"]: np.frombuffer(row["vector"], np.int8).astype(float) for row in rows}


def unit(rows):
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-30)


def naive_vectors(sentences, terms, most):
    """By the definition in docs/reranking.md, with a dense SVD."""
    frequency, near = Counter(word for words in sentences for word in words), defaultdict(Counter)
    terms = sorted(terms, key=lambda term: (-frequency[term], term))
    contexts = terms[: SMALL["CONTEXT_WORDS"]]
    for words in sentences:
        for i, word in enumerate(words):
            near[word].update(words[max(i - 5, 0) : i] + words[i + 1 : i + 6])
    smoothed = [round(frequency[word] ** 0.75) for word in contexts]
    rows = np.zeros((len(terms), len(contexts)))
    for row, term in zip(rows, terms, strict=True):
        total = sum(near[term][word] for word in contexts)
        for j, word in enumerate(contexts):
            if count := near[term][word]:
                row[j] = max(math.log2(sum(smoothed) * count / (total * smoothed[j])) - 1.5, 0)
        row[sorted(range(len(row)), key=lambda j: -row[j])[most:]] = 0
    _, values, directions = np.linalg.svd(unit(rows[: SMALL["FITTED_TERMS"]]))
    kept = slice(SMALL["DIMENSIONS"])
    return dict(zip(terms, rows @ directions[kept].T * values[kept] ** -0.75, strict=True))


def naive_neighbors(sentences, by_term, candidates, neighbors=200, **options):
    frequency, lists = Counter(word for words in sentences for word in words), defaultdict(list)
    plain = naive.thesaurus(*naive.count(sentences, SOURCES), neighbors=max(candidates, neighbors), **options)
    for a, b, overlap, _ in plain["neighbors"]:
        x, y = by_term[a], by_term[b]
        steps = round(1000 * (x @ y) / math.sqrt(max((x @ x) * (y @ y), 1)))
        lists[a].append((-overlap * 2 ** (steps / 100), -frequency[b], b))
    rows = [
        (a, b, -score, rank)
        for a, each in lists.items()
        for rank, (score, _, b) in enumerate(sorted(each)[:neighbors], 1)
    ]
    return plain | {"neighbors": sorted(rows)}


@pytest.fixture(scope="module", autouse=True)
def small_space():
    with pytest.MonkeyPatch.context() as patch:
        for name, value in SMALL.items():
            patch.setattr(vectors, name, value)
        yield


@pytest.fixture(scope="module")
def model(tmp_path_factory, small_space):
    return build(sentences_of(0), tmp_path_factory.mktemp("reranked"), partitions=1)


@pytest.mark.parametrize("most", [2000, 4])
def test_vectors_against_a_dense_svd(most, tmp_path, monkeypatch):
    monkeypatch.setattr(windows, "CONTEXTS_PER_TERM", most)
    sentences = sentences_of(1)
    found = stored_vectors(build(sentences, tmp_path, files=3, partitions=3))
    terms = {term for _, term, *_ in naive.thesaurus(*naive.count(sentences, SOURCES))["features"]}
    assert found.keys() == terms and len(terms) > 2 * SMALL["FITTED_TERMS"]
    expected = naive_vectors(sentences, terms, most)
    terms = [term for term in terms if np.linalg.norm(expected[term]) > 1e-2 or not expected[term].any()]
    assert len(terms) > 0.95 * len(found)
    ours, theirs = (unit(np.array([each[term] for term in terms])) for each in (found, expected))
    assert np.abs(ours @ ours.T - theirs @ theirs.T).max() < 0.015  # what rounding to bytes can do


@pytest.mark.parametrize("seed", range(6))
def test_neighbors_against_the_definition(seed, tmp_path, monkeypatch):
    rng, sentences = random.Random(seed), sentences_of(seed, 200, 500)
    monkeypatch.setattr(rescoring, "CANDIDATES", candidates := [400, 10][seed % 2])
    options = {
        "scoring": ["count", "inverse", "log"][seed % 3],
        "neighbors": [200, 3, 3, 25][seed % 4],
        "min_overlap": rng.choice([1, 2]),
        "min_frequency": rng.choice([1, 4]),
        "keep_punctuation": rng.random() < 0.5,
    }
    model = build(sentences, tmp_path, partitions=rng.choice([1, 4]), task_memory=rng.choice([1, None]), **options)
    naive.assert_same(tmp_path / "m", naive_neighbors(sentences, stored_vectors(model), candidates, **options))
    for term in model.terms()[::20]:
        assert all(model.similarity(term, other) == pytest.approx(score) for other, score in model.similar(term))


def test_any_engine_and_partitions_give_the_same_model(model, engine, tmp_path, monkeypatch):
    monkeypatch.setattr("dt.pipeline.BYTES_PER_INDEX_ROW", 200)
    other = build(sentences_of(0)[::-1], tmp_path, files=4, partitions=5, task_memory=1, **engine)
    assert other.manifest["index_blocks"] > 1
    naive.assert_same(tmp_path / "m", naive.stored(str(model.folder)))
    ours, theirs = stored_vectors(other), stored_vectors(model)
    assert ours.keys() == theirs.keys() and all((ours[term] == theirs[term]).all() for term in ours)


def test_neighbors_come_from_the_same_topic_more_often(model, tmp_path):
    def share(thesaurus):
        lists = thesaurus.similar_many([f"w{i}" for i in range(300)])
        return np.mean([other[-1] == term[-1] for term, each in lists.items() for other, _ in each])

    assert share(model) > max(0.97, share(dt.merge(model, tmp_path / "plain", rerank=False)) + 0.02)


def test_factors_and_explain_account_for_the_score(model):
    for other, score in model.similar("w13", 200):
        factors = model.factors("w13", other)
        assert factors == model.factors(other, "w13")
        assert factors["overlap"] == len(model.explain("w13", other))
        assert factors["window"] == pytest.approx(2 ** (10 * model.cosine("w13", other)))
        assert math.prod(factors.values()) == model.similarity("w13", other) == score
    assert (model.factors("w13", "unseen"), model.cosine("w13", "unseen")) == ({}, None)

    other, score = model.similar("w13")[0]
    arguments = [str(model.folder), "w13", other]
    assert CliRunner().invoke(explain.command, arguments).stderr.endswith(f" = {score:.6g}.\n")
    rows = json.loads(CliRunner().invoke(explain.command, [*arguments, "--json"]).stdout)
    assert sum(row["weight"] * row["window"] for row in rows) == pytest.approx(score)


def test_a_merge_drops_the_reranking_only_if_told_to(model, tmp_path):
    for options in ({}, {"rerank": True}):
        with pytest.raises(DtError, match="Pass --no-rerank"):
            dt.merge(model, tmp_path / "m", **options)
    plain = dt.merge(model, tmp_path / "m", rerank=False)
    naive.assert_same(tmp_path / "m", naive.thesaurus(*naive.count(sentences_of(0), SOURCES)))
    assert not plain.settings["rerank"] and list(plain.factors("w13", "w23")) == ["overlap"]


def test_ready_pairs_are_refused(tmp_path):
    (tmp_path / "pairs.tsv").write_text("a\tx\nb\tx\n")
    with pytest.raises(DtError, match="--rerank needs sentences"):
        dt.build(tmp_path / "pairs.tsv", tmp_path / "m", format="pairs", rerank=True)
    assert [each.name for each in tmp_path.iterdir()] == ["pairs.tsv"]


def test_without_telling_windows_the_overlap_stands(tmp_path):
    model = build([["a", ",", "b"], ["b", ",", "a"]] * 2, tmp_path, partitions=4)
    assert model.factors("a", "b") == {"overlap": 2, "window": 1}
    assert model.similar("a") == [("b", 2)]


def test_without_features_the_message_is_the_usual_one(tmp_path):
    with pytest.raises(DtError, match="No term has a neighbor"):
        build([["a", "b", "c"]], tmp_path)


@pytest.mark.parametrize("stage", ["vectors.Project", "rescoring.Rerank"])
def test_a_failed_run_resumes(stage, model, tmp_path, monkeypatch, caplog):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(f"dt.reranking.{stage}.__call__", lambda *_: 1 / 0)
        build(sentences_of(0), tmp_path)
    with caplog.at_level("INFO", "dt"):
        dt.build(tmp_path / "text", tmp_path / "m", tokenizer="whitespace", rerank=True)
    assert "count is already done" in caplog.text
    naive.assert_same(tmp_path / "m", naive.stored(str(model.folder)))
