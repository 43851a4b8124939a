import random
import unicodedata
from contextlib import nullcontext

import duckdb
import pyarrow as pa
import pytest

import dt
from dt import DtError
from tests import naive
from tests.tables import assert_same_tables

AWKWARD = [
    "@",
    ",",
    "1,000",
    "\\",
    "\\,",
    "(",
    "a,@",
    "NA",
    "null",
    "_",
    "#",
    '"',
    "Straße",
    "é",
    "𝒳",
    "ｚ",
    "...",
    "x" * 5000,
]


def random_case(seed):
    rng = random.Random(seed)
    words = AWKWARD + [f"w{i}" for i in range(rng.choice([5, 60, 400]))]
    rng.shuffle(words)
    weights = [1 / (rank + 2) for rank in range(len(words))]
    sentences = [rng.choices(words, weights, k=rng.randint(1, 12)) for _ in range(rng.choice([150, 900]))]
    options = {
        "significance": ["lmi", "pmi", "ll", "freq"][seed % 4],
        "scoring": ["count", "inverse", "log"][seed % 3],
        "min_frequency": rng.choice([1, 2, 4]),
        "min_feature_count": rng.choice([1, 2, 3]),
        "min_pair_count": rng.choice([1, 1, 2]),
        "max_terms_per_feature": rng.choice([20, 1000]),
        "keep_punctuation": rng.random() < 0.5,
        "features_per_term": rng.choice([8, 30, 1000]),
        "min_overlap": rng.choice([1, 2, 2, 3]),
        "neighbors": rng.choice([1, 5, 200]),
    }
    return rng, sentences, rng.choice([["bigram"], ["bigram", "trigram"]]), options


def check_random_case(seed, folder, **engine):
    rng, sentences, sources, options = random_case(seed)
    files = rng.randint(1, 3)
    for i in range(files):
        (folder / f"{i}.txt").write_text("\n".join(map(" ".join, sentences[i::files])), encoding="utf-8")
    running = {"partitions": rng.choice([1, 2, 5]), "task_memory": rng.choice([1, None])}
    expected = naive.thesaurus(*naive.count(sentences, sources), **options)
    with nullcontext() if expected["neighbors"] else pytest.raises(DtError, match="No term has a neighbor"):
        dt.build(folder, folder / "m", features=sources, tokenizer="whitespace", **options, **running, **engine)
        naive.assert_same(folder / "m", expected)


@pytest.mark.parametrize("seed", range(48))
def test_random_corpora_and_settings_in_process(seed, tmp_path):
    check_random_case(seed, tmp_path)


@pytest.mark.parametrize("seed", range(4))
def test_random_corpora_and_settings_on_spark(seed, tmp_path, spark):
    check_random_case(seed, tmp_path, spark=spark)


@pytest.fixture(scope="module")
def prose(sample, tmp_path_factory):
    """A model that the next test checks, so that others need only equal it."""
    return dt.build(sample, tmp_path_factory.mktemp("prose") / "m", tokenizer="whitespace").folder.path


def test_real_text_with_the_defaults(sample, prose):
    lines = unicodedata.normalize("NFC", sample.read_text(encoding="utf-8")).splitlines()
    naive.assert_same(prose, naive.thesaurus(*naive.count([line.split() for line in lines], ["bigram", "trigram"])))


def test_real_text_with_the_defaults_on_spark(sample, prose, spark, tmp_path):
    dt.build(sample, tmp_path / "m", tokenizer="whitespace", spark=spark)
    assert_same_tables(tmp_path / "m", prose)


def test_an_index_in_blocks_gives_the_same_result(sample, prose, engine, tmp_path):
    model = dt.build(sample, tmp_path / "m", tokenizer="whitespace", partitions=7, task_memory=2, **engine)
    assert model.manifest["index_blocks"] > 2
    assert_same_tables(tmp_path / "m", prose)


def test_a_real_treebank(shared, engine, tmp_path):
    path = shared / "data/treebanks/de_gsd-ud-test.conllu.gz"
    rows, arcs = naive.read_conllu(path)
    dt.build(path, tmp_path / "m", collapse=False, partitions=3, **engine)
    expected = naive.thesaurus(*naive.count([[row[1] for row in tokens] for tokens in rows], ["deps"], arcs))
    naive.assert_same(tmp_path / "m", expected)


@pytest.mark.parametrize(
    ("options", "term"),
    [
        ({"term": "lower"}, lambda row: row[1].lower()),
        ({"term": "lemma", "pos": True}, lambda row: f"{row[1] if row[2] == '_' else row[2]}#{row[3]}"),
    ],
)
def test_term_settings_apply_to_every_source(shared, tmp_path, options, term):
    path = shared / "data/treebanks/en_ewt-ud-dev.conllu.gz"
    rows, arcs = naive.read_conllu(path)
    dt.build(path, tmp_path / "m", features="deps,trigram", collapse=False, **options)
    counted = naive.count([list(map(term, tokens)) for tokens in rows], ["deps", "trigram"], arcs)
    naive.assert_same(tmp_path / "m", naive.thesaurus(*counted, **options))


LINES = ["the cat sat down", "the dog sat down", "a cat ran off", "a dog ran off", "", "one"]
EXPECTED = naive.thesaurus(*naive.count([line.split() for line in LINES], ["bigram", "trigram"]))


def test_an_arrow_table(engine, tmp_path):
    table = pa.table({"id": range(7), "text": [*LINES, None]})
    dt.build(table, tmp_path / "m", **engine)
    naive.assert_same(tmp_path / "m", EXPECTED)


def test_a_dataframe(spark, tmp_path):
    frame = spark.createDataFrame([(line, "x") for line in LINES], "`my.body` string, url string").repartition(3)
    with pytest.raises(DtError, match="--column"):
        dt.build(frame, tmp_path / "m")
    assert "Spark" in dt.build(frame, tmp_path / "m", column="my.body").manifest["engine"]
    naive.assert_same(tmp_path / "m", EXPECTED)
    assert spark.range(3).count() == 3  # the caller's session stays open


def test_a_path_that_only_hadoop_can_read(spark, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text("\n".join(LINES[:2]))
    (tmp_path / "in/_SUCCESS").write_text("not text of the corpus")
    with pa.output_stream(tmp_path / "in/b.txt.gz") as file:
        file.write(LINES[2].encode())
    pa.parquet.write_table(pa.table({"text": LINES[3:]}), tmp_path / "in/c.parquet")
    spark._jsc.hadoopConfiguration().set("fs.viewfs.mounttable.test.link./data", tmp_path.as_uri())
    dt.build("viewfs://test/data/i*", tmp_path / "m", spark=spark)
    naive.assert_same(tmp_path / "m", EXPECTED)
    with pytest.raises(DtError, match="no such file"):
        dt.build("viewfs://test/data/absent", tmp_path / "n", spark=spark)


def test_ready_pairs(engine, tmp_path):
    rows = [(term, feature, count) for _, term, feature, count in EXPECTED["counts"]]
    (tmp_path / "p.tsv").write_text("".join(f"{term}\t{feature}\t{count}\n" for term, feature, count in rows))
    dt.build(tmp_path / "p.tsv", tmp_path / "m", **engine)
    totals = {("pairs", term): sum(c for t, _, c in rows if t == term) for term, _, _ in rows}
    naive.assert_same(tmp_path / "m", naive.thesaurus({("pairs", t, f): c for t, f, c in rows}, totals))


def test_other_programs_read_the_tables(spark, tmp_path):
    dt.build(pa.table({"text": LINES}), tmp_path / "m", partitions=3)
    for table, rows in EXPECTED.items():
        assert sorted(duckdb.sql(f"from '{tmp_path}/m/{table}/*.parquet'").fetchall()) == rows
        assert sorted(map(tuple, spark.read.parquet(f"{tmp_path}/m/{table}").collect())) == rows


def test_input_too_large_for_memory_goes_to_spark(spark, tmp_path, monkeypatch):
    table = pa.table({"text": LINES})
    assert dt.build(table, tmp_path / "m").manifest["engine"] == "in process"
    monkeypatch.setattr("dt.engines.resources.free_memory", lambda: 1000)
    assert "Spark" in dt.build(table, tmp_path / "n", task_memory=100).manifest["engine"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "input is empty"),
        ("\n \n", {}, "input is empty"),
        ("one\ntwo\n", {}, "no term-feature pairs"),
        ("\n".join(LINES), {"min_overlap": 50}, "No term has a neighbor.*--min-overlap"),
        ("\n".join(LINES), {"min_feature_count": 50}, "No term has a neighbor.*min_feature_count"),
        ("a b", {"features": "deps"}, "needs parsed input"),
        ("a b", {"features": "fourgram"}, "Unknown source"),
        ("a b", {"neighbors": 0}, "--neighbors must be at least 1"),
        ("a b", {"neighbours": 5}, "Unknown setting"),
        ("a b", {"significance": "dice"}, "one of lmi"),
    ],
)
def test_a_build_that_cannot_work_says_why_and_leaves_nothing(tmp_path, text, options, message):
    (tmp_path / "c.txt").write_text(text)
    with pytest.raises(DtError, match=message):
        dt.build(tmp_path / "c.txt", tmp_path / "m", **options)
    assert [path.name for path in tmp_path.iterdir()] == ["c.txt"]


def test_invalid_text_names_its_file_and_line(engine, tmp_path):
    path = tmp_path / "c.txt"
    path.write_bytes("\n".join([*LINES, "caf\xe9 au lait", "fine"]).encode("latin-1"))
    with pytest.raises(DtError, match=r"^\S*c.txt, line 7: not valid UTF-8.*--encoding"):
        dt.build(path, tmp_path / "m", **engine)
    model = dt.build(path, tmp_path / "m", skip_bad=True, **engine)
    assert (model.manifest["dropped"]["lines that are not valid text"], model.frequency("lait")) == (1, 0)


def test_one_archive_is_shared_out_among_tasks(sample, prose, engine, tmp_path, monkeypatch):
    with pa.output_stream(tmp_path / "c.txt.zst") as file:
        file.write(sample.read_bytes())
    monkeypatch.setattr("parsers_adapters.corpus.pieces.PIECE_BYTES", 50_000)
    dt.build(tmp_path / "c.txt.zst", tmp_path / "m", tokenizer="whitespace", **engine)
    assert_same_tables(tmp_path / "m", prose)
