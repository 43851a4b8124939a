import random
import zipfile

import pytest

import dt.lexicon.wordnets
from bench.evaluation import nltk_path, nltk_wordnet
from eval.wordnets import find_wordnet, open_wordnet
from parsers_adapters.base.errors import DtError

DATA = """\
  1 WordNet 3.1 Copyright 2011 by Princeton University.
00000001 03 n 01 thing 0 001 ~ 00000002 n 0000 | the top
00000002 03 n 01 city 0 001 @ 00000001 n 0000 | its gloss mentions @ 00000004 n 0000
00000003 03 n 01 Rome 0 001 @i 00000002 n 0000 | an instance
00000004 03 n 01 mouse 0 001 @ 00000001 n 0000 | an animal
"""
INDEX = "".join(f"{word} n 1 1 @ 1 0 {at:08}  \n" for at, word in enumerate(["thing", "city", "rome", "mouse"], 1))
FILES = {"data.noun": DATA, "index.noun": INDEX, "noun.exc": "mice mouse\n"}


def write_zip(path, files, folder="wordnet/"):
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(folder + name, text)
    return path


def test_paths_equal_nltks_on_10000_random_noun_pairs(wordnet, tmp_path):
    theirs, draw = nltk_wordnet(find_wordnet(), tmp_path), random.Random(0)
    lemmas = sorted(theirs.all_lemma_names("n"))
    words = draw.sample(lemmas, 6000) + draw.sample(sorted(theirs._exception_map["n"]), 400)
    words += [word + ending for word in draw.sample(lemmas, 200) for ending in ("s", "es")]
    words += [word.upper() for word in draw.sample(lemmas, 200)]
    words = [word for word in words if theirs.synsets(word, "n")]
    pairs = [draw.sample(words, 2) for _ in range(10_000)]
    # Random words lie far apart, so add near ones, and ones that the look-up could get wrong.
    pairs += [(a, b.lemma_names()[0]) for a in words[:300] for b in theirs.synsets(a, "n")[0].hypernyms()]
    pairs += [("glasses", "glass"), ("wolves", "dog"), ("women", "men"), ("cities", "Paris"), ("quickly", "car")]
    assert [wordnet.path(a, b) for a, b in pairs] == [nltk_path(theirs, a, b) for a, b in pairs]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_zip_archive(tmp_path, newline):
    small = open_wordnet(write_zip(tmp_path / "w.zip", {n: text.replace("\n", newline) for n, text in FILES.items()}))
    assert small.name == "WordNet 3.1"
    assert [small.path("Rome", word) for word in ("rome", "cities", "mice", "cat")] == [1, 1 / 2, 1 / 4, None]


def test_nltks_download_is_found_and_a_missing_wordnet_gets_the_command(tmp_path, monkeypatch):
    for name in ("SYSTEM_FOLDERS", "NLTK_FOLDERS"):
        monkeypatch.setattr(dt.lexicon.wordnets, name, ())
    for name in ("WNHOME", "WNSEARCHDIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("NLTK_DATA", str(tmp_path))
    with pytest.raises(DtError, match="apt install wordnet-base"):
        open_wordnet()
    write_zip(tmp_path / "corpora/wordnet31.zip", FILES)
    assert open_wordnet().name == "WordNet 3.1"


def test_an_incomplete_or_ambiguous_folder_is_refused(tmp_path):
    with pytest.raises(DtError, match=r"lacks index\.noun"):
        open_wordnet(write_zip(tmp_path / "a.zip", {"data.noun": DATA, "noun.exc": ""}))
    with pytest.raises(DtError, match="several wordnets"):
        open_wordnet(write_zip(tmp_path / "b.zip", {"a/data.noun": DATA, "b/data.noun": DATA}))


def test_a_tab_file_needs_wordnet_3_0(tmp_path):
    (tmp_path / "de.tab").write_text("00000002-n\tdeu:lemma\tStadt\n")
    with pytest.raises(DtError, match=r"not as WordNet 3\.1"):
        open_wordnet(tmp_path / "de.tab", hierarchy=write_zip(tmp_path / "w.zip", FILES))
