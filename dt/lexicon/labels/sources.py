"""Where words' hypernyms are looked up: in the stored table or, failing that, in the text."""

from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa

from dt.lexicon.labels.evidence import HALF_GROUP, entries, sightings
from dt.lexicon.labels.nouns import Nouns
from dt.lexicon.labels.table import SCHEMA, TABLE, Entry, Rows, as_rows
from dt.lexicon.patterns import Patterns, sample_of, written_forms
from dt.lexicon.text import open_text
from dt.models.thesaurus import Thesaurus
from parsers_adapters.base.arrays import Bools, Ints
from parsers_adapters.terms import lower_case

SINGLE_READS = 1000  # for more words at once, it pays to read the whole table
SEARCHED_SENTENCES = 2_000_000  # the first of the text, which are a random sample
SENTENCES_PER_FORM = 60


class StoredHypernyms:
    def __init__(self, model: Thesaurus) -> None:
        self._table, self._entry = model.table(TABLE), lru_cache(1 << 16)(self._read)
        self._whole: Rows | None = None

    def __call__(self, words: set[str]) -> Rows:
        if self._whole is None and len(words) > SINGLE_READS:
            parts = (part.cast(SCHEMA) for part in self._table.scan(SCHEMA.names))
            self._whole = pa.concat_tables([SCHEMA.empty_table(), *parts]).combine_chunks()
        if self._whole is not None:
            return self._whole
        bases = {entry.base for entry in map(self._entry, words) if entry}
        return as_rows({word: entry for word in words | bases if (entry := self._entry(word))})

    def _read(self, word: str) -> Entry | None:
        rows = self._table.rows(word)
        return None if rows is None else Entry(**rows.to_pylist()[0])


class SearchedHypernyms:
    """Matches the patterns in a sample of each word's sentences: those that hold the anchor of a sure pattern."""

    def __init__(self, model: Thesaurus, patterns: Patterns) -> None:
        self._model, self._patterns, self._text = model, patterns, open_text(model)

    def __call__(self, words: set[str]) -> Rows:
        model, nouns = self._model, Nouns(self._model, self._patterns, words)
        forms = {form for word in words for form in nouns.forms(nouns.base(word))}
        sentences: list[Ints] = [np.empty(0, np.int32)]
        for term in [term for form in forms for term in model.resolve(form)]:
            found = self._sentences(term)
            sentences.append(found[self._anchored[found]][:SENTENCES_PER_FORM])
        seen = sightings(self._patterns, self._text.read(np.concatenate(sentences)), model.settings["pos"])
        folded = set(map(lower_case, forms))
        own = [sighting for sighting in seen if lower_case(sighting.word) in folded]
        return as_rows(entries(model, self._patterns, own, words))

    def _sentences(self, term: str) -> Ints:
        found = self._text.containing([term], SEARCHED_SENTENCES)
        return found[found < SEARCHED_SENTENCES]

    @cached_property
    def _anchored(self) -> Bools:
        """Marks the sentences worth reading. A sample shows which terms the anchors are, which may be lemmas."""
        patterns = self._patterns.patterns
        sure = [pattern for pattern in patterns if pattern.group != HALF_GROUP] or patterns
        anchors = {word for pattern in sure for word in pattern.anchor[1].spellings}
        terms = {term for word in anchors for term in self._model.resolve(word)}
        sample = sample_of(self._text)
        is_anchor = written_forms(sample).lookup(lambda form: lower_case(form) in anchors, bool)
        terms.update(sample.terms[is_anchor].to_list())
        marks = np.zeros(SEARCHED_SENTENCES, bool)
        for term in terms:
            marks[self._sentences(term)] = True
        return marks
