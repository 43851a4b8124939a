import gzip
import math
import random
from collections import Counter, defaultdict

import numpy as np
import pytest
from click.testing import CliRunner

from dt import DtError
from dt.models.space import Space
from dt.spaces.dm import build_dm, load_dm
from dt.spaces.translation import translate_dm
from jobs.cli import command


def triples(space, inverses=False):
    features, cells = space.table("features").to_pylist(), space.matrix.tocoo()
    found = {
        (space.terms()[row], features[column]["link"], features[column]["word"]): float(weight)
        for row, column, weight in zip(cells.row, cells.col, cells.data, strict=True)
    }
    return {triple: weight for triple, weight in found.items() if inverses or not triple[1].endswith("-1")}


def mirrored(direct):
    return direct | {(second, f"{link}-1", first): weight for (first, link, second), weight in direct.items()}


def parsed(folder, occurrences):
    """A sentence for each triple: its second word, the link as a preposition, and its first word."""
    line = "{}\t{}\t{}\t{}\t_\t_\t{}\t{}\t_\t_\n".format
    sentences = (
        line(1, second, second, "VERB", 0, "root")
        + line(2, link, link, "ADP", 1, "prep")
        + line(3, first, first, "NOUN", 2, "pobj")
        for first, link, second in occurrences
    )
    (folder / "parsed.conllu").write_text("\n".join(sentences))
    return folder / "parsed.conllu"


def write(path, rows):
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return path


def test_three_way_lmi_of_the_worked_example(tmp_path):
    space = build_dm(parsed(tmp_path, ["arx"] * 3 + ["asy", "bry"]), tmp_path / "dm", pos=False)
    expected = {tuple("arx"): 1.3389, tuple("asy"): 1.1394, tuple("bry"): 1.1394}
    assert triples(space, inverses=True) == pytest.approx(mirrored(expected), abs=1e-4)
    assert space.similarity("a", "b") is None


def test_weights_and_cosines_agree_with_a_naive_computation(tmp_path, engine):
    draw, words = random.Random(0), ["a,b", "@", "c\\", "d)", *"efghijklmnopqrstuv"]
    counts = Counter((draw.choice(words), draw.choice(["in", "o,n", "to"]), draw.choice(words[:6])) for _ in range(900))
    space = build_dm(parsed(tmp_path, counts.elements()), tmp_path / "dm", partitions=3, **engine)
    totals = [Counter(triple[slot] for triple in counts.elements()) for slot in range(3)]
    weights = {
        (f"{a}#NOUN", link, f"{b}#VERB"): n * math.log(n / (totals[0][a] * totals[1][link] * totals[2][b] / 900**2))
        for (a, link, b), n in counts.items()
    }
    expected = mirrored({triple: weight for triple, weight in weights.items() if weight > 0})
    assert triples(space, inverses=True) == pytest.approx(expected, rel=1e-6)

    terms, features = space.terms(), sorted({triple[1:] for triple in expected})
    dense = np.array([[expected.get((term, *feature), 0) for feature in features] for term in terms])
    dense /= np.linalg.norm(dense, axis=1, keepdims=True)
    cosines = dense @ dense.T
    assert np.array([[space.similarity(a, b) or 0 for b in terms] for a in terms]) == pytest.approx(cosines, abs=1e-6)
    assert [term for term, _ in space.similar(terms[0], 3)] == [terms[row] for row in np.argsort(-cosines[0])[1:4]]
    assert space.similar("e") == space.similar("e#VERB") != space.similar("e-n")
    assert space.similarity("e", "f") == max(space.similarity("e-n", "f-n"), space.similarity("e-v", "f-v"))


def test_rare_terms_have_scores_but_are_no_neighbors(tmp_path):
    corpus = parsed(tmp_path, ["arx"] * 4 + ["brx"] * 3 + ["crx"] + ["dsy", "esz"])
    space = build_dm(corpus, tmp_path / "dm", pos=False, candidates=3)
    assert space.similar("a") == [("b", pytest.approx(1))] and space.similarity("a", "c") == pytest.approx(1)
    assert {term for term, _ in space.similar("c")} == {"a", "b"}
    assert set(build_dm(corpus, tmp_path / "common", pos=False, min_frequency=2).terms()) == set("abx")


@pytest.mark.parametrize("treebank", ["en", "de"])
def test_a_real_treebank_gives_every_kind_of_link(shared, tmp_path, treebank):
    files = sorted((shared / "data/treebanks").glob(f"{treebank}*test*"))
    links = {link for _, link, _ in triples(build_dm(files, tmp_path / "dm", lang=treebank))}
    assert {"sbj_tr", "sbj_intr", "obj", "iobj", "nmod", "coord", "verb", "in"} <= links
    assert ({"vcomp", "haben"} <= links) == (treebank == "de")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Plain text.\n", "dt parse"),
        ("1\ta\ta\tNOUN\t_\t_\t2\tfoo\t_\t_\n2\tb\tb\tVERB\t_\t_\t0\troot\t_\t_\n", "no links"),
    ],
)
def test_input_without_links_is_refused(tmp_path, content, message):
    (tmp_path / "input").write_text(content)
    with pytest.raises(DtError, match=message):
        build_dm(tmp_path / "input", tmp_path / "dm")
    assert not (tmp_path / "dm").exists()


TENSOR = "x-ray-n\tobj\ttake-v\t2.5\nnew-j\tnmod\tx-ray-n\t1e1\n"


@pytest.mark.parametrize(
    "content",
    [
        TENSOR,
        TENSOR.replace("\t", "  "),
        '"x-ray-n"\t"obj"\t"take-v"\t2.5\n"new-j"\t"nmod"\t"x-ray-n"\t10\n',
        "\ufeffword1\tlink\tword2\tweight\r\n\r\n" + TENSOR.replace("\n", " \r"),
        "# a comment\n" + TENSOR + "a-n\tobj\tb-v\t0",
        TENSOR + "take-v\tobj-1\tx-ray-n\t2.5\nx-ray-n\tnmod-1\tnew-j\t10\n",
    ],
)
def test_a_tensor_file_loads_in_any_layout(tmp_path, content):
    (tmp_path / "dm.txt.gz").write_bytes(gzip.compress(content.encode()))
    arguments = ["space", "dm", str(tmp_path / "dm.txt.gz"), "-o", str(tmp_path / "dm")]
    CliRunner().invoke(command, arguments, catch_exceptions=False)
    expected = {("x-ray#NOUN", "obj", "take#VERB"): 2.5, ("new#ADJ", "nmod", "x-ray#NOUN"): 10}
    assert triples(Space.open(tmp_path / "dm"), inverses=True) == mirrored(expected)


@pytest.mark.parametrize("line", ["a\tb\tc", "a\tb\tc\t1,5", "a\tb\tc\tnan", "a\t\tc\t1", "a b c 1e99"])
def test_a_bad_line_of_a_tensor_is_named(tmp_path, line):
    (tmp_path / "dm.txt").write_text(f"{TENSOR}{line}\n")
    with pytest.raises(DtError, match="line 3"):
        load_dm(tmp_path / "dm.txt", tmp_path / "dm")
    assert len(triples(load_dm(tmp_path / "dm.txt", tmp_path / "dm", skip_bad=True))) == 2


@pytest.fixture
def wood(tmp_path):
    tensor = write(tmp_path / "tensor", [("wood-n", "obj", "saw-v", 10), ("timber-n", "obj", "saw-v", 6)])
    return load_dm(tensor, tmp_path / "dm").folder.name


@pytest.mark.parametrize(
    "dictionary",
    [
        "wood\tHolz\nwood\tWald\ntimber\tHolz\nforest\tWald\nsaw\tsägen\n",
        "Holz {n} :: wood; timber\nWald {m} :: wood; forest\nsägen {vt} :: to saw\nSäge {f} :: saw\n",
    ],
)
def test_the_back_translation_filter_of_the_worked_example(wood, tmp_path, dictionary):
    (tmp_path / "dictionary").write_text(dictionary, encoding="utf-8")
    arguments = ["space", "translate", wood, "--dictionary", str(tmp_path / "dictionary"), "-o"]
    CliRunner().invoke(command, [*arguments, str(tmp_path / "filtered")], catch_exceptions=False)
    CliRunner().invoke(command, [*arguments, str(tmp_path / "naive"), "--no-filter"], catch_exceptions=False)
    kept = {("Holz#NOUN", "obj", "sägen#VERB"): 8}
    assert triples(Space.open(tmp_path / "filtered"), inverses=True) == mirrored(kept)
    assert triples(Space.open(tmp_path / "naive")) == kept | {("Wald#NOUN", "obj", "sägen#VERB"): 10}


@pytest.mark.parametrize(("seed", "mean"), [(0, "support"), (1, "support"), (2, "all")])
def test_translation_agrees_with_a_naive_one(tmp_path, seed, mean):
    draw = random.Random(seed)
    english, german = [f"e{n}" for n in range(20)], [f"g{n}" for n in range(25)]
    source = {(draw.choice(english), draw.choice("rs"), draw.choice(english)): draw.randint(1, 9) for _ in range(120)}
    lexicon = {(draw.choice(english), draw.choice(german)) for _ in range(35)}
    proposals = {
        (a, link, b): [(x, link, y) for e, x in lexicon for f, y in lexicon if (e, f) == (a, b)]
        for a, link, b in source
    }
    support = defaultdict(list)
    for triple, own in proposals.items():
        for proposal in own:
            support[proposal].append(source[triple])
    kept = {triple for own in proposals.values() for triple in [p for p in own if len(support[p]) > 1] or own}
    assert 0 < sum(len(support[triple]) == 1 for triple in kept) < len(kept) < len(support)
    ways = Counter(word for _, word in lexicon)
    expected = {t: sum(support[t]) / (ways[t[0]] * ways[t[2]] if mean == "all" else len(support[t])) for t in kept}

    load_dm(write(tmp_path / "tensor", [(*triple, weight) for triple, weight in source.items()]), tmp_path / "dm")
    space = translate_dm(tmp_path / "dm", write(tmp_path / "lexicon", lexicon), tmp_path / "tdm", mean=mean)
    assert triples(space, inverses=True) == pytest.approx(mirrored(expected))
    term = space.terms()[0]
    assert all(space.similarity(term, other) == pytest.approx(score) for other, score in space.similar(term))


@pytest.mark.parametrize(
    ("entries", "message"),
    [([("wood", "timber")], "--source-column 1 or 2"), ([("cat", "Katze")], "none of"), ([("wood", "Holz")], "both")],
)
def test_a_dictionary_that_does_not_fit_is_refused(wood, tmp_path, entries, message):
    with pytest.raises(DtError, match=message):
        translate_dm(wood, write(tmp_path / "dictionary", entries), tmp_path / "tdm")
    assert not (tmp_path / "tdm").exists()
