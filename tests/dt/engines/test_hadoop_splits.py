"""Large files on Hadoop are read by many tasks, and give the sentences of a local read."""

import re
from collections import Counter, defaultdict

import pytest

from dt.engines.corpus import open_corpus
from dt.engines.settings import RunSettings
from parsers_adapters.base.errors import DtError
from parsers_adapters.corpus.pieces import read
from parsers_adapters.corpus.settings import ReadSettings
from tests.corpora import PLAIN, paragraphs, save, sentences, tokens

SPLIT_BYTES = 1000
CONLLU = tokens("{id}\t{form}\t{lemma}\t{tag}\t_\t_\t{head}\t{label}\t_\t_")
SPLIT = {
    "a.conllu": "\ufeff" + CONLLU.replace("\n", "\r\n").rstrip(),
    "b.txt": (paragraphs() + "\n") * 3,
    "c.tsv": "word\ttag\n" + tokens("{form}\t{tag}") * 2,
    # A line ends just before the first cut and right at the second, and the third cut lies in the last line.
    "d.txt": ("é" * 49 + "a\n") * 10 + "b" + ("c" * 99 + "\n") * 19 + "d " * 80,
}
UNSPLIT = {"e.txt": PLAIN.replace("\n", "\r") * 5, "f.txt": PLAIN + "long " * 600 + "\n" + PLAIN}


@pytest.fixture
def read_on_hadoop(spark, tmp_path, monkeypatch):
    """Gives each task's pieces of the files in `tmp_path`."""
    monkeypatch.setattr("dt.engines.hadoop.SMALL_BYTES", SPLIT_BYTES)
    monkeypatch.setattr("dt.engines.hadoop.LARGEST_SPLIT", 1)
    table = tmp_path.name.replace("_", "").lower()
    spark._jsc.hadoopConfiguration().set(f"fs.viewfs.mounttable.{table}.link./data", tmp_path.as_uri())

    def tasks():
        with open_corpus(f"viewfs://{table}/data", ReadSettings(), RunSettings(), lambda _: 0, spark=spark) as corpus:
            return corpus.held.held.glom().collect()

    return tasks


def test_splits_give_the_local_sentences_and_name_a_bad_line(read_on_hadoop, tmp_path):
    for name, text in (SPLIT | UNSPLIT).items():
        save(tmp_path, text, name)
    bad = save(tmp_path, (PLAIN * 3).encode() + b"caf\xe9\n", "z.txt")
    pieces, tasks = defaultdict(list), Counter()
    for task in filter(None, read_on_hadoop()):
        name = task[0].input.location.base
        pieces[name] += task
        tasks[name] += 1

    for name in SPLIT | UNSPLIT:
        ordered = sorted(pieces[name], key=lambda piece: piece.start)
        batches = [batch for piece in ordered for batch in read(piece, ReadSettings(), Counter())]
        assert [words for batch in batches for words in batch.to_lists()] == sentences(tmp_path / name)
        assert (tasks[name] > 1) == (name in SPLIT)

    with pytest.raises(DtError, match="not valid UTF-8") as refusal:
        list(read(pieces["z.txt"][-1], ReadSettings(), Counter()))
    line, skipped = map(int, re.search(r"line (\d+) after its first (\d+) bytes", str(refusal.value)).groups())
    assert bad.read_bytes()[skipped:].split(b"\n")[line - 1] == b"caf\xe9"
