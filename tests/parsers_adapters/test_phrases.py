import random

import pyarrow as pa
import pytest

import dt
from parsers_adapters.corpus.phrases import Phrases
from parsers_adapters.corpus.sentences import Sentences
from parsers_adapters.corpus.tokenizers import tokenize
from parsers_adapters.sources import words_of
from parsers_adapters.terms import lower_case
from tests import naive


def joined(words, phrases):
    result, i = [], 0
    while i < len(words):
        size = max((n for n in range(2, len(words) - i + 1) if " ".join(words[i : i + n]) in phrases), default=1)
        result.append(" ".join(words[i : i + size]))
        i += size
    return result


@pytest.mark.parametrize("seed", range(3))
def test_the_longest_phrase_from_the_left_is_one_term(seed, tmp_path):
    rng = random.Random(seed)
    sentences = [rng.choices("abcdef", k=rng.randint(1, 9)) for _ in range(300)]
    phrases = {" ".join(rng.choices("abcdez", k=rng.randint(1, 4))) for _ in range(25)}
    (tmp_path / "p.txt").write_text("\n".join(phrases).upper())
    dt.build(
        pa.table({"text": list(map(" ".join, sentences))}), tmp_path / "m", phrases=tmp_path / "p.txt", term="lower"
    )
    counted = naive.count([joined(words, phrases) for words in sentences], ["bigram", "trigram"])
    naive.assert_same(tmp_path / "m", naive.thesaurus(*counted))


def test_a_phrase_takes_over_its_words_arcs(engine, tmp_path):
    rows = "1\t{}\t_\tX\t_\t_\t2\tnn\n2\t{}\t_\tPROPN\t_\t_\t3\tnsubj\n3\tgrows\t_\tVERB\t_\t_\t0\troot\n\n"
    (tmp_path / "c.conll").write_text(rows.format("New", "York") * 2 + rows.format("St.", "Louis") * 2)
    (tmp_path / "p.txt").write_text("New  York\nSt. Louis\n")
    model = dt.build(
        tmp_path / "c.conll", tmp_path / "m", phrases=tmp_path / "p.txt", pos=True, min_overlap=1, **engine
    )
    assert [context.feature for context in model.contexts("New York#PROPN")] == ["(nsubj,@,grows#VERB)"]
    assert model.similar("New York#PROPN") == [("St. Louis#PROPN", 1)]


@pytest.mark.parametrize("seed", range(3))
def test_overlapping_phrases_are_joined_from_the_left(seed):
    rng = random.Random(seed)
    sentences = [rng.choices("ab", k=rng.randint(1, 30)) for _ in range(100)]
    phrases = {" ".join(rng.choices("ab", k=rng.randint(2, 6))) for _ in range(6)}
    batch = Sentences.of(sentences)
    found = Phrases.of(sorted(phrases), "words").join(batch.forms, batch.offsets)
    assert Sentences(found.places[batch.offsets], found.words).to_lists() == [joined(row, phrases) for row in sentences]


@pytest.mark.parametrize("lower", [False, True])
def test_a_phrase_spelled_from_its_tokens_matches_them(lower):
    batch = tokenize("coup d'état\nU.S. Navy\nC++ compiler\nİzmir Körfezi\n".encode(), "words")
    listed = [" ".join(words) for words in batch.to_lists()]
    found = Phrases.of(listed, "words", lower=lower).join(words_of(batch, "lower" if lower else "form"), batch.offsets)
    assert found.words.to_list() == [lower_case(phrase) if lower else phrase for phrase in listed]
