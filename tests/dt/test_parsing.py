import gzip
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

import dt
from dt.parsing.conversion import Parse, parse
from dt.parsing.training import train
from jobs import cli
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.storage import Location
from parsers_adapters.corpus import pieces
from parsers_adapters.parsers import PARSERS, models
from tests.faults import kill_at


@pytest.fixture(scope="module")
def corpus(sample, tmp_path_factory):
    """Sentences, a paragraph, an over-long line and awkward tokens."""
    lines = [line for line in sample.read_text(encoding="utf-8").splitlines() if len(line) < 70][:80]
    lines += [" ".join(lines[:4]), "one more , " * 40, "# parser = x _ | @ 1,000", "Yes", "?"]
    path = tmp_path_factory.mktemp("parsing") / "corpus.txt"
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def english():
    pytest.importorskip("en_core_web_sm")
    return {"lang": "en"}


def rows(model, table="counts"):
    return sorted(tuple(row.values()) for row in pq.read_table(model / table).to_pylist())


@pytest.fixture(scope="module")
def together(corpus, english, tmp_path_factory):
    model = tmp_path_factory.mktemp("together") / "model"
    dt.build(corpus, model, features=list(PARSERS), **english)
    return model


def test_parsing_ahead_and_merging_equals_one_build(corpus, english, together, tmp_path):
    counts = rows(together)
    for name in PARSERS:
        parse(corpus, tmp_path / f"{name}.conllu", parser=name, **english)
        dt.build(tmp_path / f"{name}.conllu", tmp_path / name)
        assert rows(tmp_path / name) == [row for row in counts if row[0] == name] != []
    dt.merge([tmp_path / name for name in PARSERS], tmp_path / "merged")
    assert rows(tmp_path / "merged", "neighbors") == rows(together, "neighbors") != []


def test_collapsing_can_be_turned_off(corpus, english, together, tmp_path):
    dt.build(corpus, tmp_path / "plain", features="spacy", collapse=False, **english)
    for model, collapsed in ((together, True), (tmp_path / "plain", False)):
        assert any(row[2].startswith("(prep_of,") for row in rows(model)) == collapsed


def test_lemmas_and_tags_come_from_spacy(english, tmp_path):
    table = pa.table({"text": ["The mice were running.", "The cats were running."] * 2})
    dt.build(table, tmp_path / "model", features="bigram", term="lemma", pos=True, **english)
    assert {row[1] for row in rows(tmp_path / "model", "terms")} == {
        "the#DET",
        "mouse#NOUN",
        "cat#NOUN",
        "be#AUX",
        "run#VERB",
        ".#PUNCT",
    }


@pytest.mark.parametrize("options", [{"features": "spacy"}, {"features": "udp"}, {"term": "lemma"}, {"pos": True}])
def test_the_language_is_never_guessed(corpus, tmp_path, options):
    with pytest.raises(DtError, match="--lang en"):
        dt.build(corpus, tmp_path / "model", **options)


@pytest.mark.parametrize("name", ["spacy", "seginer", "gillenwater"])
def test_spark_writes_the_same_file(corpus, english, spark, tmp_path, monkeypatch, name):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 3000)
    monkeypatch.setattr("dt.parsing.conversion.TASK_TOKENS", 500)
    parse(corpus, tmp_path / "here.conllu", parser=name, **english)
    parse(corpus, tmp_path / "there.conllu", parser=name, spark=spark, **english)
    assert (tmp_path / "here.conllu").read_bytes() == (tmp_path / "there.conllu").read_bytes()


@pytest.mark.parametrize("output", ["folder", "out.conllu.gz", "out.zst"])
def test_output_keeps_the_inputs_order(corpus, tmp_path, monkeypatch, output):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 500)
    monkeypatch.setattr("dt.parsing.conversion.TASK_TOKENS", 300)
    (packed := tmp_path / "corpus.txt.gz").write_bytes(gzip.compress(corpus.read_bytes()))
    summary = parse([packed, corpus], tmp_path / output, parser="random", compress=True)
    written, given = (
        [form for batch in pieces.read_sentences([path]) for form in batch.forms.to_list()]
        for path in (tmp_path / output, corpus)
    )
    assert written == 2 * given and summary["tokens"] == len(written)
    assert summary["dropped"] == {"sentences cut into parts of at most 100 tokens": 2}


@pytest.mark.parametrize(("seed", "reused"), [(0, 3), (1, 0)])
def test_an_interrupted_run_continues(corpus, tmp_path, monkeypatch, seed, reused):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 1000)
    write, calls = Parse._write, []

    def counted(self, piece, file):
        calls.append(piece.start)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return write(self, piece, file)

    expected = parse(corpus, tmp_path / "whole.conllu", parser="random", seed=seed)
    monkeypatch.setattr(Parse, "_write", counted)
    with pytest.raises(KeyboardInterrupt):
        parse(corpus, tmp_path / "out.conllu", parser="random")
    assert not (tmp_path / "out.conllu").exists()
    assert parse(corpus, tmp_path / "out.conllu", parser="random", seed=seed) == expected
    assert calls[4] == 1000 * reused
    assert (tmp_path / "out.conllu").read_bytes() == (tmp_path / "whole.conllu").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.conllu", "whole.conllu"]


def test_an_interrupted_training_does_not_tag_the_same_text_again(corpus, english, tmp_path, caplog, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    def trained(name):
        caplog.clear()
        with caplog.at_level("INFO", "dt"):
            train("gillenwater", text, tmp_path / name, {"iterations": 2}, **english)
        return models.load(Location.of(tmp_path / name)).to_arrays(), "already tagged" in caplog.text

    (text := tmp_path / "text").write_bytes(corpus.read_bytes()[-600:].partition(b"\n")[2])
    for name in ("same", "changed"):
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(models, "save", interrupt)
            train("sogaard-tags", text, tmp_path / name, **english)
        assert not (tmp_path / name).exists()
    arrays, reused = trained("same")
    assert reused
    np.testing.assert_equal(trained("whole"), (arrays, False))
    text.write_bytes(text.read_bytes().replace(b"Yes", b"No"))
    assert trained("changed")[1] is False
    assert not [path for path in tmp_path.iterdir() if path.is_dir()]


def test_a_killed_parse_continues(corpus, tmp_path, caplog):
    kill_at("/out.conllu$", "parse", corpus, "-o", tmp_path / "out.conllu", "--parser", "seginer")
    with caplog.at_level("INFO", "dt"):
        parse(corpus, tmp_path / "out.conllu", parser="seginer")
    assert "1 parts are done" in caplog.text and "Training" not in caplog.text
    parse(corpus, tmp_path / "whole.conllu", parser="seginer")
    assert (tmp_path / "out.conllu").read_bytes() == (tmp_path / "whole.conllu").read_bytes()


def test_users_files_are_safe(corpus, tmp_path):
    out = tmp_path / "out"
    parse(corpus, out, parser="random")
    with pytest.raises(DtError, match="--overwrite"):
        parse(corpus, out, parser="sogaard")
    with pytest.raises(DtError, match="is input too"):
        parse(out, out, parser="sogaard", overwrite=True)
    parse(corpus, out, parser="sogaard", overwrite=True)
    assert json.loads((out / "_parse.json").read_text())["parser"] == "sogaard"
    (out / "notes.txt").write_text("mine")
    with pytest.raises(DtError, match="never replaced"):
        parse(corpus, out, parser="random", overwrite=True)
    with pytest.raises(DtError, match="never replaced"):
        train("sogaard", corpus, out / "notes.txt", overwrite=True)


def test_a_trained_model_is_used(corpus, tmp_path):
    """Setup B by a model file equals Setup B by --train-sentences."""
    assert train("seginer", corpus, tmp_path / "small", train_sentences=50)["sentences"] == 50
    dt.build(corpus, tmp_path / "given", features="seginer", parser_model=tmp_path / "small")
    dt.build(corpus, tmp_path / "sampled", features="seginer", train_sentences=50)
    dt.build(corpus, tmp_path / "whole", features="seginer")
    assert rows(tmp_path / "given") == rows(tmp_path / "sampled") != rows(tmp_path / "whole")
    with pytest.raises(DtError, match="is a model of seginer, but"):
        dt.build(corpus, tmp_path / "other", features="sogaard", parser_model=tmp_path / "small")


@pytest.mark.parametrize(
    ("name", "own", "message"),
    [
        ("spacy", {}, "no parser that can be trained"),
        ("seginer", {"pass": 2}, "It has passes=1"),
        ("seginer", {"passes": "1.5"}, "whole number"),
    ],
)
def test_wrong_training_settings_are_named(corpus, tmp_path, name, own, message):
    with pytest.raises(DtError, match=message):
        train(name, corpus, tmp_path / "model", own)


def test_commands(tmp_path, monkeypatch):
    def run(command):
        return json.loads(CliRunner().invoke(cli.command, [*command.split(), "--json"], catch_exceptions=False).stdout)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "text").write_text("the dog sees a cat .\na cat sees the dog .\n")
    (tmp_path / "unseen").write_text("The cat sees a bird.\n")
    assert run("train seginer text -o model --set passes=3")["settings"]["passes"] == 3
    assert run("parse unseen -o out.conllu --parser-model model")["parser"] == "seginer"
    assert (tmp_path / "out.conllu").read_text().startswith("# parser = seginer\n1\tThe\t")
    assert "\n2\tcat\t_\t_\t_\t_\t_\t_\t3:_\t_\n" in (tmp_path / "out.conllu").read_text()
    assert run("eval attachment out.conllu --parser-model model")[0]["directed"] == 1
