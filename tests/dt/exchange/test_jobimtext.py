import gzip
import json
import random
from collections import Counter

import duckdb
import pyarrow as pa
import pytest
from click.testing import CliRunner

import dt
from dt import DtError, UnknownTerm
from dt.exchange import export_jobimtext, import_jobimtext
from dt.lexicon.senses import add_senses, senses
from jobs import exporting, importing
from parsers_adapters.corpus import pieces

SIMILARITIES = "cat#NN\tcat#NN\t9\ncat#NN\trat#NN\t2\ncat#NN\tdog#NN\t4.5\ncat#NN\tbat#NN\t2\ndog#NN\tdog#NN\t7\n"
NEIGHBORS = [("dog#NN", 4.5), ("rat#NN", 2), ("bat#NN", 2)]


def stored(model, table, columns="*"):
    return Counter(map(repr, duckdb.sql(f"select {columns} from '{model}/{table}/*.parquet'").fetchall()))


def lines(*files):
    return [line.split("\t") for file in files for line in file.read_bytes().decode().split("\n") if line]


@pytest.fixture
def load(tmp_path):
    def load(text, name="table", table=None, **options):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        paths, named = ([], {table: tmp_path / name}) if table else (tmp_path / name, {})
        return import_jobimtext(paths, tmp_path / "model", **named, **options)

    return load


@pytest.mark.parametrize(
    ("name", "table", "keys"),
    [
        ("similarities.tsv", "similarities", 2),
        ("similarities-with-features.tsv", "similarities", 2),
        ("features.tsv", "features", 2),
        ("deps-WF-0.csv", "counts", 2),
        ("deps-W-0.csv", "term_counts", 1),
        ("deps-F-0.csv", "feature_counts", 1),
        ("holing.tsv", "counts", 2),
    ],
)
def test_josimtexts_files_come_out_as_they_went_in(shared, tmp_path, name, table, keys):
    file = shared / "data/formats/jobimtext" / name
    (tmp_path / "unnamed").write_bytes(file.read_bytes())  # the content alone must tell the table
    import_jobimtext(tmp_path / "unnamed", tmp_path / "model", partitions=3)
    export_jobimtext(tmp_path / "model", tmp_path / "export")
    expected = Counter()
    for row in lines(file):
        expected[tuple(row[:keys])] += 1 if name == "holing.tsv" else float(row[keys])
    assert {tuple(row[:-1]): float(row[-1]) for row in lines(*tmp_path.glob(f"export/{table}/*"))} == expected

    again = import_jobimtext(tmp_path / "export", tmp_path / "again")
    assert again.manifest["rows"] == dt.Thesaurus.open(tmp_path / "model").manifest["rows"]
    for kept in again.manifest["rows"]:
        assert stored(tmp_path / "again", kept) == stored(tmp_path / "model", kept)


def test_listed_features_explain_a_pair(shared, tmp_path):
    file = shared / "data/formats/jobimtext/similarities-with-features.tsv"
    model = import_jobimtext(file, tmp_path / "model")
    for a, b, score, listed in lines(file)[::20]:
        assert {context.feature for context in model.explain(a, b)} == set(listed.split("  "))
        assert a == b or model.similarity(a, b) == float(score)


def test_imported_counts_give_the_thesaurus_that_a_build_gives(shared, tmp_path):
    file = shared / "data/formats/jobimtext/holing.tsv"
    (tmp_path / "pairs").write_text("".join(f"{row[0]}\t{row[1]}\n" for row in lines(file)), "utf-8")
    dt.build(tmp_path / "pairs", tmp_path / "built", format="pairs")
    imported = import_jobimtext(file, tmp_path / "model")
    with pytest.raises(UnknownTerm, match="dt merge"):
        imported.similar("pencil")
    dt.merge(imported, tmp_path / "merged")
    assert stored(tmp_path / "merged", "neighbors") == stored(tmp_path / "built", "neighbors")


@pytest.mark.parametrize(
    ("engine", "scoring"), [("process", "count"), ("process", "log"), ("spark", "log")], indirect=["engine"]
)
def test_an_export_imports_back_unchanged(tmp_path, engine, scoring):
    rng = random.Random(1)
    words = [
        "@",
        ",",
        "1,000",
        "a, b",
        "\\",
        "a\\, b",
        "x:1",
        '"',
        '"a""b"',
        "#",
        "Straße",
        "word",
        "count",
        *"abcdefg",
    ]
    for number, source in enumerate(["one", "a:b c"]):
        terms = rng.choices(words, k=400 + 100 * number)
        pairs = pa.table({"term": terms, "feature": [f"{rng.choice(words)}_{rng.randrange(3)}" for _ in terms]})
        dt.build(pairs, tmp_path / str(number), source=source, keep_punctuation=True, scoring=scoring)
    dt.merge([tmp_path / "0", tmp_path / "1"], tmp_path / "model", partitions=2)
    model = add_senses(tmp_path / "model")

    master = {"master": "local[2]"} if engine else {}
    export_jobimtext(tmp_path / "model", tmp_path / "export", gzip=scoring == "log", **master)
    again = import_jobimtext(tmp_path / "export", tmp_path / "again", partitions=3, **engine)
    for key in ("settings", "sources", "inputs", "rows", "senses"):
        assert again.manifest[key] == model.manifest[key]
    for table in ("terms", "counts", "features", "neighbors", "senses"):
        assert stored(tmp_path / "again", table) == stored(tmp_path / "model", table)
    assert again.explain("a", "b") == model.explain("a", "b")


def test_exported_tables_are_jobimtexts(tmp_path):
    (tmp_path / "text").write_text("the cat sat\nthe dog sat\nthe cat ran\nthe dog ran\na cat sat\n")
    dt.build(tmp_path / "text", tmp_path / "model", features=["bigram"], significance="freq")
    run = CliRunner().invoke(exporting.command, [f"{tmp_path}/model", "-o", f"{tmp_path}/export", "--json"])
    assert json.loads(run.stdout)["term_counts"] == 6
    rows = {table.name: lines(*table.iterdir()) for table in tmp_path.glob("export/*") if table.is_dir()}
    assert [row for row in rows["similarities"] if row[0] == "cat"] == [["cat", "cat", "3"], ["cat", "dog", "3"]]
    assert ["cat", "(@,sat)", "2", "2"] in rows["features"] and ["cat", "(a,@)", "1"] in rows["counts"]
    assert ["(the,@)", "4"] in rows["feature_counts"] and ["the", "4"] in rows["term_counts"]

    # Another tool's copy has no manifest, and each table is recognized.
    (tmp_path / "export/manifest.json").unlink()
    run = CliRunner().invoke(
        importing.command,
        [
            f"{tmp_path}/export",
            "-o",
            f"{tmp_path}/again",
            "--source",
            "bigram",
            "--counts",
            f"{tmp_path}/export/counts",
            "--features",
            f"{tmp_path}/export/features",
        ],
    )
    assert run.exit_code == 0
    for table in ("terms", "counts", "features", "neighbors"):
        assert stored(tmp_path / "again", table) == stored(tmp_path / "model", table)


@pytest.mark.parametrize(
    "text",
    [
        SIMILARITIES,
        SIMILARITIES.replace("\n", "\r\n"),
        SIMILARITIES.replace("\n", "\r"),
        SIMILARITIES.replace("\n", "\t\t\n\n"),
        SIMILARITIES.replace("\t", " \t "),
        SIMILARITIES.replace("4.5", "4.5E0").rstrip(),
        "\ufeffWord1\tWord2\tScore\n" + SIMILARITIES,
        SIMILARITIES + "cat#NN\tdog#NN\t1\n",
    ],
)
def test_similarities_however_they_were_saved(load, text):
    model = load(text)
    assert model.similar("cat#NN", pos="NN") == NEIGHBORS
    assert model.terms() == ["cat#NN"] and model.similarity("dog#NN", "cat#NN") == 4.5


def test_ties_keep_their_order_across_pieces_and_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 1 << 14)
    others = [f"n{number}" for number in random.Random(0).sample(range(60_000), 60_000)]
    (tmp_path / "dt").mkdir()
    (tmp_path / "dt/_SUCCESS").touch()
    (tmp_path / "dt/part-r-00000").touch()
    (tmp_path / "dt/part-r-00001.gz").write_bytes(
        gzip.compress("".join(f"a\t{b}\t1\n" for b in ["a", *others[:55_000]]).encode())
    )
    (tmp_path / "dt/part-r-00002").write_text("".join(f"a\t{b}\t1\n" for b in others[55_000:]))
    model = import_jobimtext(tmp_path / "dt", tmp_path / "model")
    assert [neighbor.term for neighbor in model.similar("a", 60_000)] == others


@pytest.mark.parametrize(
    ("text", "members", "labels"),
    [
        ("mouse\t3\tcat, rat, 1,000\tanimal:60, pet:5\n", ["cat", "rat", "1,000"], ["animal:60", "pet:5"]),
        ("#WORD\tCID\tCLUSTERTERMS\nmouse\t3\tcat,rat\n", ["cat", "rat"], []),
        ("word\tcid\tcluster\tisas\nmouse\t3\tcat:0.5,rat:1.0E-4\t\n", ["cat", "rat"], []),
        ("mouse\t3\tcat:0.31  field vole:0.27  1,000:0.2\n", ["cat", "field vole", "1,000"], []),
        ("mouse\t3\tcat  rat\tanimal:60  pet:5\n", ["cat", "rat"], ["animal:60", "pet:5"]),
        ("mouse\t3\tcat, rat, \t12\n", ["cat", "rat"], []),
    ],
)
def test_senses(load, text, members, labels):
    assert senses(load(text), "mouse") == [(3, members, labels)]


@pytest.mark.parametrize("text", ["cat\t12.0\n", "cat\t(@,purrs)\t12.0\n"])
def test_counts_with_a_point_are_still_counts(load, text):
    assert load(text).frequency("cat") == 12


def test_spaces_around_a_feature_are_dropped(load):
    assert load("cat\t (@,purrs) \t2.5\t3\n").contexts("cat") == [("jobimtext", "(@,purrs)", 2.5, 3)]


def test_pigs_lists_of_features(load):
    model = load("a\ta\t2\t{(x#N#obj),(y,z)}\na\tb\t1\t{(y,z)}\n")
    assert [context.feature for context in model.explain("a", "b")] == ["y,z"]


@pytest.mark.parametrize(
    ("text", "table", "message"),
    [
        (SIMILARITIES.replace("4.5", "4,5"), None, "line 3: '4,5' is not a number"),
        (SIMILARITIES.replace("4.5", "1e999"), None, "line 3: '1e999' is not a number"),
        (SIMILARITIES + "cat#NN\n", None, "line 6: expected term, term, score"),
        (SIMILARITIES.replace("rat#NN", ""), None, "line 2: a term is empty"),
        (SIMILARITIES.replace("rat#NN", '"""rat"'), None, "line 2: a term is in CSV quotes"),
        (SIMILARITIES.replace("rat", "Straße").encode("latin-1"), None, "line 2: not valid UTF-8"),
        (SIMILARITIES.replace("\t", ","), None, "separated by tabs"),
        ("cat\tpurrs\t3\ndog\tbarks\t4\n", None, "Cannot tell which table"),
        ("cat\t1.000\n", "term_counts", "line 1: '1.000' is not a whole number"),
        ('"cat"\t"(@,purrs)"\n', None, "line 1: a feature is in CSV quotes"),
        ("\n", None, "empty"),
    ],
)
def test_bad_tables_are_refused_with_the_cause(load, tmp_path, text, table, message):
    with pytest.raises(DtError, match=message):
        load(text, table=table)
    assert [path.name for path in tmp_path.iterdir()] == ["table"]


def test_bad_lines_can_be_skipped(load):
    model = load(SIMILARITIES + "cat#NN\nx\ty\tNaN\n", skip_bad=True)
    assert model.similar("cat#NN") == NEIGHBORS and model.manifest["dropped"] == {"malformed lines": 2}


def test_two_thesauri_are_not_mixed_unasked(tmp_path):
    for name in ("LMI_p100", "LMI_p1000"):
        (tmp_path / name).write_text(SIMILARITIES)
    with pytest.raises(DtError, match="both look like similarities"):
        import_jobimtext(tmp_path, tmp_path / "model")


def test_an_export_replaces_no_model_and_writes_no_broken_line(load, tmp_path):
    load(SIMILARITIES)
    with pytest.raises(DtError, match="is input too"):
        export_jobimtext(tmp_path / "model", tmp_path / "model", overwrite=True)
    pairs = pa.table({"term": ["a", "a", "b", "b"], "feature": ["x\ty", "z", "x\ty", "z"]})
    dt.build(pairs, tmp_path / "tabbed", significance="freq")
    with pytest.raises(DtError, match="holds a tab"):
        export_jobimtext(tmp_path / "tabbed", tmp_path / "export")
    assert not (tmp_path / "export").exists()
