"""What every kind of model can be asked. A kind knows its terms; the way from a typed word to them is here."""

import re
from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, Self, runtime_checkable

import pyarrow as pa

from dt.models.answers import Neighbor, UnknownTerm
from dt.store.manifest import Manifest
from parsers_adapters import terms as spelling
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import checked, list_of_strings

if TYPE_CHECKING:
    from dt.models.forms import Forms
    from dt.models.spelling import Spellings

FAR_COMMONER = 5  # times
RARE = 20  # occurrences


@runtime_checkable
class Model(Protocol):
    """A thesaurus, a vector space or a smoothed combination.

    >>> model = dt.open_model("model")
    >>> model.resolve("file"), "file" in model, model.similarity("file", "no such word")
    (['file'], True, None)
    >>> sorted(term for term, score in model.similar("file", only=["string", "module"]))
    ['module', 'string']
    """

    manifest: Manifest

    # What each kind supplies. These take terms exactly as the model spells them.

    @abstractmethod
    def terms(self) -> Sequence[str]:
        """The terms that have neighbors."""

    @abstractmethod
    def frequencies(self) -> Mapping[str, int]:
        """Empty if the model has no counts."""

    @abstractmethod
    def _knows(self, term: str) -> bool: ...

    @abstractmethod
    def _with_tags(self, word: str) -> list[str]:
        """The terms that are this word with a tag, commonest first."""

    @abstractmethod
    def _score(self, a: str, b: str) -> float | None: ...

    @abstractmethod
    def _nearest(
        self, terms: Collection[str], n: int, pos: str | None, only: Collection[str] | None
    ) -> dict[str, list[Neighbor]]:
        """Leaves out the terms that have no neighbors at all."""

    def _frequency(self, term: str) -> int:
        return self.frequencies().get(term, 0)

    def _has_neighbors(self, term: str) -> bool:
        return self._knows(term)

    def _commonness(self, word: str) -> float:
        return self.frequency(word)

    def _reason(self, word: str) -> str:
        """Why a word has no neighbors."""
        return self._spellings.seen_otherwise(word) or "is not in the model"

    @property
    def tagging(self) -> bool | re.Pattern[str]:
        """Whether the terms have tags or, in another program's vectors, how. It is what `terms.split_tag` takes."""
        return self.manifest.get("settings", {}).get("pos", False)

    def vocabulary(self) -> Any:
        """An Arrow array of all known terms, commonest first."""
        return pa.array(self.terms(), pa.string())

    def refreshed(self) -> Self:
        """This model or, if its place on disk now holds another, that one."""
        return self

    def check(self) -> None:
        """Raise DtError if what the answers come from is damaged. Opening a model does not read all of it."""
        return

    # From words to terms.

    @checked
    def resolve(self, word: str) -> list[str]:
        """The terms that a typed word stands for, commonest first, whether or not they have neighbors.

        A lower-case model takes any letter case. A tagged one takes `run` for all its tags, and `run#verb` for some.
        """
        word = spelling.composed(word)
        if not self.tagging:
            return [term for term in self._written(word) if self._knows(term)][:1]
        if self._knows(word):
            return [word]
        bare, asked = spelling.split_tag(word) if spelling.TAG_MARK in word else spelling.split_class(word)
        terms = self._tagged(word)  # the word may hold a `#` of its own
        return terms if terms or not asked else self._fitting(asked, self._tagged(bare))

    def term_for(self, word: str) -> str:
        """The term whose neighbors `similar` gives for the word. Raises UnknownTerm."""
        for term in self.resolve(word):
            if self._has_neighbors(term):
                return term
        raise self.unknown(word)

    def split(self, term: str) -> tuple[str, str | None]:
        """One of the model's terms as its word and its tag."""
        return spelling.split_tag(term, self.tagging)

    def __contains__(self, term: str) -> bool:
        """Whether the word has neighbors."""
        return isinstance(term, str) and any(map(self._has_neighbors, self._candidates(term)))

    def frequency(self, term: str) -> int:
        """Of all the terms that the word stands for. 0 if there is none, or the model has no counts."""
        return sum(map(self._frequency, self.resolve(term)))

    # Questions.

    @checked
    def similarity(self, a: str, b: str) -> float | None:
        """None if the pair is not covered: a word is unknown, or the two have nothing in common."""
        return self._best_pair(a, b)[0]

    def closest_terms(self, a: str, b: str) -> tuple[str, str]:
        """The two words' terms that give their `similarity`: of several tags, those that score best."""
        return self._best_pair(a, b)[1]

    @checked
    def similar(
        self, term: str, n: int = 10, *, pos: str | None = None, only: Iterable[str] | None = None, fold: bool = False
    ) -> list[Neighbor]:
        """The nearest neighbors, best first. Raises UnknownTerm.

        `pos` admits only one part of speech, and `only` just the listed words, however far down they are. `fold`
        leaves out the word's own forms, and joins each neighbor's into one entry, which lists them as `forms`.
        """
        if term not in (found := self.similar_many([term], n, pos=pos, only=only, fold=fold)):
            raise self.unknown(term)
        return found[term]

    @checked
    def similar_many(
        self,
        terms: Iterable[str],
        n: int = 10,
        *,
        pos: str | None = None,
        only: Iterable[str] | None = None,
        fold: bool = False,
    ) -> dict[str, list[Neighbor]]:
        """`similar` for each word, leaving out those without neighbors."""
        if n < 0:
            raise DtError(f"The number of neighbors cannot be {n}.")
        if pos is not None:
            self._check_tags()
        if only is not None:
            only = {term for word in list_of_strings("only", only) for term in self._candidates(word)}
        taken = {word: self._first_candidate(word) for word in list_of_strings("terms", terms)}
        found = self._nearest(dict.fromkeys(taken.values()), self.forms.needed(n) if fold else n, pos, only)
        if fold:
            found = {term: self.forms.fold(term, neighbors, n) for term, neighbors in found.items()}
        return {word: found[term] for word, term in taken.items() if term in found}

    @cached_property
    def forms(self) -> "Forms":
        """Tells whether two terms are forms of one word: `model.forms.same_word("car", "cars")`."""
        from dt.models.forms import Forms

        return Forms(self)

    # What to tell whoever asked.

    def commoner_spelling(self, word: str) -> str | None:
        """The word in another letter case, if that is far commoner: `Java` for `java`. It reads only a few rows."""
        terms, own = self.resolve(word), self._commonness(word)
        bare, tag = self.split(word) if len(terms) == 1 and self.split(terms[0])[0] != word else (word, None)
        others = [spelling.with_tag(other, tag) for other in spelling.other_cases(bare, mixed=own < RARE)]
        best = max(others, key=self._commonness, default=word)
        return best if self._commonness(best) >= FAR_COMMONER * own and best in self else None

    def notes(self, word: str, term: str | None = None) -> list[str]:
        """What to say beside a word's answer: which of its terms gave it, and whether another spelling is commoner."""
        terms, notes = self.resolve(word), []
        term = term or self._first_candidate(word)
        if terms and self.tagging and term != word:
            others = ", ".join(self._counted(other) for other in terms if other != term)
            notes.append(f"Took {self._counted(term)} for {word!r}." + (f" There is also {others}." if others else ""))
        if terms and (commoner := self.commoner_spelling(word)):
            notes.append(f"{self._counted(commoner)} is far commoner than {self._counted(word)}.")
        return notes

    def rarity_note(self, word: str) -> str | None:
        """A warning, if the word is too rare for its neighbors to mean much."""
        frequency = self.frequency(self._first_candidate(word))
        return f"{word!r} is rare: it {occurs(frequency)}, so its list may be chance." if 0 < frequency < RARE else None

    def unknown(self, term: str) -> UnknownTerm:
        """Why the word has no neighbors, and what may have been meant."""
        reason = self._reason(term)
        if self.resolve(term) and (commoner := self.commoner_spelling(term)):
            reason += f". {self._counted(commoner)} is far commoner"
        return UnknownTerm(term, reason, self._spellings.close_to(term))

    @cached_property
    def _spellings(self) -> "Spellings":
        from dt.models.spelling import Spellings

        return Spellings(self)

    def _counted(self, word: str) -> str:
        return f"{word} ({frequency:,})" if (frequency := self.frequency(word)) else word

    def _check_tags(self) -> None:
        if not self.tagging:
            raise DtError(f"{getattr(self, 'folder', 'The model')} has no parts of speech. Build it with --pos.")

    def _written(self, word: str) -> list[str]:
        """How the model may spell a word. Files of vectors join a phrase's words with `_`."""
        lower = self.manifest.get("settings", {}).get("term") == "lower"
        found = spelling.lower_spellings(word) if lower else [word]
        if word.split() != [word]:
            found += [mark.join(written.split()) for written in found for mark in " _"]
        return found

    def _tagged(self, word: str) -> list[str]:
        return next(filter(None, map(self._with_tags, self._written(word))), [])

    def _fitting(self, asked: str, terms: list[str]) -> list[str]:
        """The terms with that tag or, failing that, those whose tag is its class in another tag set."""
        tags = {term: self.split(term)[1] or "" for term in terms}
        if fitting := [term for term in terms if spelling.tag_fits(asked, tags[term])]:
            return fitting
        proper = [term for term in terms if tags[term] == "PROPN" and spelling.part_of_speech(asked) == "NOUN"]
        return [term for term in terms if spelling.tag_fits(tags[term], asked)] or proper

    def _candidates(self, word: str) -> list[str]:
        """`resolve`, but never empty, and without a read where there is no choice."""
        written = self._written(spelling.composed(word))
        return (self.resolve(word) if self.tagging or len(written) > 1 else []) or [self._as_term(word)]

    def _as_term(self, word: str) -> str:
        bare, tag = self.split(word := spelling.composed(word))
        return word if self.tagging not in (True, False) else spelling.with_tag(self._written(bare)[0], tag)

    def _first_candidate(self, word: str) -> str:
        first, *others = terms = self._candidates(word)
        return next(filter(self._has_neighbors, terms), first) if others else first

    def _best_pair(self, a: str, b: str) -> tuple[float | None, tuple[str, str]]:
        pairs = [(first, second) for first in self._candidates(a) for second in self._candidates(b)]
        covered = [(score, pair) for pair in pairs if (score := self._score(*pair)) is not None]
        return max(covered, key=lambda scored: scored[0]) if covered else (None, pairs[0])


def occurs(frequency: int) -> str:
    return "occurs " + {1: "once", 2: "twice"}.get(frequency, f"{frequency:,} times")
