import json
import random
import re

import numpy as np
import pytest
from click.testing import CliRunner

import dt
from dt.lexicon.patterns import read_patterns
from dt.lexicon.synonyms import read_review, record_decision
from dt.lexicon.synonyms.abbreviations import shortening, spells_out
from dt.lexicon.synonyms.language import FOLDER, Language
from dt.lexicon.wordnets import find_wordnet
from dt.lexicon.wordnets.relations import open_relations
from jobs.synonyms import command

# Many of each word's sentences go to another word, so the two are used exactly alike. Only `file` and `ledger` are then
# also set against each other, as siblings are.
PLANTED = {
    "function": "procedure",
    "file": "ledger",
    "character": "chr",
    "directory": "direc-tory",
    "string": "unstring",
}


@pytest.fixture(scope="module")
def planted(sample, tmp_path_factory):
    draw, folder = random.Random(0), tmp_path_factory.mktemp("planted")

    lines = sample.read_text("utf-8").splitlines()
    for word, other in PLANTED.items():
        lines = [re.sub(rf"\b{word}\b", other, line) if draw.random() < 0.4 else line for line in lines]
    lines = "\n".join(lines).replace(" parameter ", " parrameter ", 3).splitlines()
    lines += [f"Pass either file or ledger to step {number}." for number in range(25)]
    lines += [f"Step {number} opens both ledger and file." for number in range(25)]
    lines += [f"The Frame Relay Unit (FRU) has {number} ports." for number in range(3)]
    (folder / "corpus.txt").write_text("\n".join(lines), "utf-8")
    model = dt.build(folder / "corpus.txt", folder / "model", keep_text=True)
    return model, lines, by_words(dt.synonyms(model))


def by_words(pairs):
    return {"/".join(sorted([pair.term.lower(), pair.other.lower()])): pair for pair in pairs}


@pytest.mark.parametrize(
    ("words", "kind", "safe"),
    [
        ("character/chr", "abbreviation", True),
        ("frame relay unit/fru", "abbreviation", True),
        ("direc-tory/directory", "variant", True),
        ("string/unstring", "opposite", False),
        ("argument/arguments", "inflection", False),
    ],
)
def test_planted_pairs_get_their_kind(planted, words, kind, safe):
    assert (planted[2][words].kind, planted[2][words].is_safe()) == (kind, safe)


def test_a_typo_is_found_though_it_is_too_rare_for_a_list(planted):
    typo = planted[2]["parameter/parrameter"]
    assert (typo.kind, typo.evidence.reason, typo.evidence.frequencies[1]) == ("variant", "one letter apart", 3)


def test_words_that_are_set_against_each_other_are_no_synonyms(planted):
    model, lines, found = planted
    pair = found["file/ledger"]
    assert pair.kind in ("related", "opposite")
    assert found["function/procedure"] == next(pair for pair in found.values() if pair.is_safe(("synonym",), 0))

    def count(pattern):
        return sum(len(re.findall(rf"(?<![\w.-]){pattern}(?![\w-])", line, re.IGNORECASE)) for line in lines)

    assert pair.evidence.patterns["X or Y"] == count("(file or ledger|ledger or file)")
    assert pair.evidence.patterns["contrast"] == 50
    assert pair.evidence.frequencies[1] == model.frequency("ledger")
    assert pair.evidence.example in lines and {"file", "ledger"} <= set(re.findall(r"\w+", pair.evidence.example))
    assert len(pair.evidence.contexts) == 3
    assert set(pair.evidence.contexts) <= {context.text for context in model.explain("file", "ledger")}


def test_the_command_lists_each_pair_once_and_the_most_confident_first(planted):
    printed = json.loads(CliRunner().invoke(command, [planted[0].folder.path, "--json"]).stdout)
    assert list(printed[0]) == ["term", "other", "kind", "confidence", "evidence"]
    assert len(printed) == len(planted[2]) > 500
    confidences = [pair["confidence"] for pair in printed]
    assert confidences == sorted(confidences, reverse=True) and 0 <= confidences[-1] < confidences[0] <= 1


def test_the_default_export_is_the_tables_suggestion_until_someone_decides(planted, tmp_path):
    model, review = planted[0], tmp_path / "review.csv"
    dt.synonyms(model, review)
    for name, source in (("direct", model), ("reviewed", review)):
        dt.export_solr(source, tmp_path / name)
    rules = (tmp_path / "direct").read_text("utf-8")
    assert rules == (tmp_path / "reviewed").read_text("utf-8") and "chr => chr, character\n" in rules
    assert not re.search(r"(?mi)^(\d.*|the|an?|this|that|two|true|false) =>", rules)

    record_decision(review, "procedure", "function", False)
    dt.synonyms(model, review, n=1, overwrite=True)
    assert [(row.term, row.keep) for row in read_review(review) if row.is_decided] == [("function", "no")]


def test_vectors_move_only_the_pairs_that_they_know(planted):
    model, _, alone = planted
    words = [term for term in model.terms() if term.islower() and term != "procedure"]
    matrix = np.random.default_rng(0).normal(size=(len(words), 50))
    related = next(
        pair
        for pair in alone.values()
        if pair.kind == "related" and pair.evidence.reason == "used alike" and {pair.term, pair.other} <= set(words)
    )
    matrix[words.index(related.term)] = matrix[words.index(related.other)]
    helped = by_words(dt.synonyms(model, vectors=dt.Vectors(words, matrix)))
    assert helped["function/procedure"] == alone["function/procedure"]
    assert helped[next(iter(by_words([related])))].confidence > related.confidence + 0.1


def test_a_wordnet_confirms_and_opposes_but_loses_no_pair_that_it_lacks(planted):
    try:
        wordnet = open_relations(find_wordnet())
    except dt.DtError as error:
        pytest.skip(str(error))
    asked = [("bought", "purchased"), ("huge", "large"), ("rose", "fell"), ("cat", "Monday"), ("cat", "chr")]
    assert [wordnet.relation(*pair) for pair in asked] == ["synonyms", "synonyms", "antonyms", "neither", None]
    alone, helped = planted[2], by_words(dt.synonyms(planted[0], wordnet=find_wordnet()))
    assert helped["character/chr"] == alone["character/chr"]
    confirmed = [key for key, pair in helped.items() if pair.evidence.reason == "used alike; synonyms in the wordnet"]
    assert confirmed and all(helped[key].confidence >= alone[key].confidence for key in confirmed)
    assert {pair.kind for pair in helped.values() if "antonyms in" in pair.evidence.reason} == {"opposite"}


GERMAN = """Die Photographie und das Bild sind in dem Haus von Nummer {0}.
Die Fotographie ist mit den anderen im Schrank des Zimmers {0}.
Der Bund und die Europäische Zentralbank (EZB) sind nicht zu dem Treffen {0} gekommen."""
FINNISH = """Kirjastossa oli eilen sähkö-posti numero {0}.
Kirjastossa oli eilen sähköposti numero {0}.
Bruttokansantuote (BKT) kasvoi {0} prosenttia."""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (GERMAN, {"fotographie/photographie", "europäische zentralbank/ezb"}),
        (FINNISH, {"sähkö-posti/sähköposti", "bkt/bruttokansantuote"}),
        ("It is a cat.\nIt is a dog.", set()),
    ],
)
def test_other_languages_and_a_tiny_text(tmp_path, text, expected):
    (tmp_path / "corpus.txt").write_text("\n".join(map(text.format, range(5))), "utf-8")
    pairs = dt.synonyms(dt.build(tmp_path / "corpus.txt", tmp_path / "model", keep_text=True))
    assert by_words(pair for pair in pairs if pair.is_safe()).keys() == expected


def test_the_shapes_of_abbreviations():
    english = Language(patterns := read_patterns(FOLDER / "en.txt"), patterns.stop)
    assert spells_out("OPEC", "Organization of Petroleum Exporting Countries", english)
    assert not spells_out("OPEC", "Organization of Arab Petroleum Exporting Countries", english)
    shapes = {"bbl barrel": "contraction", "fed federal reserve": "truncation", "ec european community": "initials"}
    for words, shape in (shapes | {"cat carpet": None}).items():
        assert shortening(*words.split(" ", 1), english) == shape


def test_mistakes(planted, tmp_path):
    (tmp_path / "notes.csv").write_text("mine")
    with pytest.raises(dt.DtError, match="not a review table, so it is never replaced"):
        dt.synonyms(planted[0], tmp_path / "notes.csv", overwrite=True)
    with pytest.raises(dt.DtError, match="'antonym' is no kind"):
        dt.synonyms(planted[0], kinds=["antonym"])
    with pytest.raises(dt.DtError, match="list of strings"):
        dt.synonyms(planted[0], kinds="variant")


def test_a_person_gets_synonyms_first_and_reviews_only_what_could_be_kept(planted, tmp_path):
    printed = CliRunner().invoke(command, [planted[0].folder.path, "-n", "1"]).stdout
    assert printed.split("\t")[:3] == ["function", "procedure", "synonym"]
    for kinds, expected in ((None, {"variant", "abbreviation", "synonym"}), (["opposite"], {"opposite"})):
        dt.synonyms(planted[0], tmp_path / "review.csv", kinds=kinds)
        assert {row.cells["kind"] for row in read_review(tmp_path / "review.csv")} == expected


def test_a_guess_needs_more_confidence_than_what_is_backed(planted):
    guess = planted[2]["function/procedure"]._replace(confidence=0.75)
    assert not guess.is_safe() and guess.is_safe(min_confidence=0.7)
    assert planted[2]["frame relay unit/fru"]._replace(confidence=0.75).is_safe()
    assert planted[2]["string/unstring"].confidence <= 0.9


def test_definitions_are_whole_and_doubtful_ones_get_a_caution(tmp_path):
    lines = [
        "It is with the Australian Agricultural Company (AAC) that we work.",
        "It is the World Health Fund's (WHF) plan for all-terrain vehicles (ATVs).",
        "It is in the Notification and Assessment (NICNAS) of Energy Resources Australia (ERA).",
        *["It is the end of an era."] * 3,
    ]
    (tmp_path / "corpus.txt").write_text("\n".join(lines * 5), "utf-8")
    pairs = dt.synonyms(dt.build(tmp_path / "corpus.txt", tmp_path / "model", keep_text=True), kinds=["abbreviation"])
    assert {words: pair.evidence.caution for words, pair in by_words(pairs).items()} == {
        "aac/australian agricultural company": None,
        "whf/world health fund": None,
        "all-terrain vehicles/atvs": None,
        "nicnas/notification and assessment": "words may be missing",
        "energy resources australia/era": "also an ordinary word",
    }


def test_opposites_of_another_scale_are_only_loose():
    english = Language(patterns := read_patterns(FOLDER / "en.txt"), patterns.stop)
    pairs = ["small big", "small long", "legal illegal", "small tiny"]
    assert [english.opposition(*pair.split()) for pair in pairs] == ["listed", "loosely", "by affix", None]
