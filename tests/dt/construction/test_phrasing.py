import json
import math
import random
from collections import Counter, defaultdict

import pyarrow as pa
import pytest
from click.testing import CliRunner

import dt
from dt.construction.phrasing import find_phrases, scoring
from dt.construction.phrasing.function_words import find_roles
from dt.construction.phrasing.ngrams import Classes, count_ngrams
from dt.construction.phrasing.vocabulary import WORD, read_words
from dt.construction.settings import BuildSettings
from dt.engines.corpus import open_corpus
from dt.engines.local import LocalEngine
from dt.lexicon.text.tokens import Tokens
from jobs.phrases import command
from parsers_adapters.base.strings import matches, strings
from parsers_adapters.corpus.sentences import Sentences


def table(lines):
    return pa.table({"text": list(lines)})


def names(found):
    return [phrase.phrase for phrase in found]


@pytest.fixture(scope="module")
def planted(sample):
    """The sample's lines, in which three of its nouns have become phrases."""
    terms = {"string": "quartz lantern", "module": "Nova Brava City", "method": "bird of paradise"}
    lines = sample.read_text("utf-8").splitlines()
    return [" ".join(terms.get(word, word) for word in line.replace(".", " .").split()) for line in lines]


def test_planted_terms_are_found_and_their_fragments_are_not(planted):
    found = {phrase.phrase: phrase for phrase in dt.phrases(table(planted))}
    assert {"quartz lantern", "Nova Brava City", "bird of paradise"} <= found.keys()
    assert found["quartz lantern"].frequency == sum(line.count("quartz lantern") for line in planted)

    listed = dt.phrases(table(planted), n=300)
    assert listed[: len(found)] == list(found.values()) and len(listed) == 300
    assert [phrase.score for phrase in listed] == sorted((phrase.score for phrase in listed), reverse=True)
    assert not {"Nova Brava", "Brava City", "bird of", "of paradise"} & set(names(listed))
    for words in map(str.split, names(listed)):
        assert 2 <= len(words) <= 4 and all(word[0].isalpha() and not any(map(str.isdigit, word)) for word in words)
        assert not {words[0].lower(), words[-1].lower()} & {"the", "a", "of", "and", "is", "to", "in", "that", "it"}


def test_no_language_is_built_in(planted):
    """The same text in Greek letters gives the same phrases."""
    greek = str.maketrans("abcdefghijklmnopqrtuvwxyz", "αβγδεζηθικλμνξοπρστυφχψωϊ")
    lines = [line.lower() for line in planted]
    expected = dt.phrases(table(lines), tokenizer="whitespace")
    found = dt.phrases(table(line.translate(greek) for line in lines), tokenizer="whitespace")
    assert expected and set(found) == {phrase._replace(phrase=phrase.phrase.translate(greek)) for phrase in expected}


def test_the_result_depends_on_the_text_alone(planted, engine, tmp_path):
    shuffled = random.Random(0).sample(planted, len(planted))
    for number in range(3):
        (tmp_path / f"{number}.txt").write_text("\n".join(shuffled[number::3]) + "\n", "utf-8")
    found = dt.phrases(tmp_path, n=500, partitions=3, task_memory=4, **engine)
    (tmp_path / "whole.txt").write_text("\n".join(planted) + "\n", "utf-8")
    assert found == dt.phrases(tmp_path / "whole.txt", n=500, partitions=1)


def test_counts_and_neighbors_equal_a_naive_count():
    rng = random.Random(1)
    sentences = [[*rng.choices(["a", "b", "c", "D", ",", "7"], k=rng.randint(1, 9)), "e"] for _ in range(1500)]
    engine, batch = LocalEngine(2, 1 << 30), Sentences.of(sentences)
    pieces = engine.distribute([[Tokens(batch.forms, batch.offsets)]])
    tokens, vocabulary, _ = read_words(engine, pieces, lambda piece, _: iter([piece]), 1000)
    text, roles = find_roles(engine, tokens, vocabulary)
    roles.is_function[:] = [word == "a" for word in vocabulary.spellings.to_pylist()]
    roles.counts[:] = vocabulary.counts
    ngrams = count_ngrams(engine, text, Classes.of(vocabulary, roles), 3)

    following = defaultdict(Counter)
    for words in sentences:
        for start in range(len(words)):
            for end in range(start + 1, min(start + 4, len(words)) + 1):
                run = words[start:end]
                if "".join(run).isalpha() and "a" not in (run[0], run[-1]):
                    following[" ".join(run)][words[end] if end < len(words) else "."] += 1
    expected = {run: counts for run, counts in following.items() if counts.total() >= 4}

    spellings = vocabulary.spellings.to_pylist()
    found = {" ".join(spellings[word] for word in ngram["words"] if word): ngram for ngram in ngrams}
    assert found.keys() == expected.keys() and len(found) == len(ngrams)
    for run, counts in expected.items():
        total, right = counts.total(), found[run]["right"]
        assert found[run]["frequency"] == total
        entropy = -sum(count / total * math.log(count / total) for count in counts.values())
        assert right["entropy"] == pytest.approx(entropy, abs=1e-5)
        shares = [counts[","] + counts["."], counts["7"], counts["D"], max(counts[word] for word in "bcDe")]
        figures = [right[name] * total for name in ("marks", "numbers", "capitals", "top_content")]
        assert figures == pytest.approx(shares, abs=1e-3)


def test_which_tokens_can_be_part_of_a_phrase():
    words = ["well-known", "l'", "U.S.", "C++", "AT&T", "Straße", "हिन्दी", "日本"]
    others = ["oil,", "oil.", "(oil", "B12", "3", "-", "'s", "a_b", "New York", "<rare>"]
    assert matches(strings(words + others), WORD).tolist() == [True] * len(words) + [False] * len(others)


@pytest.mark.parametrize("term", ["form", "lower"])
def test_the_printed_list_is_what_a_build_finds_and_joins(planted, term, tmp_path):
    corpus, listed = tmp_path / "corpus.txt", tmp_path / "phrases.tsv"
    corpus.write_text("\n".join(planted[:4000]) + "\n", "utf-8")
    listed.write_text(CliRunner().invoke(command, [str(corpus), "--term", term]).stdout, "utf-8")
    rows = json.loads(CliRunner().invoke(command, [str(corpus), "--term", term, "--json"]).stdout)
    assert list(rows[0]) == ["phrase", "score", "frequency"]

    settings = BuildSettings(term=term)
    with open_corpus(corpus, settings, settings, lambda _: 1) as opened:
        assert find_phrases(opened, settings) == [row["phrase"] for row in rows]
    model = dt.build(corpus, tmp_path / "model", phrases=listed, term=term)
    assert all(model.contexts(row["phrase"]) for row in rows)
    assert ("nova brava city" if term == "lower" else "Nova Brava City") in [row["phrase"] for row in rows]


def test_the_list_for_a_build_ends_at_a_share_of_the_text(planted, monkeypatch):
    everything = dt.phrases(table(planted))
    monkeypatch.setattr(scoring, "SURE_PHRASES", 1)
    monkeypatch.setattr(scoring, "MAX_JOINED", 0.02)
    found = dt.phrases(table(planted))
    joined = sum(phrase.frequency * len(phrase.phrase.split()) for phrase in found)
    assert found == everything[: len(found)] and len(found) < len(everything)
    assert joined / sum(len(line.split()) for line in planted) == pytest.approx(0.02, rel=0.25)


def test_parsed_input_gives_its_own_lemmas(planted, tmp_path):
    rng, rows = random.Random(0), []
    for line in planted[:3000]:
        for number, lemma in enumerate(line.split(), 1):
            form = rng.choice(["lantern", "lanterns"]) if lemma == "lantern" else lemma
            rows.append(f"{number}\t{form}\t{lemma}\tX\t_\t_\t{number - 1}\tdep\t_\t_\n")
        rows.append("\n")
    (tmp_path / "corpus.conllu").write_text("".join(rows), "utf-8")
    found = dt.phrases(tmp_path / "corpus.conllu", term="lemma")
    assert found and found == dt.phrases(table(planted[:3000]), tokenizer="whitespace")


def test_raw_text_is_tagged_only_where_its_phrases_are(planted, monkeypatch):
    pytest.importorskip("en_core_web_sm")
    from dt.construction.phrasing.lemmas import Lemmatizer

    tagged, tag = [], Lemmatizer.__call__
    monkeypatch.setattr(Lemmatizer, "__call__", lambda self, batch: tagged.append(len(batch)) or tag(self, batch))
    lines = [line.replace("quartz lantern", "oil lamps" if row % 2 else "oil lamp") for row, line in enumerate(planted)]
    found = {phrase.phrase: phrase.frequency for phrase in dt.phrases(table(lines), term="lemma", lang="en")}
    assert found["oil lamp"] == sum(line.count("oil lamp") for line in lines) and "oil lamps" not in found
    assert 0 < sum(tagged) < len(lines) / 20


@pytest.mark.parametrize("text", ["One line only.", "? !", "a a a a a a a a a a a a", "New York\n" * 50])
def test_a_tiny_corpus_has_no_phrases(text):
    assert dt.phrases(table(text.splitlines())) == []


def test_mistakes_are_refused(sample, tmp_path):
    (tmp_path / "pairs.tsv").write_text("car\tfast\t3\n")
    with pytest.raises(dt.DtError, match="ready pairs"):
        dt.phrases(tmp_path / "pairs.tsv", format="pairs")
    for options, cause in [({"n": 0}, "at least 1"), ({"pos": True}, "Unknown setting"), ({"term": "lemma"}, "--lang")]:
        with pytest.raises(dt.DtError, match=cause):
            dt.phrases(sample, **options)
