"""Which words a search engine should add to which: from a model's safe pairs, a review table, or raw neighbors."""

import logging
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypedDict, TypeGuard

from dt.lexicon.synonyms import read_review, synonyms
from dt.lexicon.synonyms.pairs import CONFIDENT, CONFIDENT_GUESS, KINDS, SAME_MEANING
from dt.lexicon.synonyms.review import is_review
from dt.models import Model, ModelSource, as_model
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import Options, flag, option
from parsers_adapters.base.storage import Location, PathLike
from parsers_adapters.corpus.tables import check_matches
from parsers_adapters.corpus.wordlists import read_words
from parsers_adapters.terms import caseless

log = logging.getLogger("dt")

Rules = dict[str, list[str]]  # each word's synonyms

RAW_OPTIONS = ("neighbors", "mutual", "min_score")  # any of these asks for raw neighbors
PAIR_OPTIONS = ("kinds", "min_confidence")
RAW_NEIGHBORS, RAW_FREQUENCY = 3, 10
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


@dataclass(frozen=True, kw_only=True)
class SolrSettings(Options):
    kinds: tuple[str, ...] = option((), f"Synonyms: the kinds of pair to take. [default: {','.join(SAME_MEANING)}]")
    min_confidence: float | None = option(
        None,
        f"Synonyms: least confidence of a pair. [default: {CONFIDENT}, or {CONFIDENT_GUESS} for a guess]",
        least=0,
        most=1,
    )
    min_frequency: int | None = option(
        None, "Synonyms: least frequency of both words, if the model has counts.", least=0
    )
    words: str | None = option(None, "Synonyms: a file of words. Only these get a rule.")
    only: str | None = option(None, "Synonyms: a file of words. Only these appear, on either side of a rule.")
    exclude: str | None = option(None, "Synonyms: a file of words that never appear, not even in a phrase.")
    neighbors: int | None = option(None, "Raw neighbors instead of checked pairs: so many of a term's best.", least=1)
    mutual: bool | None = option(None, "Raw neighbors: only those that list the term too. [default: mutual]")
    min_score: float | None = option(None, "Raw neighbors: their least score.")

    def given(self, names: Sequence[str]) -> list[str]:
        """The flags of those of these options that are set."""
        return [flag(name) for name in names if getattr(self, name) not in (None, ())]


class SolrOptions(TypedDict, total=False):
    kinds: Sequence[str]
    min_confidence: float | None
    min_frequency: int | None
    words: PathLike | None
    only: PathLike | None
    exclude: PathLike | None
    neighbors: int | None
    mutual: bool | None
    min_score: float | None


def rules_from(source: ModelSource, settings: SolrSettings, most: int | None = None) -> Rules:
    """Beyond `most` rules, the weakest pairs are left out."""
    lists = WordLists(settings)
    if _is_table(source):
        links, advice = _reviewed(source, settings, lists), "Write yes in the keep column of the pairs that you want."
    else:
        model = as_model(source)
        lists.check((spelling for term in model.terms() for spelling in (term, model.split(term)[0])), "in the model")
        if settings.given(RAW_OPTIONS):
            links = _raw_neighbors(model, settings, lists)
            advice = "Raise --neighbors, lower --min-frequency, or pass --no-mutual."
        else:
            links = _safe_pairs(model, settings, lists)
            advice = "Lower --min-confidence, or pick pairs in the table of `dt synonyms MODEL -o FILE`."
    rules: Rules = {}
    left_out = set()
    for word, other in links:
        if word not in rules and len(rules) == most:
            left_out.add(word)
        elif other not in rules.setdefault(word, []):
            rules[word].append(other)
    if not rules:
        raise DtError(f"No synonyms pass the filters. {advice}")
    if left_out:
        log.warning(
            "A set holds %s rules, so the weakest %s are left out. --format solr has no limit.",
            f"{most:,}",
            f"{len(left_out):,}",
        )
    return rules


class WordLists:
    """The user's three lists, and Lucene's own demand. A term may be listed with its tag or without."""

    def __init__(self, settings: SolrSettings) -> None:
        files = settings.words, settings.only, settings.exclude
        self._entries = {file: read_words(file) for file in files if file is not None}
        self._words, self._only, self._exclude = (
            None if file is None else set(map(caseless, self._entries[file])) for file in files
        )

    def check(self, words: Iterable[str], among: str) -> None:
        """Warn of a list that has none of these words."""
        known = set(map(caseless, words)) if self._entries else set()
        for file, entries in self._entries.items():
            check_matches(file, entries, not known.isdisjoint(map(caseless, entries)), among)

    def wants(self, *spellings: str) -> bool:
        """Whether the word gets a rule of its own."""
        return self._words is None or not self._words.isdisjoint(map(caseless, spellings))

    def allows(self, word: str, term: str = "") -> bool:
        spellings = {caseless(word), caseless(term)}
        if self._only is not None and self._only.isdisjoint(spellings):
            return False
        # An analyzer that drops a stop word from a phrase leaves a gap, for which Lucene refuses the whole file.
        excluded = self._exclude and not self._exclude.isdisjoint([*spellings, *re.split(r"[-\s/]", caseless(word))])
        return not excluded and is_searchable(word)

    def links(self, term: str, other: str) -> Iterator[tuple[str, str]]:
        """A pair in both directions, as far as the lists let it."""
        if self.allows(term) and self.allows(other):
            yield from (link for link in ((term, other), (other, term)) if self.wants(link[0]))


def is_searchable(word: str) -> bool:
    """Lucene refuses a whole file for one term of which its tokenizer leaves nothing, such as `$` or `½`.

    A Lucene may be years behind Python's Unicode, so only the letters and digits of an old version count.
    """
    return not re.search(r"[\x00-\x1f]", word) and any(map(_makes_token, word))


def _makes_token(character: str) -> bool:
    categories = {unicodedata.ucd_3_2_0.category(character), unicodedata.category(character)}
    is_letter = categories <= {"Lu", "Ll", "Lt", "Lo"} and character != "〆"  # a closing mark, filed under letters
    return is_letter or "0" <= character <= "9"


def _is_table(source: ModelSource) -> TypeGuard[PathLike]:
    if not isinstance(source, str | os.PathLike):
        return False
    file = Location.of(source)
    return is_review(file) or (file.is_file() and file.base.lower().endswith(TABLE_SUFFIXES))


def _reviewed(table: PathLike, settings: SolrSettings, lists: WordLists) -> Iterator[tuple[str, str]]:
    if foreign := settings.given([*RAW_OPTIONS, *PAIR_OPTIONS, "min_frequency"]):
        raise DtError(f"{foreign[0]} does not apply to a review table, whose keep column decides.")
    kept = [row for row in read_review(table) if row.is_kept]
    lists.check((word for row in kept for word in (row.term, row.other)), "among the kept pairs")
    for row in sorted(kept, key=lambda row: (not row.is_decided, -row.confidence)):
        if not (is_searchable(row.term) and is_searchable(row.other)):
            log.warning(
                "%r / %r is left out: Lucene would refuse a term without letters or digits.", row.term, row.other
            )
        yield from lists.links(row.term, row.other)


def _safe_pairs(model: Model, settings: SolrSettings, lists: WordLists) -> Iterator[tuple[str, str]]:
    least = CONFIDENT if settings.min_confidence is None else settings.min_confidence
    for pair in synonyms(model, kinds=settings.kinds or SAME_MEANING, min_confidence=least):
        is_rare = 0 < min(pair.evidence.frequencies) < (settings.min_frequency or 0)  # 0 if the model has no counts
        if pair.is_safe(KINDS, settings.min_confidence) and not is_rare:
            yield from lists.links(pair.term, pair.other)


def _raw_neighbors(model: Model, settings: SolrSettings, lists: WordLists) -> Iterator[tuple[str, str]]:
    """Filters only remove neighbors: a weaker one never moves up."""
    if foreign := settings.given(PAIR_OPTIONS):
        raise DtError(
            f"{foreign[0]} does not apply to the raw neighbors that {settings.given(RAW_OPTIONS)[0]} asks for."
        )
    log.warning("These are raw neighbors, among them opposites and siblings. Read the file before you use it.")
    frequencies, n, mutual = model.frequencies(), settings.neighbors or RAW_NEIGHBORS, settings.mutual is not False
    least = RAW_FREQUENCY if settings.min_frequency is None else settings.min_frequency

    def usable(term: str) -> bool:
        return (not frequencies or frequencies.get(term, 0) >= least) and lists.allows(model.split(term)[0], term)

    terms = [term for term in model.terms() if usable(term) and lists.wants(term, model.split(term)[0])]
    wanted = model.similar_many(terms, n)
    others = {neighbor.term for found in wanted.values() for neighbor in found} - wanted.keys() if mutual else ()
    best = wanted | model.similar_many(filter(usable, others), n)
    links = []
    for term, found in wanted.items():
        for other, score in found:
            returned = not mutual or any(neighbor.term == term for neighbor in best.get(other, ()))
            if returned and usable(other) and (settings.min_score is None or score >= settings.min_score):
                links.append((found[0].score, model.split(term)[0], model.split(other)[0]))
    for _, word, other in sorted(links, key=lambda link: -link[0]):
        if word != other:
            yield word, other
