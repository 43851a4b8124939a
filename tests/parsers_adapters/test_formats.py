"""Each kind of file gives the sentences of the plain one, with what else it holds, or is refused by name."""

import csv
import io
import random
from collections import Counter
from contextlib import suppress
from xml.sax.saxutils import escape

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsers_adapters.base.errors import DtError
from parsers_adapters.corpus import pieces
from parsers_adapters.corpus.inputs import find_inputs
from parsers_adapters.corpus.settings import ReadSettings
from parsers_adapters.readers.wrapped import is_wrapped
from tests.corpora import (
    HEADS,
    LABELS,
    LEMMAS,
    LINES,
    PLAIN,
    SENTENCES,
    TAGS,
    arrow,
    batches,
    jsonl,
    lines,
    paragraphs,
    save,
    sentences,
    tokens,
    zipped,
)

CONLLU = "{id}\t{form}\t{lemma}\t{tag}\t_\t_\t{head}\t{label}\t_\t_"
PAGE = (
    "<!DOCTYPE html>\n<html><head><title>Toys</title><style>p {{x: y}}</style></head>\n<body><nav>Home</nav>\n{}</body>"
)
TEI = '<?xml version="1.0"?>\n<TEI xmlns="urn:t"><teiHeader><title>Toys</title></teiHeader>\n<text>{}</text></TEI>\n'

# By name: the format, what it holds besides the words, and the text.
KINDS = {
    "brown": ("tagged", "tag", tokens("{form}/{small}", " ", "\t")),
    "penn.pos": ("tagged", "tag", "=======\n\n" + tokens("[ {form}/{tag} ]", "\n")),
    "underscores": ("tagged", "tag", tokens("{form}_{tag}", " ", after="\n")),
    "tagged-token-a-line": ("tagged", "tag", tokens("{form}_{tag}", after="\n")),
    "tagged-in-markup": ("tagged", "tag", tokens("{form}/{tag}", " ", "<s id=1>\n", "\n</s>\n")),
    "factored": ("tagged", "tag lemma", tokens("{form}|{lemma}|{tag}", " ", after="\n")),
    "bare-tokens": ("vertical", "", tokens("{form}")),
    "token-per-line.txt": ("vertical", "tag", tokens("{form}\t{tag}")),
    "treetagger": ("vertical", "tag lemma", tokens("{form}\t{tag}\t{lemma}", after="\n")),
    "conll2003": ("vertical", "tag", "-DOCSTART- -X- -X- O\n\n" + tokens("{form} {tag} I-NP O")),
    "entities.conll": ("vertical", "", tokens("{form} O")),
    "numbered": ("vertical", "tag", tokens("{id}\t{form}\t{tag}")),
    "headed.tsv": ("vertical", "tag lemma", "pos\tword\tlemma\n" + tokens("{tag}\t{form}\t{lemma}")),
    "malt.dp": ("vertical", "tag head", tokens("{form}\t{tag}\t{head}")),
    "corpus.vrt": (
        "vertical",
        "tag lemma",
        '<text id="a">\n' + tokens("{form}\t{tag}\t{lemma}", "\n", "<s>\n", "\n</s>\n"),
    ),
    "sketch.vert": ("vertical", "tag lemma", tokens("{form}\t{tag}\t{lemma}-x", "\n<g/>\n", "<s>\n", "\n</s>\n")),
    "wacky.xml": (
        "vertical",
        "tag lemma head label",
        tokens("{form}\t{lemma}\t{tag}\t{id}\t{head}\t{label}", "\n", "<s>\n", "\n</s>\n"),
    ),
    "depcc.csv": (
        "depcc",
        "tag lemma head label",
        tokens("{id0}\t{form}\t{lemma}\t{tag}\t{tag}\t\t{head0}\t{label}\t_\tO", before="# parser = Toy\n"),
    ),
    "short.conllup": (
        "conllup",
        "tag head label",
        "# global.columns = ID FORM UPOS HEAD DEPREL\n" + tokens("{id}\t{form}\t{tag}\t{head}\t{label}"),
    ),
    "spacy.conllu": (
        "conllu",
        "tag lemma head label",
        tokens(CONLLU, after="\n7\t \t \tSPACE\t_\t_\t6\tdep\t_\t_\n\n"),
    ),
    "reviews.csv": ("csv", "", "id,label,text\n" + lines('{n},good,"{text}"')),
    "semicolons.txt": ("csv", "", "Export of May;;\nText;id;note\n" + lines('{text};{n};"two\nlines; ""so"""')),
    "labels.tsv": ("csv", "", "label\tsentence\n" + lines("1\t{text}")),
    "stray-quotes.tsv": ("csv", "", "note\ttext\n" + lines('"5 inches\t{text}')),
    "other-name.csv": ("csv", "", "id,Review Body,stars\n" + lines("{n},{text},5")),
    "no-header": ("csv", "", lines("spam\t{text}")),
    "one-column.csv": ("csv", "", "text\n" + lines('"{text}"')),
    "tokens.jsonl": ("jsonl", "", jsonl({"id": "x", "tokens": words, "tags": TAGS} for words in SENTENCES)),
    "wiki_00": (
        "wikiextractor",
        "",
        lines('<doc id="{n}" url="u" title="A & B">\n\n&lt;a href="x"&gt;{text}&lt;/a&gt;\n</doc>'),
    ),
    "page": (
        "html",
        "",
        PAGE.format(lines("<p class=a>{text}<script>x<y</script><!-- no -->").replace("The ", "<b>T</b>he\n")),
    ),
    "tei.xml": (
        "xml",
        "",
        TEI.format(lines("<p>{text}</p>").replace(" the ", "<lb/><choice><corr>the</corr><sic>teh</sic></choice>\n")),
    ),
    "words.xml": ("xml", "", TEI.format(tokens('<w pos="{tag}">{form}</w>', "", "<s>", "</s>\n"))),
    "records.xml": ("xml", "", f"<all>{lines('<r><id>{n}</id><text><![CDATA[{text}]]></text></r>')}</all>"),
    "unknown.xml": (
        "xml",
        "",
        lines("<x><y>{text}</y></x>").replace("The ", "<z>The</z> ").replace("the ", "<z>the</z> "),
    ),
    "inline-tags.txt": ("xml", "", PLAIN.replace("the ", '<a href="x">the</a> ')),
    "news.sgm": ("sgml", "", lines("<DOC id=n{n}>\n<DATE>A & B</DATE>\n<TEXT>\n<P>\n{text}\n</TEXT>\n</DOC>")),
}


def annotations(path, **options):
    found = {}
    for batch in batches(path, **options):
        for name, column in {"tag": batch.tags, "lemma": batch.lemmas}.items():
            if column is not None:
                found.setdefault(name, []).extend(column.to_list())
        if batch.arcs is not None:
            heads, labels = [0] * len(batch.forms), ["root"] * len(batch.forms)
            for head, dependent, label in zip(
                batch.arcs.heads, batch.arcs.dependents, batch.arcs.labels.to_list(), strict=True
            ):
                heads[dependent], labels[dependent] = head % 6 + 1, label
            found.setdefault("head", []).extend(heads)
            if "_" not in labels:
                found.setdefault("label", []).extend(labels)
    return found


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_reads_as_plain_however_it_is_saved_and_cut(name, tmp_path, monkeypatch):
    format, holds, text = KINDS[name]
    expected = {"tag": TAGS * 16, "head": HEADS * 16, "label": LABELS * 16}
    expected["lemma"] = [LEMMAS.get(form, form) for words in SENTENCES for form in words]
    if name == "brown":
        expected["tag"] = [tag.lower() for tag in expected["tag"]]
    for size, saved, suffix in (
        (1 << 20, text, ""),
        (200, "\ufeff\n" + text.replace("\n", "\r\n").rstrip() if "?xml" not in text else text, ""),
        (300, text, ".xz"),
    ):
        monkeypatch.setattr(pieces, "PIECE_BYTES", size)
        path = save(tmp_path, saved, name + suffix)
        assert find_inputs([path], ReadSettings())[0].format == format
        assert sentences(path) == SENTENCES
        assert annotations(path) == {key: expected[key] for key in holds.split()}


@pytest.mark.parametrize("name", KINDS)
def test_small_files_of_each_kind_keep_their_names_when_read_together(name, tmp_path):
    paths = [save(tmp_path, KINDS[name][2].rstrip(), f"{number}/{name}") for number in range(3)]
    [batch] = batches(tmp_path)
    assert batch.to_lists() == SENTENCES * 3
    assert batch.inputs.to_list() == [str(path) for path in paths for _ in range(96)]


@pytest.mark.parametrize("name", [*KINDS, "book"])
def test_fuzzed_files_are_read_the_same_however_they_are_cut_or_are_refused(name, tmp_path, monkeypatch):
    rng, text = random.Random(name), KINDS[name][2] if name in KINDS else paragraphs()
    marks = [b"", b"\t", b"\n", b"\n\n", b"\r", b" ", b"/", b"9", b"<", b">", b"&", b"\xff", b"\0", b'"', b",", b"#"]
    for _ in range(12):
        data = bytearray(text.encode())
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data))
            data[at : at + rng.randint(0, 3)] = rng.choice(marks)
        path, outcomes = save(tmp_path, bytes(data), name), []
        for size in (1 << 20, 1000):
            monkeypatch.setattr(pieces, "PIECE_BYTES", size)
            try:
                outcomes.append(sentences(path))
            except DtError:
                outcomes.append(None)
        assert outcomes[0] == outcomes[1], data
        if outcomes[0] is None:
            with suppress(DtError):
                sentences(path, skip_bad=True)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(st.text('ab ,;"\n\t<&é', max_size=12), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_any_cells_come_back_from_csv_and_xml(tmp_path_factory, cells, separator):
    folder = tmp_path_factory.mktemp("cells")
    with open(folder / "t.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("id", "text"), *enumerate(cells)])
    expected = [line.split() for cell in cells for line in cell.split("\n") if line.strip()]
    assert sentences(folder / "t.csv", tokenizer="whitespace") == expected
    xml = save(folder, TEI.format("".join(f"<p>{escape(cell)}</p>" for cell in cells)), "t.xml")
    assert sentences(xml, tokenizer="whitespace") == [cell.split() for cell in cells if cell.strip()]


JOINED = [[word for words in SENTENCES[i : i + 8] for word in words] for i in (0, 8)]


@pytest.mark.parametrize("name", ["book", "book.gz"])
@pytest.mark.parametrize("size", [1 << 20, 64])
@pytest.mark.parametrize(
    "text",
    [paragraphs(), paragraphs(72).replace("\n", "\r\n"), paragraphs(60, "\n", initial_indent="    ")],
    ids=["blank lines", "crlf", "indented"],
)
def test_hard_wrapped_prose_is_joined_by_paragraph(text, size, name, tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", size)
    assert sentences(save(tmp_path, text, name)) == JOINED
    assert len(sentences(tmp_path / name, format="text")) == len([line for line in text.splitlines() if line])


def test_a_heading_stays_apart_and_a_hyphen_joins(tmp_path):
    text = "HARVEST NEWS\n  The growers of the valley said that a well-\n"
    text += "  known pest had come back to the orchards after\n"
    found = sentences(save(tmp_path, text + "  ten years.\n      They blamed the mild winter.\n"))
    assert [len(words) for words in found] == [2, 20, 6]
    assert "well-known" in found[1]


@pytest.mark.parametrize(
    "change", [str, str.lower, lambda line: line.rstrip(".?!"), lambda line: line.lower().rstrip(".?!")]
)
def test_a_sentence_a_line_is_never_joined(change, sample):
    real = sample.read_text(encoding="utf-8").splitlines()[:2000]
    even = [line for line in real if 55 < len(line) < 75]
    for own in (real, even, [f"{line[:-1]} near the old mill." for line in LINES]):
        own = [change(line) for line in own if line.endswith(".")]
        for size in (5, 30, len(own)):
            assert not any(is_wrapped("\n".join(own[i : i + size])) for i in range(0, len(own), size))
        assert not is_wrapped("\n\n".join("\n".join(own[i : i + 4]) for i in range(0, len(own), 4)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (tokens("({tag} {form})", "\n    ", "( (S\n", "))\n"), "bracketed trees"),
        (tokens("({tag} {form})", " ", "(ROOT (S ", "))\n"), "bracketed trees"),
        ("WARC/1.0\r\nWARC-Type: conversion\r\n\r\n" + PLAIN, "web archive"),
        (lines("{n}\n00:00:01,000 --> 00:00:02,500\n{text}\n"), "subtitles"),
        ("WEBVTT\n\n" + lines("00:01.000 --> 00:02.500\n{text}\n"), "subtitles"),
        (b"%PDF-1.7\n" + PLAIN.encode(), "PDF"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": PLAIN}), "Word"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(99), "Word"),
        ("{\\rtf1\\ansi " + PLAIN, "RTF"),
        ('<mediawiki xml:lang="en">\n<page></page>', "WikiExtractor"),
        ('[{"text": "a b"}, {"text": "c d"}]', "JSON Lines"),
        (lines("word{n} 12"), "table or list"),
        ("16 3\n" + lines("word{n} 0.5 -1.25 0.75"), "table or list"),
        (random.Random(0).randbytes(3000), "binary data"),
        (PLAIN.encode("utf-16"), "--encoding utf-16"),
        (PLAIN.encode() + b"caf\xe9\n", "line 17: not valid UTF-8.*--encoding cp1252"),
        (b"The\0 end\n" + PLAIN.encode(), r"line 1: .*stray NUL byte\. To skip"),
        ("title,body\n" + lines("{text},{text}"), "title, body as --column"),
        (tokens("{tag}\t{form}\t{lemma}"), "--columns"),
        (tokens('"{form}"\t"{tag}"'), "quotation marks"),
        (tokens("{form}|{tag}", " ", "7\t", "\n"), "column is tagged"),
        ("id,text\n" + tokens("{form}/{tag}", " ", "7,", "\n"), "column is tagged"),
        (tokens("{form}\t{tag}\t{head0}"), "--columns"),
        ("id,text\n1,fine words\n2,a comma, unquoted\n3,more words\n4,and more\n", "line 3: expected 2 columns"),
        ('id,text\n1,fine words\n2,more words\n3,"never closed\n4,more\n', "line 4: .*quotation mark"),
        (TEI.format("<p>a <b>c</p>"), "not well-formed XML.*line 3"),
        (TEI.format("<p>cut off")[:-14], "not well-formed XML"),
    ],
    ids=range(27),
)
def test_what_is_not_read_is_named(content, message, tmp_path):
    with pytest.raises(DtError, match=f"^{tmp_path}/corpus.*{message}") as refusal:
        sentences(save(tmp_path, content))
    assert "--format text" not in str(refusal.value)


def test_options_settle_what_the_layout_does_not(tmp_path):
    path = save(tmp_path, tokens("{tag}\t{lemma}\t{form}"))
    assert sentences(path, columns="tag,_,form") == SENTENCES
    assert annotations(path, columns="tag,_,form") == {"tag": TAGS * 16}
    assert sentences(save(tmp_path, "title,body\n" + lines("a long title,{text}")), column="body") == SENTENCES
    assert sentences(save(tmp_path, lines("Guten Morgen, du\t{text}")), column="2") == SENTENCES
    assert sentences(save(tmp_path, lines("<r><by>me</by><said>{text}</said></r>")), column="said") == SENTENCES


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (PLAIN, {"column": "text"}, "--column is for"),
        (KINDS["reviews.csv"][2], {"column": "text", "format": "text"}, "--column is for"),
        (KINDS["reviews.csv"][2], {"column": "body"}, "no column 'body'"),
        (PLAIN, {"columns": "form,tag"}, "--columns is for"),
        (KINDS["malt.dp"][2], {"columns": "form,tag,head,label"}, "names 4 columns"),
        (KINDS["malt.dp"][2], {"columns": "form,tga"}, "unknown name 'tga'"),
        (tokens(CONLLU), {"predicted": True}, "--predicted is for"),
        (arrow(pa.table({"text": LINES})), {"encoding": "cp1252"}, "--encoding does not apply"),
    ],
    ids=range(8),
)
def test_an_option_that_cannot_apply_is_refused(text, options, message, tmp_path):
    with pytest.raises(DtError, match=message):
        sentences(save(tmp_path, text), **options)


def test_escapes_from_the_web_are_no_words(tmp_path):
    save(tmp_path, "Fish &amp; chips aren&#39;t bad.<br /><br />Go", "a")
    second = save(tmp_path, "Yes", "b")
    [batch] = batches(tmp_path)
    assert batch.to_lists() == [["Fish", "&", "chips", "aren't", "bad", "."], ["Go"], ["Yes"]]
    assert batch.inputs.to_list().index(str(second)) == 7
    assert "&amp;" in sentences(tmp_path, tokenizer="whitespace")[0]


def test_counts_with_spaces_are_pairs(tmp_path):
    [pairs] = batches(save(tmp_path, "otter swim 40\notter hunt 12\nstoat hunt 30\n", "counts.sm"))
    assert (pairs.terms.to_list(), pairs.counts.tolist()) == (["otter", "otter", "stoat"], [40, 12, 30])


def test_pairs_with_tags_for_features_stay_pairs(tmp_path):
    [pairs] = batches(save(tmp_path, "bank\tNN\t40\nbank\tVB\t2\nrun\tVB\t9\nred\tJJ\t5\n"))
    assert pairs.counts.sum() == 56


def test_bisks_mark_for_no_tag(tmp_path):
    words = [
        {"word": form, "pos": tag, "cpos": "#NONE#", "upos": "#NONE#"}
        for form, tag in zip(SENTENCES[0], TAGS, strict=True)
    ]
    [batch] = batches(save(tmp_path, jsonl([{"words": words, "synPars": []}])))
    assert batch.tags.to_list() == TAGS


def test_what_hangs_on_a_space_hangs_on_its_head(tmp_path):
    rows = [("run", 0), ("\u00a0", 1), ("fast", 2)]
    text = "".join(f"{i}\t{form}\t_\t_\t_\t_\t{head}\tdep\t_\t_\n" for i, (form, head) in enumerate(rows, 1))
    [batch] = batches(save(tmp_path, text), dropped := Counter())
    assert (batch.to_lists(), batch.arcs.heads.tolist(), batch.arcs.dependents.tolist()) == (
        [["run", "fast"]],
        [0],
        [1],
    )
    assert dropped == {"tokens that are only white space": 1}


def test_markup_declares_its_encoding_and_names_its_characters(tmp_path):
    xml = (
        '<?xml version="1.0" encoding="ISO-8859-1"?><p>café cr&egrave;me &amp; t<lb break="no"/>hé<note>so</note>.</p>'
    )
    assert sentences(save(tmp_path, xml.encode("latin-1"))) == [["so"], ["café", "crème", "&", "thé", "."]]


def test_xml_reads_no_other_file(tmp_path):
    secret = save(tmp_path, "secret", "secret.txt")
    path = save(tmp_path, f'<?xml version="1.0"?><!DOCTYPE p [<!ENTITY x SYSTEM "{secret.as_uri()}">]><p>a &x; b</p>')
    with pytest.raises(DtError, match="Entity 'x'"):
        sentences(path)


@pytest.mark.parametrize(
    "name", ["plain", "brown", "corpus.vrt", "spacy.conllu", "reviews.csv", "tei.xml", "tokens.jsonl"]
)
def test_too_long_a_token_is_refused_or_skipped(name, tmp_path):
    text = PLAIN if name == "plain" else KINDS[name][2]
    last = text.rindex("vole")
    path = save(tmp_path, text[:last] + "v" * 10_001 + text[last + 4 :], name)
    with pytest.raises(DtError, match=r"'v{20}'\.\.\. is longer than the limit of 10,000 bytes"):
        sentences(path)
    assert sentences(path, dropped := Counter(), skip_bad=True) == SENTENCES[:-1]
    assert dropped.get("records with a token longer than the limit of 10,000 bytes") == 1


def test_too_long_a_feature_or_listed_token(tmp_path):
    for content in ("a\t(b,@)\t1\nc\t(" + "d" * 10_001 + ",@)\t1\n", arrow(pa.table({"tokens": [["d" * 10_001]]}))):
        with pytest.raises(DtError, match="longer than the limit"):
            list(batches(save(tmp_path, content)))


def test_unsegmented_lines_are_left_out_one_by_one(tmp_path, monkeypatch):
    quoting = "The name of the state, 中华人民共和国, is written on its banknotes."
    text = PLAIN + "我们今天下午去图书馆看书。\n" * 5 + f"我们 今天 下午 去 图书馆\n{quoting}\n"
    for size, name in ((1 << 20, "a"), (60, "b"), (200, "c.gz")):
        monkeypatch.setattr(pieces, "PIECE_BYTES", size)
        assert len(sentences(save(tmp_path, text, name), dropped := Counter())) == 18
        assert dropped == {"lines without spaces between words": 5}


HTML_CELLS = {
    '<P class="a>b">A <b>f</b>ine<BR>caf&eacute; isn&#x27;t</P><img alt=x src=y/>far': "A fine|café isn't|far",
    "<style>\np {x: y}\n</style><!-- no\n--><a download href='x'>Go</a> on": "Go on",
    "a<b and c>d List<String> <unk> <3": "a < b and c > d List < String > < unk > < 3",
    "&amp;eacute; &notit; <!-- open": "& eacute ; & notit ; < ! - - open",
    "next -->": "next - - >",
}


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t.arrow"])
def test_html_in_cells_is_left_out_unless_they_are_tokenized(name, tmp_path):
    csv.writer(table := io.StringIO()).writerows([("id", "text"), *enumerate(HTML_CELLS)])
    contents = {
        "t.csv": table.getvalue(),
        "t.jsonl": jsonl({"text": cell} for cell in HTML_CELLS),
        "t.arrow": arrow(pa.table({"text": list(HTML_CELLS)})),
    }
    path = save(tmp_path, contents[name], name)
    assert "|".join(map(" ".join, sentences(path))) == "|".join(HTML_CELLS.values())
    assert sentences(path, tokenizer="whitespace") == [line.split() for line in "\n".join(HTML_CELLS).split("\n")]


def test_an_escaped_byte_order_mark_in_json_is_no_word(tmp_path):
    assert sentences(save(tmp_path, jsonl([{"text": "\ufeffOne\r\ntwo"}]))) == [["One"], ["two"]]


def test_a_repeated_header_with_spaces_is_no_text(tmp_path):
    assert sentences(save(tmp_path, ("id ,text \n" + lines("{n},{text}")) * 2, "t.csv")) == SENTENCES * 2


def test_a_stray_tab_does_not_turn_tags_into_words(tmp_path):
    assert sentences(save(tmp_path, KINDS["underscores"][2].replace(" ", "\t", 1))) == SENTENCES


def test_one_blank_line_does_not_make_a_sentence_of_the_rest(tmp_path):
    text = "Toys\tNNS\ttoy\n\n" + KINDS["treetagger"][2]
    assert sentences(save(tmp_path, text)) == [["Toys"], *SENTENCES]


def test_a_vertical_header_is_no_token_wherever_it_stands(tmp_path):
    assert sentences(save(tmp_path, ('# Source: toys\n<doc id="a">\n' + KINDS["headed.tsv"][2]) * 2)) == SENTENCES * 2
