"""Models on an S3 server on loopback, for a user who has rights to the model's prefix only."""

import json
import logging
import threading
from pathlib import PureWindowsPath
from urllib.parse import parse_qs

import pytest

import dt
from dt import DtError
from dt.construction.stages.overlap import Overlap
from parsers_adapters.base import storage
from parsers_adapters.base.storage import Location


class Store:
    """Moto, behind a policy."""

    def __init__(self, app):
        self.app, self.prefixes, self.requests = app, [""], []

    def __call__(self, environ, respond):
        key = environ["PATH_INFO"].removeprefix("/bucket").lstrip("/")
        query = parse_qs(environ["QUERY_STRING"], keep_blank_values=True)
        key = key or query.get("prefix", [""])[0]
        self.requests.append((environ["REQUEST_METHOD"], key))
        allowed = "delete" in query or any(key.startswith(prefix) for prefix in self.prefixes)
        if allowed and "HTTP_X_AMZ_COPY_SOURCE" not in environ:
            return self.app(environ, respond)
        respond("403 Forbidden", [("Content-Length", "0")])
        return []


@pytest.fixture(scope="module")
def server():
    moto = pytest.importorskip("moto.server")
    from werkzeug.serving import make_server

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    store = Store(moto.create_backend_app("s3"))
    running = make_server("127.0.0.1", 0, store, threaded=True)
    threading.Thread(target=running.serve_forever, daemon=True).start()
    query = f"?endpoint_override=127.0.0.1:{running.port}&scheme=http&region=us-east-1"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{running.port}/lost")  # never the default, which is remote
        Location.of(f"s3://key:secret@bucket{query}&allow_bucket_creation=true").system.create_dir("bucket")
        yield store, lambda path: f"s3://key:secret@bucket/{path}{query}"
    running.shutdown()


@pytest.fixture
def s3(server):
    server[0].prefixes = [""]
    return server


@pytest.fixture(scope="module")
def corpus(sample, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "c.txt"
    path.write_text("".join(sample.read_text("utf-8").splitlines(True)[:1000]), "utf-8")
    return path


def test_a_model_needs_rights_to_its_own_prefix_only(s3, corpus, tmp_path):
    store, uri = s3
    store.prefixes, store.requests = ["team/model/"], []
    dt.build(corpus, uri("team/model"), features="bigram", partitions=4)
    assert len(store.requests) < 250
    dt.merge(uri("team/model"), uri("team/model"), overwrite=True, neighbors=3, partitions=1)
    remote, local = dt.Thesaurus.open(uri("team/model")), dt.build(corpus, tmp_path / "m", features="bigram")
    assert remote.similar("file") == local.similar("file", 3)
    assert "secret" not in json.dumps(remote.manifest) + repr(remote)
    assert len(remote.folder.files()) == 5


def test_a_large_build_keeps_its_blocks_within_that_prefix(s3, corpus, tmp_path, monkeypatch):
    store, uri = s3
    store.prefixes, local = ["large/"], dt.build(corpus, tmp_path / "m", features="bigram")
    monkeypatch.setattr("dt.construction.layout.LARGE_ROWS", 0)
    remote = dt.build(corpus, uri("large"), features="bigram", partitions=1)
    assert remote.similar("file") == local.similar("file")
    assert len(remote.folder.files()) == 5


def test_a_full_build_from_and_to_the_store(s3, corpus, tmp_path):
    _, uri = s3
    Location.of(uri("in/c.txt")).write(corpus.read_bytes())
    remote = dt.build(uri("in/*.txt"), uri("full"), full=True, partitions=1)
    local = dt.build(corpus, tmp_path / "m", full=True)
    assert remote.similar("file") == local.similar("file")
    assert dt.examples(remote, "file")[0].text == dt.examples(local, "file")[0].text
    assert set(remote.folder.files()) == {"manifest.json", *remote.manifest["files"]}


def test_a_failed_build_resumes_or_is_cleared_away(s3, corpus, monkeypatch, caplog):
    _, uri = s3

    def fail(**options):
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(Overlap, "__call__", lambda *_: 1 / 0)
            dt.build(corpus, uri("failed"), partitions=1, **options)

    fail(min_frequency=9)
    fail()
    with pytest.raises(DtError, match="not a model"):
        dt.open_model(uri("failed"))
    with caplog.at_level("INFO", "dt"):
        model = dt.build(corpus, uri("failed"), partitions=1)
    assert "prune is already done" in caplog.text and len(model.folder.files()) == 5


def test_other_jobs_keep_the_endpoint(s3, corpus):
    _, uri = s3
    model = dt.build(corpus, uri("source"), features="bigram", partitions=1)
    dt.export_jobimtext(uri("source"), uri("tables"))
    assert dt.import_jobimtext(uri("tables"), uri("imported")).similar("file") == model.similar("file")
    space = dt.build_bow(corpus, uri("space"), dimensions=0, partitions=1)
    assert set(space.folder.files()) == {"manifest.json", *space.manifest["files"]}
    smoothed = dt.smooth([uri("source"), uri("space")], uri("smoothed"))
    assert dt.open_model(uri("smoothed")).similarity("file", "string") == smoothed.similarity("file", "string")
    dt.parse(corpus, uri("parsed"), parser="random")
    assert dt.build(uri("parsed"), uri("arcs"), partitions=1).manifest["sources"] == ["random"]


def test_windows_paths(monkeypatch):
    class Windows(PureWindowsPath):
        def expanduser(self):
            return self

        def resolve(self):
            return Windows(r"C:\Users\Ada") / self

    monkeypatch.setattr(storage, "Path", Windows)
    model = Location.of(r"corpora\news\model")
    assert (model.base, model.sibling(".model.draft").path) == ("model", "C:/Users/Ada/corpora/news/.model.draft")
    assert model.holds(Location.of(r"C:\Users\Ada\corpora\news\model\mine.txt.gz"))
    assert not model.holds(Location.of(r"D:\corpora\news\model"))
    assert Location.of(r"\\server\share\c.txt.gz").compression == "gzip"
