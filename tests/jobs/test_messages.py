"""What the commands tell a person who has not read the reference."""

import json

from click.testing import CliRunner

import dt
from jobs import info, preview, similar
from tests.corpora import PLAIN, SENTENCES, save, zipped


def test_a_preview_shows_the_good_inputs_beside_the_faulty_ones(tmp_path):
    save(tmp_path, b"The caf\xe9 is shut.\n", "a.txt")
    save(tmp_path, PLAIN, "b.txt")
    result = CliRunner().invoke(preview.command, [str(tmp_path)])
    assert "b.txt: text" in result.stdout and " ".join(SENTENCES[0]) in result.stdout
    assert result.exit_code == 1 and "a.txt, line 1: not valid UTF-8" in str(result.exception)

    save(tmp_path, b"%PDF-1.4\n", "c.pdf")  # refused before any file is read
    save(tmp_path, zipped({"d.pdf": "%PDF-1.4\n", "e.txt": PLAIN}), "f.zip")
    shown = {found.input.rpartition("/")[2]: found for found in dt.preview(tmp_path.glob("*"))}
    assert {name for name, found in shown.items() if found.error} == {"a.txt", "c.pdf", "d.pdf"}
    assert shown["b.txt"].sentences == shown["e.txt"].sentences == SENTENCES[:3]


def test_an_unknown_word_fails_a_list_but_says_that_the_rest_is_there(full_model):
    result = CliRunner().invoke(similar.command, [full_model.folder.path, "file", "qqqq", "-n", "1"])
    assert result.stdout.startswith("file\t") and result.exit_code == 1
    assert str(result.exception).startswith("Only 1 of 2 words are in the output.\n'qqqq'")


def test_info_sums_up_and_its_json_keeps_all(full_model):
    summary = CliRunner().invoke(info.command, [full_model.folder.path]).stdout
    rows = dict(line.split("\t") for line in summary.splitlines())
    assert len(summary.splitlines()) < 15 and "rerank" in rows["settings"] and "min_overlap" not in rows["settings"]
    whole = json.loads(CliRunner().invoke(info.command, [full_model.folder.path, "--json"]).stdout)
    assert whole.keys() >= full_model.manifest.keys()
