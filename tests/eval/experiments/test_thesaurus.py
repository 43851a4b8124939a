import csv
import gzip

import pytest

import dt
from eval.experiments import plots, run_experiment, thesaurus
from eval.experiments.samples import first_sentences
from eval.path import score_model
from eval.wordnets import open_wordnet
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.storage import Location
from parsers_adapters.corpus.pieces import read_sentences
from parsers_adapters.parsers.models import read_manifest
from tests.parsers_adapters.parsers.test_reducibility import reducible_corpus

FILE = """
corpus = "corpus.txt"
targets = "targets.txt"
sizes = [500, "2K"]
sources = ["trigram", "bigram"]
combinations = [["bigram", "trigram"]]
skip = [{source = "bigram", size = 500}]
"""


@pytest.fixture(scope="module")
def targets(wordnet):
    return wordnet.most_polysemous(wordnet.senses, 300)


@pytest.fixture(autouse=True)
def without_waste(monkeypatch, wordnet, request):
    """WordNet is read once for all runs, and only the test of the report draws a plot."""
    monkeypatch.setattr(thesaurus, "open_wordnet", lambda path, **how: open_wordnet(path, **how) if path else wordnet)
    if "run_dt" not in request.fixturenames:
        monkeypatch.setattr(plots, "can_plot", lambda: False)


@pytest.fixture
def file(tmp_path, sample, targets):
    (tmp_path / "corpus.txt").write_bytes(sample.read_bytes())
    (tmp_path / "targets.txt").write_text("\n".join(targets))
    (tmp_path / "e.toml").write_text(FILE)
    return tmp_path / "e.toml"


@pytest.fixture
def builds(monkeypatch):
    """The options of each build, which still runs."""
    calls, build = [], dt.build
    monkeypatch.setattr(dt, "build", lambda *paths, **options: (calls.append(options), build(*paths, **options))[1])
    return calls


def table(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def test_a_merged_cell_equals_a_direct_build(file, tmp_path, wordnet, targets, builds, run_dt):
    out = tmp_path / "out"
    report = run_dt("experiment", file, "-o", out)
    assert [options["features"] for options in builds] == ["trigram", "trigram", "bigram"]
    (tmp_path / "2k.txt").write_bytes(b"".join((tmp_path / "corpus.txt").read_bytes().splitlines(True)[:2000]))
    direct = score_model(dt.build(tmp_path / "2k.txt", tmp_path / "direct"), {"t": targets}, wordnet)["t"]
    header, _, _, both, control = table(out / "combinations.csv")
    assert header == ["source", "500 targets", "2K targets"] and control[0].startswith("control")
    assert both == ["bigram & trigram", "*", f"{direct.path.mean():.3f}†"]
    assert f"| {' | '.join(both)} |" in report and (out / "sources.md").read_text(encoding="utf-8") in report
    assert (out / "sizes.png").read_bytes().startswith(b"\x89PNG")


def test_a_run_resumes_and_redoes_only_what_changed(file, tmp_path, builds, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(dt, "merge", interrupt)
        run_experiment(file, tmp_path / "out")
    rows = run_experiment(file, tmp_path / "out")
    assert len(builds) == 3 and len(rows) == 5
    changed = run_experiment(file, tmp_path / "out", changes=["source.bigram.term = 'lower'", "combinations = []"])
    assert builds[3:] == [{"features": "bigram", "term": "lower"}]
    assert changed[:2] == rows[:2] and changed[2]["path"] != rows[2]["path"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("size = 5", "unknown key 'size'"),
        ("sizes = ['1M']", "has 10,000 sentences"),
        ("sizes = ['many']", "number of sentences"),
        ("sources = ['bigram', 'trigram', 'fourgram']", "Unknown source 'fourgram'"),
        ("baseline = 'deps'", "not one of the sources"),
        ("build.neighbours = 5", "Unknown setting"),
        ("build.neighbors = '5'", "must be a whole number"),
        ("corpus = 'missing.txt'", "no such file"),
        ("kind = 'other'", "kind must be"),
        ("sizes = ", "Cannot read"),
    ],
)
def test_mistakes_are_named_before_anything_is_built(file, tmp_path, builds, change, cause):
    with pytest.raises(DtError, match=cause):
        run_experiment(file, tmp_path / "out", changes=[change])
    assert not builds


def test_a_users_folder_is_left_alone(file, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/notes.txt").write_text("mine")
    with pytest.raises(DtError, match="not an experiment's folder"):
        run_experiment(file, tmp_path / "mine")
    with pytest.raises(DtError, match="holds the input"):
        run_experiment(file, tmp_path)
    with pytest.raises(DtError, match="lies in the input"):
        run_experiment(file, tmp_path / "mine/out", changes=["corpus = 'mine'"])


def test_scores_follow_a_changed_phrases_file_or_wordnet(file, tmp_path, builds):
    def rows(folder):
        changes = ["sizes = [500]", "sources = ['bigram']", "combinations = []", "skip = []", "wordnet = 'w.tab'"]
        return run_experiment(file, tmp_path / folder, changes=[*changes, "build.phrases = 'p.txt'"])[0]

    lines = ["the cat sat", "the dog sat", "a cat ran", "a dog ran", "my bus left", "my van left"]
    (tmp_path / "corpus.txt").write_text("\n".join(lines * 100))
    (tmp_path / "targets.txt").write_text("cat\n")
    (tmp_path / "w.tab").write_text("02084071-n\tlemma\tcat\n02084071-n\tlemma\tdog\n")
    (tmp_path / "p.txt").write_text("hot dog\n")
    assert rows("out")["path"] == pytest.approx(1 / 10)
    (tmp_path / "w.tab").write_text("02084071-n\tlemma\tcat\n02113335-n\tlemma\tdog\n")
    assert rows("out")["path"] == pytest.approx(1 / 20) and len(builds) == 1
    (tmp_path / "p.txt").write_text("dog sat\ndog ran\n")
    assert rows("out")["path"] == 0 and len(builds) == 2


@pytest.mark.parametrize("size", [1, 300, 301, 555, 600])
@pytest.mark.parametrize(
    "record",
    ["Word {} .\r\n\r\n", "# text = x\n1\tWord\t_\tX\t_\t_\t0\troot\t_\t_\n2\t{}\t_\tX\t_\t_\t1\tdep\t_\t_\n\n"],
)
def test_first_sentences(tmp_path, monkeypatch, size, record):
    monkeypatch.setattr("parsers_adapters.corpus.pieces.PIECE_BYTES", 1024)
    (tmp_path / "a.gz").write_bytes(gzip.compress("".join(map(record.format, range(300))).encode()))
    (tmp_path / "b").write_bytes("".join(map(record.format, range(300, 600))).encode())
    files = first_sentences([str(tmp_path / "a.gz"), str(tmp_path / "b")], size, Location.of(tmp_path / "samples"))
    assert [int(row[1]) for batch in read_sentences(files) for row in batch.to_lists()] == list(range(size))


def test_setups_a_and_b_and_attachment_on_a_parsed_corpus(file, tmp_path, shared, builds):
    treebank = min((shared / "data/treebanks").rglob("en*"))
    file.write_text(
        f"""
        corpus = '{treebank}'
        treebank = '{treebank}'
        targets = "targets.txt"
        sizes = [200, 400, 800]
        sources = ["gold", "sogaard"]
        setup_b = ["sogaard"]
        max_training = {{sogaard = 400}}
        skip = [{{source = "gold", size = 400}}]
        source.gold.features = "deps"
        """
    )
    rows = run_experiment(file, tmp_path / "out")
    # Setup B with 400 sentences of training is the same model as setup A at 800, whose training is capped.
    trained = [read_manifest(Location.of(build["parser_model"][0])) for build in builds if "parser_model" in build]
    assert [manifest["inputs"][0].rpartition("/")[2][:3] for manifest in trained] == ["200", "400", "400", "200"]
    scores = {(row["setup"], row["size"]): row["path"] for row in rows if row["model"] == "sogaard"}
    assert scores["B", 400] == scores["A", 800] and scores["B", 200] > scores["A", 200]
    _, gold, a, b, _ = table(tmp_path / "out/sources.csv")
    assert (gold[3], a[4][-1], b[4]) == ("*", "‡", "*")
    parsers = [row[:2] for row in table(tmp_path / "out/attachment.csv")[1:]]
    assert parsers == [["sogaard", "400"], ["left-branching", ""], ["right-branching", ""]]


@pytest.mark.parametrize(("pairs", "mark"), [(60, ""), (40, "§")])
def test_udp_searches_the_corpus_past_the_largest_size_and_the_tables_say_what_ran(file, tmp_path, pairs, mark):
    (tmp_path / "corpus.txt").write_text(reducible_corpus(pairs))
    grid = ["sizes = [20, 40]", "sources = ['udp']", "setup_b = ['udp']", "combinations = []", "skip = []"]
    own = "train.udp = {iterations = 2}"
    rows = run_experiment(file, tmp_path / "out", changes=[*grid, own, "treebank = 'corpus.txt'"])
    _, a, b, _ = table(tmp_path / "out/sources.csv")
    assert [entry.lstrip("0.123456789†") for entry in a[2:] + b[2:]] == [mark] * 4
    assert table(tmp_path / "out/attachment.csv")[1][0] == f"udp{mark}"
    assert ("§ udp ran as a plain DMV" in (tmp_path / "out/report.md").read_text("utf-8")) == bool(mark)
    assert bool(rows[0]["note"]) == bool(mark)
