import json
import re
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from dt import DtError, build
from dt.exchange import export_jobimtext, import_jobimtext
from dt.lexicon.synonyms import read_review
from dt.models import formula, open_model
from jobs import serve
from jobs.explorer import reviewing
from jobs.explorer.app import create_app
from jobs.explorer.served import Served


@pytest.fixture(scope="module")
def client(models):
    return create_app({path.name: open_model(path) for path in models}).test_client()


def test_models(client):
    described = [
        (model["name"], model["kind"], model["terms"], model["contexts"]) for model in client.get("/api/models").json
    ]
    assert described == [("small", "thesaurus", 17, True), ("vectors.txt", "vectors", 4, False)]


def test_completion_ignores_case_and_puts_whole_words_before_frequent_ones(client):
    assert client.get("/api/complete?prefix=CAT").json == ["cat", "catfish", "Cattle"]
    assert client.get("/api/complete?prefix=ca&n=1").json == ["catfish"]
    assert client.get("/api/complete?prefix=strass").json == ["Straße"]
    assert client.get("/api/complete?prefix=v").json == ["vole"]
    assert client.get("/api/complete?prefix=v&model=small").json == []


def test_look_ups(client):
    assert client.get("/api/similar?term=mouse&n=1").json == {
        "frequency": 5,
        "neighbors": [{"term": "catfish", "score": 3}],
    }
    assert client.get("/api/contexts?term=catfish&n=1").json == [
        {"source": "pairs", "feature": "(@,eats)", "score": 2, "count": 2, "text": "___ eats", "relation": None}
    ]
    explained = client.get("/api/explain?term=mouse&other=screen&n=1").json
    assert (explained["shared"], [context["feature"] for context in explained["contexts"]]) == (2, ["(@,driver)"])
    assert [len(sense["members"]) for sense in client.get("/api/senses?term=mouse").json] == [4, 3]


def test_the_graph_is_the_same_once_the_neighbors_are_loaded(client, models):
    graph = client.get("/api/graph?term=mouse").json
    assert [node["sense"] for node in graph["nodes"]] == [0, 0, 0, 0, 1, 1, 1]
    assert graph["links"] == [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3], [4, 5], [4, 6], [5, 6]]
    assert [node["sense"] for node in client.get("/api/graph?term=mouse&n=2").json["nodes"]] == [0, 1]
    loaded = Served("small", open_model(models[0]))
    loaded.load_senses()
    assert [sense._asdict() for sense in loaded.senses("mouse")] == graph["senses"]


def test_a_reranked_score_is_shown_with_its_factors_and_survives_an_export(sample, tmp_path):
    (tmp_path / "text").write_text("".join(sample.read_text("utf-8").splitlines(True)[:1000]), "utf-8")
    model = build(tmp_path / "text", tmp_path / "model", rerank=True)
    other, score = model.similar("file")[0]
    answer = create_app({"m": model}).test_client().get("/api/explain", query_string={"term": "file", "other": other})
    factors = dict(answer.json["factors"])
    assert len(factors) > 1 and formula.score(model.manifest, factors) == pytest.approx(score, rel=1e-4)
    export_jobimtext(tmp_path / "model", tmp_path / "export")
    assert import_jobimtext(tmp_path / "export", tmp_path / "again").similarity("file", other) >= score


def test_imported_senses_are_shown_with_their_labels(tmp_path):
    (tmp_path / "dt").write_text("mouse\tmouse\t9\nmouse\tcat\t3\nmouse\tkey\t2\n")
    (tmp_path / "senses").write_text("mouse\t4\tcat, dog\tanimal\n")
    client = create_app({"m": import_jobimtext(tmp_path, tmp_path / "model")}).test_client()
    graph = client.get("/api/graph?term=mouse").json
    assert [node["sense"] for node in graph["nodes"]] == [4, None] and graph["senses"][0]["labels"] == ["animal"]
    assert "without features" in client.get("/api/contexts?term=mouse").json["error"]


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        ("/api/similar?term=mose", 404, "never seen"),
        ("/api/graph?term=", 404, "never seen"),
        ("/api/similar", 400, "term is missing"),
        ("/api/similar?term=cat&n=-1", 400, "whole number"),
        ("/api/graph?term=cat&n=201", 400, "1 to 200"),
        ("/api/similar?term=cat&model=other", 404, "no model 'other'"),
        ("/api/explain?term=mouse&other=rat&model=vectors.txt", 400, "not a thesaurus"),
        ("/api/examples?term=cat", 400, "holds no text"),
        ("/api/examples?term=cat&sense=x", 400, "sense must be a whole number"),
        ("/api/compare?term=cat&against=other", 404, "no model 'other'"),
        ("/api/expand", 400, "at least one seed"),
        ("/static/../app.py", 404, "not found"),
    ],
)
def test_mistakes(client, path, status, message):
    response = client.get(path)
    assert response.status_code == status and message in response.json["error"]


def test_only_reading_under_a_local_name_is_allowed(client):
    statuses = [
        client.get("/api/models", headers={"Host": host}).status_code
        for host in ("localhost:9", "127.0.0.1", "localhost.example")
    ]
    assert statuses == [200, 200, 403]
    assert {method for rule in client.application.url_map.iter_rules() for method in rule.methods} == {
        "GET",
        "HEAD",
        "OPTIONS",
    }


def test_the_server_listens_on_loopback_and_names_a_taken_port(server, models):
    port = urlsplit(server).port
    listening = [
        socket.laddr
        for child in psutil.Process().children()
        for socket in child.net_connections()
        if socket.status == "LISTEN"
    ]
    assert [address.ip for address in listening if address.port == port] == ["127.0.0.1"]
    with pytest.raises(DtError, match="Choose another with --port"):
        serve.command([str(models[0]), "--port", str(port)])


def test_the_manual_lists_every_route(models, tmp_path):
    app = create_app({"small": open_model(models[0])}, review=tmp_path / "review.csv")
    manual = (Path(__file__).parents[3] / "docs/reference/explorer.md").read_text("utf-8")
    routes = {rule.rule for rule in app.url_map.iter_rules() if rule.rule.startswith("/api/")}
    assert set(re.findall(r"(?m)^\| `(/api/\w+)", manual)) == routes


def finished(client, path):
    while (response := client.get(path)).status_code == 202:
        assert client.get("/api/similar?term=guitar").status_code == 200
    return response


def test_long_work_follows_a_replaced_model(library, tmp_path):
    other = build(library / "later.txt", tmp_path / "other")
    client = create_app({"english": open_model(library / "english"), "other": other}).test_client()
    before = finished(client, "/api/changes?against=other&n=2").json
    assert {change["term"] for change in before} == {"violin", "carp"}
    build(library / "english.txt", tmp_path / "other", overwrite=True)
    assert finished(client, "/api/changes?against=other&n=1").json[0]["change"] == 0


@pytest.fixture
def table(tmp_path):
    (tmp_path / "review.csv").write_text("keep;term;other;kind;note\nauto;cat;rat;synonym;ask Ann\n")
    return tmp_path / "review.csv"


def test_a_decision_needs_the_pages_own_origin_and_json(models, table, monkeypatch):
    monkeypatch.setattr(reviewing, "LARGE_BYTES", 0)  # the browser's test has a small table
    client = create_app({"small": open_model(models[0])}, review=table).test_client()
    decision, own = {"term": "rat", "other": "cat", "keep": False}, {"Origin": "http://localhost"}
    before = table.read_bytes()
    for headers in ({}, {"Origin": "null"}, {"Origin": "http://localhost:81"}):
        assert client.post("/api/decisions", json=[decision], headers=headers).status_code == 403
    assert client.post("/api/decisions", data=json.dumps([decision]), headers=own).status_code == 403
    assert client.post("/api/decisions", json=[decision | {"keep": "no"}], headers=own).status_code == 400
    assert table.read_bytes() == before

    assert client.post("/api/decisions", json=[decision], headers=own).status_code == 200
    assert [(row.keep, row.cells["note"]) for row in read_review(table)] == [("no", "ask Ann")]
    table.write_text(table.read_text("utf-8").replace("no,cat", "yes,cat"), "utf-8")
    assert [pair["keep"] for pair in client.get("/api/synonyms").json["pairs"]] == ["yes"]


def test_another_file_is_never_taken_for_a_review_table(models):
    for path, message in [(models[1], "is not a review table|is input too"), (models[0] / "manifest.json", "model")]:
        with pytest.raises(DtError, match=message):
            create_app({"small": open_model(models[0])}, review=path)
