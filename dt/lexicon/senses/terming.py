"""Making new sentences into terms as a model's own were made, and finding one term in them."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import pyarrow.compute as pc

from dt.models.thesaurus import Thesaurus
from parsers_adapters.base.arrays import Ints, offsets_of, owners
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.storage import PathLike
from parsers_adapters.base.strings import Coded, Strings, having, matches
from parsers_adapters.corpus.phrases import Phrases
from parsers_adapters.corpus.sentences import Written
from parsers_adapters.corpus.tokenizers import tokenize
from parsers_adapters.sources import tagged, words_of
from parsers_adapters.terms import word_of

if TYPE_CHECKING:
    from parsers_adapters.parsers.annotator import Annotator


@dataclass(frozen=True)
class Found:
    """Sentences as terms, those of the given lines that hold the term, and its first token in each."""

    terms: Coded
    offsets: Ints
    lines: Ints
    tokens: Ints


@dataclass(frozen=True)
class Termer:
    model: Thesaurus
    term: str
    phrases: list[Phrases]  # joined one after the other
    annotator: "Annotator | None"

    @classmethod
    def of(cls, model: Thesaurus, term: str, known: Strings, lang: str | None, pipeline: PathLike | None) -> Self:
        """No `known` phrase may swallow the term: in `bass guitar`, the word is still there."""
        word = word_of(term, model.tagging)
        phrases = (word_of(phrase, model.tagging) for phrase in known.filter(matches(known, r"\S \S")).to_pylist())
        others = [phrase for phrase in phrases if f" {word} " not in f" {phrase} "]
        lists = [[word], others] if " " in word else [others]
        joiners = [Phrases.of(listed, model.settings["tokenizer"]) for listed in lists if listed]
        return cls(model, term, joiners, _annotator(model, lang, pipeline))

    def find(self, lines: list[str]) -> Found:
        settings = self.model.settings
        encoded = [line.replace("\n", " ").encode(errors="replace") + b"\n" for line in lines]
        sentences = tokenize(b"".join(encoded), settings["tokenizer"])
        written: Written = sentences.written  # type: ignore[assignment]
        line_starts = offsets_of(np.array(list(map(len, encoded))))
        line_of = np.searchsorted(line_starts, written.starts[sentences.offsets[:-1]], "right") - 1
        if not len(sentences):
            return Found(sentences.forms, sentences.offsets, line_of, line_of)
        if self.annotator is not None:
            sentences = self.annotator(sentences, Counter())[0]

        terms, offsets, tags = words_of(sentences, settings["term"]), sentences.offsets, sentences.tags
        for phrases in self.phrases:
            joined = phrases.join(terms, offsets)
            terms, offsets, tags = joined.words, joined.places[offsets], tags and tags[joined.lasts]
        terms = tagged(terms, tags) if settings["pos"] else terms
        tokens = np.flatnonzero(self._is_term(terms, offsets))
        holding, firsts = np.unique(owners(offsets)[tokens], return_index=True)
        return Found(terms, offsets, line_of[holding], tokens[firsts])

    def _is_term(self, terms: Coded, offsets: Ints) -> Ints:
        """At the start of a sentence, it may have a capital."""
        exact, capital = (
            terms.codes == pc.index(terms.values, spelled).as_py()
            for spelled in (self.term, self.term[0].upper() + self.term[1:])
        )
        starts = np.roll(having(terms, r'^[.!?:"“„«(](#.*)?$'), 1)
        starts[offsets[:-1]] = True
        return np.asarray(exact | (capital & starts))


def _annotator(model: Thesaurus, lang: str | None, pipeline: PathLike | None) -> "Annotator | None":
    settings, given = model.settings, lang is not None or pipeline is not None
    is_needed = {"tags": settings["pos"], "lemmas": settings["term"] == "lemma"}
    needs = tuple(name for name in is_needed if is_needed[name])
    if not needs:
        if given:
            raise DtError(f"{model.folder} has neither tags nor lemmas, so --lang and --pipeline do not apply.")
        return None
    from parsers_adapters.parsers.annotator import Annotator
    from parsers_adapters.parsers.settings import ArcSettings

    if not given:
        lang, pipeline = settings.get("lang"), settings.get("pipeline")
    tagging = ArcSettings(lang=lang, pipeline=None if pipeline is None else str(pipeline))
    if tagging.spacy_pipeline() is None:
        raise DtError(f"{model.folder} has {' and '.join(needs)}, so new sentences need a tagger. Pass --lang.")
    return Annotator((), needs, tagging, tagging.spacy_pipeline(), {})
