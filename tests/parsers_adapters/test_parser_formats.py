"""What Stanford's, Seginer's and Bisk's own programs write."""

import json
from collections import Counter

import pytest

from parsers_adapters.base.errors import DtError
from parsers_adapters.corpus import pieces
from parsers_adapters.corpus.inputs import find_inputs
from parsers_adapters.corpus.settings import ReadSettings
from parsers_adapters.parsers.collapsing import collapse

STANFORD = """(ROOT
  (S (NP (NNS Cats)) (VP (VBP sleep) (PP (IN in) (NP (CD 1,000) (NNS boxes-2)))) (. .)))

nsubj(sleep-2, Cats-1)
root(ROOT-0, sleep-2)
num(boxes-2-5, 1,000-4)
prep_in(sleep-2, boxes-2-5)

nsubj(went-2, He-1)
nsubj(went-2', He-1)
conj_and(went-2, went-2')
punct(went-2, ,-3)
prep_to(went-2', -LRB--9)

Go/VB home/NN !/.

advmod(Go-1, home-2)
"""
SEGINER = """# a comment

The dog , it sees (a cat .

(
  (
    (the (0) >1  0< dog (1) ) it (2) <3
    (2<< sees (3) >4 
    ((a (4) >>5  4> 4< cat (5) ))))

. . .

(
)

((he (0) >1 ran (1) ))
"""  # noqa: W291
WORDS = [
    {"word": word, "lemma": word.lower(), "pos": tag, "cpos": tag}
    for word, tag in [("Dogs", "N"), ("bark", "V"), (".", ".")]
]
LINKS = [
    {"index": 1, "head": 2, "label": "CONLL_ARG:S\\N\t1"},
    {"index": 2, "head": 0, "label": "CONLL_ROOT"},
    {"index": 3, "head": 3, "label": "PUNC"},
]
BISK = json.dumps({"words": WORDS, "synPars": [{"conllParse": LINKS}]}) + "\n" + json.dumps({"words": WORDS[:2]}) + "\n"
EXPECTED = {
    "stanford": (
        STANFORD,
        ["Cats sleep in 1,000 boxes-2 .", "He went , (", "Go home !"],
        "nsubj:sleep>Cats num:boxes-2>1,000 prep_in:sleep>boxes-2 "
        "nsubj:went>He punct:went>, prep_to:went>( advmod:Go>home",
    ),
    "seginer": (
        SEGINER,
        ["The dog , it sees (a cat .", ". . .", "he ran"],
        "_:The>dog _:dog>The _:sees>it _:sees>(a _:(a>cat _:cat>(a _:he>ran",
    ),
    "bisk": (BISK, ["Dogs bark .", "Dogs bark"], "CONLL_ARG:S\\N:bark>Dogs"),
}


def read(path, **settings):
    batches = list(pieces.read_sentences([path], ReadSettings(**settings)))
    return [" ".join(row) for batch in batches for row in batch.to_lists()], " ".join(
        arc for batch in batches for arc in shown(batch, batch.arcs)
    )


def shown(sentences, arcs):
    forms = sentences.forms.to_list()
    rows = zip(arcs.labels.to_list(), arcs.heads, arcs.dependents, strict=True)
    return [f"{label}:{forms[head]}>{forms[dependent]}" for label, head, dependent in rows]


@pytest.mark.parametrize("format", EXPECTED)
@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff\n", "\r\n"), ("", "\r"), ("", " \n")])
def test_is_recognised_and_read_however_it_was_saved_and_cut(tmp_path, monkeypatch, format, start, newline):
    text, sentences, arcs = EXPECTED[format]
    file = tmp_path / "out"
    file.write_text(start + (text + "\n") * 5, newline=None)
    file.write_bytes(file.read_bytes().replace(b"\n", newline.encode()))
    assert find_inputs([file], ReadSettings())[0].format == format
    for size in (1 << 20, 97):
        monkeypatch.setattr(pieces, "PIECE_BYTES", size)
        assert read(file) == (sentences * 5, " ".join([arcs] * 5))


@pytest.mark.parametrize(
    ("format", "old", "new", "message"),
    [
        ("stanford", "num(boxes-2-5, 1,000-4)", "num(boxes", "line 6: expected an arc"),
        ("stanford", "5)\n\nnsubj(went", "5)\nnsubj(went", "line 4: word 2 is both 'went' and 'sleep'"),
        ("seginer", ">>5", ">>9", "line 5: a link leads outside"),
        ("seginer", "The dog", "A dog", "line 5: the parse does not have the words"),
        ("seginer", "he (0) >1 ran (1)", "he ran", "PrintingMode"),
        ("bisk", '"head": 2', '"head": 7', "line 1: .*outside the sentence"),
        ("bisk", '"head": 2', '"head": Infinity', "line 1: not a sentence"),
        ("bisk", "conllParse", "depParse", "line 1: the key 'conllParse' is missing"),
    ],
)
def test_faults_are_named_or_skipped(tmp_path, format, old, new, message):
    text, sentences, _ = EXPECTED[format]
    (file := tmp_path / "out").write_text(text.replace(old, new))
    with pytest.raises(DtError, match=message):
        read(file, format=format)
    assert set(read(file, format=format, skip_bad=True)[0]) < set(sentences)


def test_bisks_failures_are_counted(tmp_path):
    (file := tmp_path / "out.json").write_text(BISK)
    settings, dropped = ReadSettings(), Counter()
    (batch,) = pieces.read(pieces.cut(find_inputs([file], settings)[0])[0], settings, dropped)
    assert (batch.lemmas.to_list()[0], batch.tags.to_list()[0]) == ("dogs", "N")
    assert dropped == {"sentences that the input's parser left unparsed": 1}


def test_old_and_new_stanford_output_collapse_alike(shared):
    old, new = (next(pieces.read_sentences([file])) for file in sorted((shared / "data/formats/stanford").iterdir()))
    assert sorted(shown(new, collapse(new))) == sorted(shown(old, collapse(old))) == sorted(shown(old, old.arcs))
    assert old.to_lists() == [["The", "quick", "brown", "fox", "jumped", "over", "the", "lazy", "dog", "."]]
