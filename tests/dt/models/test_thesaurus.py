import json
import pickle
import subprocess
import sys
from collections import defaultdict

import pyarrow as pa
import pytest
from click.testing import CliRunner

import dt
from dt import DtError, UnknownTerm
from jobs.cli import command
from tests import naive


@pytest.fixture(scope="module", params=["count", "log"])
def model(request, sample, tmp_path_factory):
    lines = [*sample.read_text("utf-8").splitlines()[:1200], "zyx qwv", "zyx vwq", "the café is", "the café was"]
    return dt.build(pa.table({"text": lines}), tmp_path_factory.mktemp("m") / "m", scoring=request.param, partitions=3)


def test_every_term_is_found_with_its_stored_rows(model):
    stored, lists = naive.stored(model.folder.path), defaultdict(list)
    for term, neighbor, score, _ in sorted(stored["neighbors"], key=lambda row: row[3]):
        lists[term].append((neighbor, score))
    assert model.similar_many([*lists, "never seen"], 200) == lists
    assert model.terms() == sorted(lists)
    assert (
        model.frequencies()
        == {term: model.frequency(term) for _, term, _ in stored["terms"]}
        == {row[1]: row[2] for row in stored["terms"]}
    )
    kept = sorted((row[0], *row[2:]) for row in stored["features"] if row[1] == "file")
    assert sorted(model.contexts("file")) == kept
    assert model.contexts("file", 1)[0].score == max(row[2] for row in kept)


def test_explanations_add_up_to_the_score(model):
    for neighbor, score in model.similar("function", 5):
        assert sum(context.weight for context in model.explain("function", neighbor)) == score
        assert model.similarity("function", neighbor) == score
    assert model.similarity("function", "zyx") is None


@pytest.mark.parametrize(
    ("word", "reason"),
    [
        ("fnuction", "never seen.*function"),
        ("FUNCTION", "spellings: function"),
        ("qwv", "too rare"),
        ("zyx", "no shared features"),
        (",", "punctuation"),
    ],
)
def test_an_unknown_word_gets_its_reason(model, word, reason):
    with pytest.raises(UnknownTerm, match=reason) as error:
        model.similar(word)
    assert str(pickle.loads(pickle.dumps(error.value))) == str(error.value)


def test_a_decomposed_query_finds_the_word(model):
    assert model.frequency("cafe\u0301") == 2


def test_neighbors_can_be_restricted_to_a_list(model):
    every = model.similar("function", 200)
    assert model.similar("function", 2, only=[every[90].term, every[3].term, every[99].term]) == [every[3], every[90]]
    with pytest.raises(DtError, match="--pos"):
        model.similar("function", pos="NOUN")


def test_neighbors_can_be_restricted_to_a_part_of_speech(shared, tmp_path):
    model = dt.build(shared / "data/treebanks/en_ewt-ud-dev.conllu.gz", tmp_path / "m", pos=True, term="lower")
    adjectives = [neighbor for neighbor in model.similar("place#NOUN", 200) if neighbor.term.endswith("#ADJ")]
    assert model.similar("Place#NOUN", 3, pos="adj") == adjectives[:3] != []
    assert model.similar("place") == model.similar("place#NOUN")


def test_the_commands_print_what_python_returns(model, tmp_path):
    def run(name, *arguments):
        return json.loads(CliRunner().invoke(command, [name, model.folder.path, *arguments, "--json"]).stdout)

    def listed(word):
        return [{"term": term, "score": score} for term, score in model.similar(word, 3)]

    (tmp_path / "words.txt").write_bytes("\ufefffile\r\n\r\nfunction \r\n".encode())
    assert run("similar", "file", "-n", "3") == listed("file")
    assert run("similar", "--words", str(tmp_path / "words.txt"), "-n", "3") == {
        word: listed(word) for word in ("file", "function")
    }
    assert [row["feature"] for row in run("explain", "file", "string")] == [
        context.feature for context in model.explain("file", "string")
    ]
    assert run("contexts", "file", "-n", "1") == [model.contexts("file")[0]._asdict()]
    assert run("info")["rows"] == {name: len(rows) for name, rows in naive.stored(model.folder.path).items()}


def test_look_ups_need_neither_spark_nor_the_compiler(model):
    code = (
        "import dt, sys; dt.open_model(sys.argv[1]).similar('file');"
        "print(sorted({'numba', 'pyspark', 'scipy'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", code, model.folder.path], capture_output=True, text=True)
    assert done.stdout == "[]\n"
