import pytest

import dt
from dt import DtError
from tests import naive
from tests.tables import assert_same_tables


@pytest.fixture(scope="module")
def texts(sample, tmp_path_factory):
    folder, lines = tmp_path_factory.mktemp("texts"), sample.read_text("utf-8").splitlines(True)
    for i, name in enumerate("ab"):
        (folder / f"{name}.txt").write_text("".join(lines[i:1600:2]), "utf-8")
    return folder / "a.txt", folder / "b.txt"


def expected(files, sources, **options):
    sentences = [line.split() for file in files for line in file.read_text("utf-8").splitlines()]
    return naive.thesaurus(*naive.count(sentences, sources), **options)


def build(corpus, output, **options):
    return dt.build(corpus, output, **{"tokenizer": "whitespace", **options})


def test_sources_and_corpora_merge_to_one_build_over_everything(texts, engine, tmp_path):
    models = [
        build(texts, tmp_path / "1", features="bigram", partitions=3),
        build(texts[0], tmp_path / "2", features="trigram", partitions=1),
        build(texts[1], tmp_path / "3", features="trigram", partitions=2),
    ]
    merged = dt.merge(models, tmp_path / "m", **engine)
    naive.assert_same(tmp_path / "m", expected(texts, ["bigram", "trigram"]))
    assert merged.manifest["sources"] == ["bigram", "trigram"]


def test_one_model_is_pruned_anew_in_place_and_keeps_its_other_settings(texts, tmp_path):
    build(texts[0], tmp_path / "m", min_pair_count=2, neighbors=7)
    dt.merge(tmp_path / "m", tmp_path / "m", overwrite=True, min_pair_count=1, significance="ll")
    naive.assert_same(tmp_path / "m", expected(texts[:1], ["bigram", "trigram"], neighbors=7, significance="ll"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"term": "lower"}, "--term form.*--term lower"),
        ({"tokenizer": "words"}, "--tokenizer"),
        ({"neighbors": 3}, "--neighbors"),
    ],
)
def test_models_that_disagree_are_refused(texts, tmp_path, options, message):
    models = [build(texts[0], tmp_path / "1"), build(texts[1], tmp_path / "2", **options)]
    with pytest.raises(DtError, match=message):
        dt.merge(models, tmp_path / "m")


def test_the_same_text_is_recognised_in_another_order_and_other_files(texts, tmp_path):
    lines = [line for file in texts for line in file.read_text("utf-8").splitlines()]
    (tmp_path / "both.txt").write_text("\r\n".join(reversed(lines)), "utf-8")
    whole = build(texts, tmp_path / "1")
    for other in (build(tmp_path / "both.txt", tmp_path / "2"), build(texts[0], tmp_path / "3"), whole):
        with pytest.raises(DtError, match=r"same text.*bigram"):
            dt.merge([whole, other], tmp_path / "m")
    assert dt.merge([whole, whole], tmp_path / "m", allow_repeats=True).frequency("the") == 2 * whole.frequency("the")


def test_two_parsers_files_need_their_own_source_names(texts, tmp_path):
    sentences = [line.split() for line in texts[0].read_text("utf-8").splitlines()]
    for name, head in (("left", lambda i, n: i), ("right", lambda i, n: (i + 2) % (n + 1))):
        rows = (f"{i + 1}\t{w}\t_\t_\t_\t_\t{head(i, len(s))}\tx\t_\t_\n" for s in sentences for i, w in enumerate(s))
        (tmp_path / f"{name}.conll").write_text("".join(rows), "utf-8")
    left, right = (build(tmp_path / f"{name}.conll", tmp_path / name) for name in ("left", "right"))
    with pytest.raises(DtError, match=r"source deps.*--source"):
        dt.merge([left, right], tmp_path / "m")
    with pytest.raises(DtError, match="--collapse"):
        dt.merge([left, build(tmp_path / "right.conll", tmp_path / "flat", collapse=False)], tmp_path / "m")
    right = build(tmp_path / "right.conll", tmp_path / "right", source="malt", overwrite=True)
    assert dt.merge([left, right], tmp_path / "m").manifest["sources"] == ["deps", "malt"]


@pytest.mark.parametrize("order", [1, -1])
def test_an_imported_model_has_no_say_in_the_settings(order, sample, tmp_path):
    (tmp_path / "counts.tsv").write_text("otter\t(the,@)\t3\nbeaver\t(the,@)\t2\n")
    imported = dt.import_jobimtext([], tmp_path / "imported", counts=tmp_path / "counts.tsv")
    built = dt.build(sample, tmp_path / "built", features="bigram", neighbors=7, scoring="log", encoding="latin-1")
    settings = dt.merge([imported, built][::order], tmp_path / "merged").settings
    assert settings | {"features": ["bigram"]} == built.settings


def test_models_that_found_different_phrases_merge_to_one_build(sample, engine, tmp_path):
    lines, files = sample.read_text("utf-8").splitlines(True), [tmp_path / "a.txt", tmp_path / "b.txt"]
    files[0].write_text("".join(lines[:3000]), "utf-8")
    files[1].write_text("".join(lines[3000:5000]), "utf-8")
    old = dt.build(files[0], tmp_path / "old", keep_text=True, find_phrases=True, neighbors=20)
    new = dt.build(files[1], tmp_path / "new", keep_text=True, neighbors=20)
    whole = dt.build(files, tmp_path / "whole", keep_text=True, find_phrases=True, neighbors=20)
    assert old.settings["found_phrases"] != whole.settings["found_phrases"]
    merged = dt.merge([old, new], tmp_path / "old", overwrite=True, **engine)
    assert_same_tables(tmp_path / "old", tmp_path / "whole", naive.COLUMNS)
    assert dt.examples(merged, "file") == dt.examples(whole, "file")
    with pytest.raises(DtError, match=r"different phrases.*holds no text"):
        dt.merge([merged, dt.drop_text(tmp_path / "new")], tmp_path / "m", keep_text=False, allow_repeats=True)


def test_a_file_among_many_is_not_counted_twice(sample, tmp_path):
    lines = sample.read_text("utf-8").splitlines(True)
    (tmp_path / "many").mkdir()
    for number in range(210):
        (tmp_path / f"many/{number}.txt").write_text("".join(lines[number:2100:210]), "utf-8")
    models = [dt.build(tmp_path / "many", tmp_path / "all"), dt.build(tmp_path / "many/1*.txt", tmp_path / "some")]
    with pytest.raises(DtError, match="the same text"):
        dt.merge(models, tmp_path / "m")


def test_a_merge_labels_with_the_users_patterns_again(texts, tmp_path):
    (tmp_path / "own.txt").write_text("[likely]\nY is a X\n")
    model = dt.build(texts, tmp_path / "m", keep_text=True)
    own = dt.add_senses(model, patterns=tmp_path / "own.txt").manifest["rows"]["hypernyms"]
    assert dt.merge(tmp_path / "m", tmp_path / "n").manifest["rows"]["hypernyms"] == own
    assert own != model.manifest["rows"]["hypernyms"]
