"""Files as people save them, through every reader."""

import json
import random
from collections import Counter
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from parsers_adapters.base.errors import DtError
from parsers_adapters.corpus import blocks, pieces
from parsers_adapters.corpus.inputs import find_inputs
from parsers_adapters.corpus.sentences import Pairs
from parsers_adapters.corpus.settings import ReadSettings
from tests import naive
from tests.corpora import save

WORDS = [["NA", "null", "_", "#", '"', "Straße"], ["#", "is", "a", "sign"], ["1", "é", "'", "x"]] * 3


def conll(row):
    return "\n".join("".join(row(i + 1, word) + "\n" for i, word in enumerate(words)) for words in WORDS)


FILES = {
    "text": "".join(" ".join(words) + "\n" for words in WORDS),
    "leipzig": "".join(f"{i}\t{' '.join(words)}\n" for i, words in enumerate(WORDS)),
    "jsonl": "".join(json.dumps({"id": "x", "text": " ".join(words)}, ensure_ascii=False) + "\n" for words in WORDS),
    "conllu": "# newdoc\n" + conll(lambda i, word: f"{i}\t{word}\t{word}\tX\t_\t_\t{i - 1}\tdep\t_\t_"),
    "conll2009": conll(lambda i, word: f"{i}\t{word}\t_\t{word}\t_\tX\t_\t_\t-1\t{i - 1}\t_\tdep\t_\t_"),
    "pairs": "".join(f"{word}\t({word},@)\t{len(words)}\n" for words in WORDS for word in words),
}
CHAINS = [[(word, "X", words[i - 1] if i else None) for i, word in enumerate(words)] for words in WORDS]
EXPECTED = dict.fromkeys(FILES, WORDS) | {"conllu": CHAINS, "conll2009": CHAINS}
EXPECTED["pairs"] = [(word, f"({word},@)", len(words)) for words in WORDS for word in words]


def read(path, dropped=None, **options):
    settings, found = ReadSettings(**options), []
    for piece in (piece for input in find_inputs([path], settings) for piece in pieces.cut(input)):
        for batch in pieces.read(piece, settings, Counter() if dropped is None else dropped):
            if isinstance(batch, Pairs):
                found += zip(batch.terms.to_list(), batch.features.to_list(), batch.counts.tolist(), strict=True)
            elif batch.arcs is None:
                found += batch.to_lists()
            else:
                forms, heads = batch.forms.to_list(), dict(zip(batch.arcs.dependents, batch.arcs.heads, strict=True))
                tags = batch.tags.to_list() if batch.tags else [None] * len(forms)
                tokens = [(form, tags[i], forms[heads[i]] if i in heads else None) for i, form in enumerate(forms)]
                found += [tokens[start:end] for start, end in zip(batch.offsets, batch.offsets[1:], strict=False)]
    return found


VARIANTS = {
    "clean": lambda text: text,
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no final newline": str.rstrip,
    "blank rows": lambda text: "\n \n" + text.replace("\n", "\n\t\n\n"),
    "trailing spaces": lambda text: text.replace("\n", " \n"),
    "decomposed": lambda text: text.replace("é\t", "e\u0301\t").replace("é ", "e\u0301 "),
}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("format", FILES)
def test_every_way_of_saving_and_cutting_reads_the_same(format, variant, tmp_path, monkeypatch):
    text = VARIANTS[variant](FILES[format])
    for size, name in ((1 << 20, "a"), (7, "b"), (61, "c"), (50, "d.gz")):
        monkeypatch.setattr(pieces, "PIECE_BYTES", size)
        assert read(save(tmp_path, text, name)) == EXPECTED[format]


@pytest.mark.parametrize("format", FILES)
def test_other_encodings_need_naming(format, tmp_path):
    for encoding in ("utf-16", "cp1252"):
        path = save(tmp_path, FILES[format].encode(encoding))
        assert read(path, encoding=encoding) == EXPECTED[format]
        with pytest.raises(DtError, match=r"corpus, line \d.*--encoding"):
            read(path)


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".zst"])
def test_archives_whole_joined_and_truncated(suffix, tmp_path):
    path = save(tmp_path, FILES["text"], f"c.txt{suffix}")
    packed = path.read_bytes()
    path.write_bytes(packed * 2)
    assert read(path) == WORDS * 2
    (tmp_path / "blob").write_bytes(packed)
    (tmp_path / f"link{suffix}").symlink_to("blob")
    assert read(tmp_path / f"link{suffix}") == WORDS
    path.write_bytes(packed[:-9])
    with pytest.raises(DtError, match=r"c\.txt.* is damaged.*Truncated"):
        read(path)


def test_folders_and_globs_leave_out_what_is_no_corpus(tmp_path):
    for name in (
        "in/a.txt",
        "in/deep/b.txt",
        "in/README.md",
        "in/.DS_Store",
        "in/.git/x.txt",
        "in/_SUCCESS",
        "in/a.txt~",
    ):
        save(tmp_path, name.replace("/", " "), name)
    assert (
        read(tmp_path / "in")
        == read(tmp_path / "in/*")
        == read(tmp_path / "**/?.txt")
        == [["in", "a.txt"], ["in", "deep", "b.txt"]]
    )
    assert read((tmp_path / "in/README.md").as_uri()) == [["in", "README.md"]]
    with pytest.raises(DtError, match="no such file"):
        read(tmp_path / "in/*.conll")


def test_headers_are_not_data(tmp_path):
    assert read(save(tmp_path, "Term\tFeature\tCount\n" + FILES["pairs"])) == EXPECTED["pairs"]
    assert read(save(tmp_path, "id\tsentence\n" + FILES["leipzig"])) == WORDS


def test_a_leipzig_file_that_a_spreadsheet_saved(tmp_path):
    saved = '1\t"He said ""no"" twice"\n2\t"Not again"\n3\t"""Yes"" it is"\r\n4\tan empty "" pair\n'
    assert list(map(" ".join, read(save(tmp_path, saved)))) == [
        'He said " no " twice',
        '" Not again "',
        '" Yes " it is',
        'an empty " " pair',
    ]


def test_some_lines_of_text_may_begin_with_a_number_and_a_tab(tmp_path):
    assert read(save(tmp_path, "1\tFirst point\n" + FILES["text"])) == [["1", "First", "point"], *WORDS]


def test_conll_aligned_with_spaces(tmp_path):
    assert read(save(tmp_path, FILES["conllu"].replace("\t", "   "))) == CHAINS


def test_conllu_has_words_with_spaces_and_rows_that_are_no_words(tmp_path):
    text = "# text = x\n1-2\tzum\t_\t_\t_\t_\t_\t_\t_\t_\n"
    text += "1\tzu\t_\tA\t_\t_\t3\tcase\t_\t_\n2\tdem\t_\tD\t_\t_\t3\tdet\t_\t_\n"
    text += "2.1\tleer\t_\t_\t_\t_\t_\t_\t3:x\t_\n3\t10 000\t_\tN\t_\t_\t0\troot\t_\t_\n"
    assert read(save(tmp_path, text)) == [[("zu", "A", "10 000"), ("dem", "D", "10 000"), ("10 000", "N", None)]]


def test_conll2009_has_gold_and_predicted_columns(tmp_path):
    path = save(tmp_path, "1\ta\t_\t_\tG\tP\t_\t_\t0\t2\tr\tx\t_\t_\n2\tb\t_\t_\tG\tP\t_\t_\t1\t0\tx\tr\t_\t_\n")
    assert read(path) == [[("a", "G", None), ("b", "G", "a")]]
    assert read(path, predicted=True) == [[("a", "P", "b"), ("b", "P", None)]]


def test_a_text_column_of_parquet(tmp_path):
    pq.write_table(pa.table({"n": range(9), "body": list(map(" ".join, WORDS))}), tmp_path / "t", row_group_size=2)
    assert read(tmp_path / "t") == WORDS
    with pytest.raises(DtError, match="n, body"):
        read(tmp_path / "t", column="text")


def test_other_peoples_files(shared):
    for path in shared.glob("data/formats/conllu-valid/*"):
        rows = naive.read_conllu(path)[0] if path.stat().st_size else []
        expected = [
            [(row[1], row[3], sentence[int(row[6]) - 1][1] if row[6] != "0" else None) for row in sentence]
            for sentence in rows
        ]
        assert read(path) == expected
    for path in [*shared.glob("data/formats/conllx/*"), *shared.glob("data/formats/conll2009/*")]:
        rows = [line.split() for line in path.read_text("utf-8").splitlines() if line[:1].isdigit()]
        head = 6 if path.parent.name == "conllx" else 9
        tokens = [token for sentence in read(path) for token in sentence]
        assert [form for form, _, _ in tokens] == [row[1] for row in rows]
        if "fi-orig" not in path.name:  # its columns hold spaces
            assert [governor is None for _, _, governor in tokens] == [row[head] == "0" for row in rows]


@pytest.mark.parametrize(
    ("format", "bad", "cause"),
    [
        ("conllu", "1\ta\t_\t_\t_\t_\t2\tx\t_\t_", "outside the sentence"),
        ("conllu", "1\ta\t_\t_\t_\t_\t2\tx\t_\t_\n2\tb\t_\t_\t_\t_\t1\tx\t_\t_", "cycle"),
        ("conllu", "1\ta\t_\t_\t_\t_\tone\tx\t_\t_", "not a number"),
        ("conllu", "1\ta\t_", "columns"),
        ("leipzig", "no id here", "a number, a tab"),
        ("jsonl", '{"text": "cut', "not valid JSON"),
        ("jsonl", '{"id": "7", "n": 1}', "--column"),
        ("pairs", "a\t(b,@)\t1.000", "whole number"),
        ("pairs", "a\t(b,@)\t-1", "whole number"),
        ("pairs", "a\t(b,@)\t", "whole number"),
        ("pairs", "lonely", "separated by tabs"),
        ("text", "caf\udce9", "UTF-8"),
    ],
)
@pytest.mark.parametrize("name", ["c", "c.gz"])
def test_a_bad_record_is_named_or_skipped_and_counted(format, bad, cause, name, tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 40)
    good = FILES[format] * 2
    path = save(tmp_path, f"{good}\n{bad}\n\n{good}".replace("\n", "\r\n").encode(errors="surrogateescape"), name)
    with pytest.raises(DtError, match=f"{name}, line {good.count(chr(10)) + 2}: .*{cause}"):
        read(path)
    dropped = Counter()
    assert read(path, dropped, skip_bad=True) == EXPECTED[format] * 4
    assert dropped.total() == 1


@pytest.mark.parametrize(
    "text",
    [
        "Good morning\tGuten Morgen\nThank you\tVielen Dank\n",
        "1\tword\t17\n2\tother\t9\n",
        "cat,(the @),3\ndog,(the @),2\n".replace(" ", "_"),
        '"cat"\t"(the,@)"\n"dog"\t"(the,@)"\n',
        "1;A sentence here\n2;And another\n",
    ],
)
def test_an_unknown_layout_is_not_guessed(text, tmp_path):
    with pytest.raises(DtError, match=r"--format|--column"):
        read(save(tmp_path, text))
    assert read(tmp_path / "corpus", format="text")


def test_a_corpus_on_one_line_up_to_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 1000)
    paths = [save(tmp_path, "a b c " * 20_000 + "\nend", name) for name in ("c", "c.gz")]
    assert read(paths[0]) == read(paths[1]) == [["a", "b", "c"] * 20_000, ["end"]]
    monkeypatch.setattr(blocks, "MAX_RECORD_BYTES", 50_000)
    for path in paths:
        with pytest.raises(DtError, match="longer than"):
            read(path)


@pytest.mark.parametrize("format", FILES)
def test_fuzzed_files_are_read_the_same_however_they_are_cut_or_are_refused(format, tmp_path, monkeypatch):
    rng, accepted = random.Random(format), 0
    for _ in range(80):
        data = bytearray(FILES[format].encode())
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data))
            data[at : at + rng.randint(0, 3)] = rng.choice(
                [b"", b"\t", b"\n", b"\r", b" ", b"_", b"9", b"-", b"\xff", b'"', b"#"]
            )
        path = save(tmp_path, bytes(data))
        outcomes = []
        for size in (1 << 20, 200):
            monkeypatch.setattr(pieces, "PIECE_BYTES", size)
            try:
                outcomes.append(read(path, format=format))
            except DtError:
                outcomes.append(None)
                with suppress(DtError):
                    read(path, format=format, skip_bad=True)
        with suppress(DtError):
            find_inputs([path], ReadSettings())  # telling the format never crashes
        assert outcomes[0] == outcomes[1], data
        accepted += outcomes[0] is not None
    assert accepted
