"""Words that a model has in another form."""

import pickle
from itertools import product

import numpy as np
import pytest

import dt


def alike(words):
    """A model in which every word is near every other, so that only spelling can keep them apart."""
    return dt.Vectors(words, 5 + np.random.default_rng(0).random((len(words), 4)))


@pytest.mark.parametrize(("typed", "meant"), [("Tuer", "Tür"), ("größe", "Größe"), ("groesse", "Größe")])
def test_suggestions_know_how_umlauts_are_typed(typed, meant):
    assert alike(["Tier", "Tour", "teuer", "große", "Tür", "Größe"]).unknown(typed).suggestions[0] == meant


@pytest.mark.parametrize(
    ("word", "reason"),
    [
        ("U.S.", "parts 'U.S', '.'"),
        ("don't", "parts 'do', \"n't\""),
        ("iphone", "spelling: 'iPhone'"),
        ("it’s", 'spelling: "it\'s"'),
        ("Angeles", "within longer terms, such as 'Los Angeles'"),
        ("do#VERB", "terms have none"),
    ],
)
def test_a_word_that_is_there_in_another_shape(word, reason):
    assert reason in alike(["U.S", ".", "do", "n't", "iPhone", "it's", "Los Angeles"]).unknown(word).reason


def test_tags_of_other_programs_and_words_with_a_hash():
    penn = alike(["run#VB", "run#VBD", "run#NN", "C##NNP", "C#NNP", "###"])
    assert [penn.resolve(word) for word in ("run#verb", "run#vbd", "run#VBZ", "C#", "C", "#")] == [
        ["run#VB", "run#VBD"],
        ["run#VBD"],
        [],
        ["C##NNP"],
        ["C#NNP"],
        ["###"],
    ]
    assert alike(["run_VERB", "run_NOUN", "New_York_PROPN"]).resolve("New York") == ["New_York_PROPN"]
    assert alike(["run-v", "run-n"]).resolve("run#NOUN") == ["run-n"]


def test_folding_joins_forms_but_not_lookalikes():
    regular = [stem + end for stem in ("vehicle", "truck", "door", "star", "motor") for end in ("", "s")]
    model = alike(["car", "cars", "Car", "care", "card", "fire", "more", "word", "Truck", *regular])
    folded = model.similar("car", 30, fold=True)
    expected = [["care"], ["card"], ["fire"], ["more"], ["word"], ["Truck", "truck", "trucks"]]
    expected += [[stem, stem + "s"] for stem in ("vehicle", "door", "star", "motor")]
    assert sorted(sorted(neighbor.forms) for neighbor in folded) == sorted(expected)
    assert [term for term, _ in folded] == [neighbor.forms[0] for neighbor in folded]
    assert model.similar("car", 3, fold=True) == folded[:3]
    assert pickle.loads(pickle.dumps(folded[0]))._asdict()["forms"] == folded[0].forms


def test_an_ending_that_few_words_take_joins_only_close_words():
    stems = ["organ", "pagan", "modern", "urban", "human", "roman"]
    others = ["".join(letters) for letters in product("bcdfghjklmp", repeat=3)]
    words = [*stems, *(stem + "ism" for stem in stems), *others]
    matrix = np.random.default_rng(0).random((len(words), 4))
    matrix[words.index("organ")] = [1, 0, 0, 0]
    matrix[words.index("organism")] = [1, 0.4, 0.4, 0.2]
    model = dt.Vectors(words, matrix)
    assert "organism" in dict(model.similar("organ", 100)[30:])
    assert not model.forms.same_word("organ", "organism")


def test_an_ending_whose_words_have_plurals_of_their_own_makes_new_words():
    stems = ["work", "farm", "paint", "print", "climb", "hunt", "build"]
    words = [stem + ending for stem in stems for ending in ("", "s", "er", "ers")]
    words += ["research", "researcher", "researchers", "small", "smaller"]
    matrix = [[1, 0.01 * place] for place in range(len(words))]
    forms = dt.Vectors(words, np.array(matrix)).forms
    assert not forms.same_word("research", "researchers") and not forms.same_word("research", "researcher")
    assert forms.same_word("researcher", "researchers") and forms.same_word("small", "smaller")
