"""One small corpus, in every format and packing that people have. It has 16 sentences and 96 tokens."""

import io
import json
import lzma
import tarfile
import textwrap
import zipfile
from collections import Counter

import pyarrow as pa

from parsers_adapters.corpus import pieces
from parsers_adapters.corpus.inputs import find_inputs
from parsers_adapters.corpus.settings import ReadSettings

SCENES = [("baker cook", "baked sliced", "loaf pie"), ("otter stoat", "chased caught", "moth vole")]
SENTENCES = [
    ["The", subject, verb, "the", thing, "."]
    for subjects, verbs, things in SCENES
    for subject in subjects.split()
    for verb in verbs.split()
    for thing in things.split()
]
LINES = [" ".join(words[:-1]) + "." for words in SENTENCES]
PLAIN = "".join(line + "\n" for line in LINES)
TAGS = ["DT", "NN", "VBD", "DT", "NN", "."]
HEADS = [2, 3, 0, 5, 3, 3]
LABELS = ["det", "nsubj", "root", "det", "obj", "punct"]
LEMMAS = {"The": "the", "baked": "bake", "sliced": "slice", "chased": "chase", "caught": "catch"}


def tokens(row, between="\n", before="", after="\n\n"):
    """`row` is a template for a token."""
    text = ""
    for words in SENTENCES:
        rows = []
        for i, form in enumerate(words):
            fields = {"id": i + 1, "id0": i, "tag": TAGS[i], "head": HEADS[i], "label": LABELS[i]}
            fields |= {"small": TAGS[i].lower(), "head0": HEADS[i] - 1 if HEADS[i] else i}
            rows.append(row.format(form=form, lemma=LEMMAS.get(form, form), **fields))
        text += before + between.join(rows) + after
    return text


def lines(row):
    """`row` is a template for a sentence."""
    return "".join(row.format(n=number, text=line) + "\n" for number, line in enumerate(LINES, 1))


def paragraphs(width=40, between="\n\n", **options):
    return between.join(textwrap.fill(" ".join(LINES[i : i + 8]), width, **options) for i in (0, 8)) + "\n"


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def tarred(files, compression=""):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode=f"w:{compression}") as archive:
        for name, text in files.items():
            info, data = tarfile.TarInfo(name), text if isinstance(text, bytes) else text.encode()
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return content.getvalue()


def arrow(table, start=pa.ipc.new_stream):
    with start(content := io.BytesIO(), table.schema) as writer:
        writer.write_table(table, max_chunksize=5)
    return content.getvalue()


def save(folder, content, name="corpus"):
    """Text is compressed as the name says. Bytes are saved as they are."""
    path = folder / name
    path.parent.mkdir(exist_ok=True, parents=True)
    if isinstance(content, bytes):
        path.write_bytes(content)
    elif name.endswith(".xz"):
        path.write_bytes(lzma.compress(content.encode()))
    else:
        with pa.output_stream(path) as file:
            file.write(content.encode())
    return path


def batches(path, dropped=None, **options):
    settings = ReadSettings(**options)
    for piece in pieces.cut_all(find_inputs([path], settings)):
        yield from pieces.read(piece, settings, Counter() if dropped is None else dropped)


def sentences(path, dropped=None, **options):
    return [sentence for batch in batches(path, dropped, **options) for sentence in batch.to_lists()]
