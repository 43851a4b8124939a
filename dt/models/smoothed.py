"""Several models as one, combined pair by pair: precise models that miss words, with broad ones that fill the gaps."""

import os
import random
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean, pstdev
from typing import Any

import pyarrow as pa

from dt.models import Model, open_model
from dt.models.answers import Neighbor
from dt.models.means import METHODS as METHODS
from dt.models.members import find_member, fingerprint, store_address
from dt.models.stored import current_manifest, replaced, unpickle
from dt.models.words import Words
from dt.store.draft import drafting
from dt.store.manifest import InputRecord, Manifest, read_manifest
from dt.store.opening import open_manifest
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.marks import digest
from parsers_adapters.base.options import checked
from parsers_adapters.base.storage import Location, PathLike, listed_paths
from parsers_adapters.terms import composed, split_part, tag_fits

KIND, FORMAT_VERSION = "smoothed", 1

SAMPLE_VOCABULARY = 10_000  # a model's scale is measured on pairs of its most frequent terms
SAMPLE_TERMS = 1000
SAMPLE_PAIRS = 10_000
CANDIDATES = 50  # neighbors that each member proposes, at least


@dataclass(frozen=True)
class Member:
    """A model, with the mean and standard deviation of its scores."""

    words: Words
    mean: float
    deviation: float

    def standardize(self, score: float) -> float:
        return (score - self.mean) / self.deviation

    def measured_on(self, scores: Iterable[float | None]) -> "Member | None":
        """With the scale of these scores, if those that are covered vary."""
        covered = [score for score in scores if score is not None]
        return replace(self, mean=fmean(covered), deviation=pstdev(covered)) if len(set(covered)) > 1 else None


class Smoothed(Model):
    """A pair's score combines the members' standardised scores. Its terms are the members' words, without tags."""

    takes_tags = True  # `car#NOUN` is passed on to members that have tags

    def __init__(
        self, members: Sequence[Member], method: str, manifest: Manifest | None = None, folder: Location | None = None
    ) -> None:
        if method not in METHODS:
            raise DtError(f"--method must be one of {', '.join(METHODS)}, not {method!r}.")
        self.members, self.method = members, method
        self.manifest = manifest or {"kind": KIND, "method": method}
        self._folder = folder  # if it is stored

    @staticmethod
    def of(models: Iterable[Model], method: str = "max") -> "Smoothed":
        """Combine open models. Each one's scale is fixed now, so a score never depends on what else is asked."""
        members = []
        for number, model in enumerate(models, 1):
            words = Words(model)
            member = Member(words, 0, 1).measured_on(model.similarity(a, b) for a, b in _sample(words))
            if member is None:
                raise DtError(f"Model {number} covers too few pairs for its scores to be standardised.")
            members.append(member)
        return Smoothed(members, method)

    @staticmethod
    def open(path: PathLike | Location) -> "Smoothed":
        folder = Location.of(path)
        manifest = open_manifest(folder, KIND, FORMAT_VERSION)
        members = [
            Member(Words(open_model(find_member(folder, entry))), entry["mean"], entry["deviation"])
            for entry in manifest["inputs"]
        ]
        return Smoothed(members, manifest["method"], manifest, folder)

    def refreshed(self) -> "Smoothed":
        if self._folder is None or current_manifest(self._folder) == self.manifest:
            return self
        return Smoothed.open(self._folder)

    def check(self) -> None:
        for member in self.members:
            member.words.model.check()

    def __reduce__(self) -> tuple[Any, ...]:
        if self._folder is None:
            return Smoothed, (self.members, self.method, self.manifest)
        return unpickle, (_reopen, self._folder, digest(self.manifest))

    def standardized_on(self, pairs: Sequence[tuple[str, str]]) -> "Smoothed":
        """With scales measured on a benchmark's own pairs. A member that covers too few of them keeps its scale."""
        members = [
            member.measured_on(member.words.similarity(a, b) for a, b in pairs) or member for member in self.members
        ]
        return Smoothed(members, self.method)

    @checked
    def resolve(self, word: str) -> list[str]:
        word = composed(word)
        if self._has_neighbors(word):
            return [word]
        models = [member.words.model for member in self.members]
        return list(dict.fromkeys(model.split(term)[0] for model in models for term in model.resolve(word)))

    def _score(self, a: str, b: str) -> float | None:
        scores = ((member, member.words.similarity(a, b)) for member in self.members)
        covered = [member.standardize(score) for member, score in scores if score is not None]
        return METHODS[self.method](covered) if covered else None

    def _nearest(
        self, terms: Collection[str], n: int, pos: str | None, only: Collection[str] | None
    ) -> dict[str, list[Neighbor]]:
        """The members' own neighbors or else the listed words, ranked by their smoothed scores."""
        terms = [term for term in terms if self._has_neighbors(term)]
        if only is None:
            candidates = self._proposed(terms, max(n, CANDIDATES), pos)
        else:
            listed = {word for word in only if self._knows(word) and (pos is None or self._can_be(word, pos))}
            candidates = dict.fromkeys(terms, listed)
        return {term: self._rank(term, near - {term, split_part(term)[0]})[:n] for term, near in candidates.items()}

    def _proposed(self, terms: list[str], n: int, pos: str | None) -> dict[str, set[str]]:
        candidates: dict[str, set[str]] = {term: set() for term in terms}
        for words in self._words(tagged=pos is not None):
            own = {term: words.terms(words.spell(term)) for term in terms}
            found = words.model.similar_many([form for forms in own.values() for form in forms], n, pos=pos)
            for term, forms in own.items():
                near = {words.split(neighbor.term)[0] for form in forms for neighbor in found.get(form, ())}
                candidates[term] |= near - {words.split(form)[0] for form in forms}
        return candidates

    def _words(self, *, tagged: bool) -> list[Words]:
        """Of all members, or of those with tags."""
        return [member.words for member in self.members if not tagged or member.words.model.tagging]

    def _can_be(self, word: str, pos: str) -> bool:
        models = [words.model for words in self._words(tagged=True)]
        return any(tag_fits(pos, model.split(term)[1]) for model in models for term in model.resolve(word))

    def _check_tags(self) -> None:
        if not self._words(tagged=True):
            raise DtError("None of the smoothed models has parts of speech. Build one with --pos.")

    def _candidates(self, word: str) -> list[str]:
        return [composed(word)]  # each member finds its own spelling

    def _first_candidate(self, word: str) -> str:
        return next(iter(self.resolve(word)), word)

    def _rank(self, term: str, others: set[str]) -> list[Neighbor]:
        scored = [Neighbor(other, score) for other in others if (score := self._score(term, other)) is not None]
        return sorted(scored, key=lambda neighbor: (-neighbor.score, neighbor.term))

    def _frequency(self, term: str) -> int:
        return max(member.words.frequency(term) or member.words.model.frequency(term) for member in self.members)

    def frequencies(self) -> Mapping[str, int]:
        return self._frequencies if any(self._frequencies.values()) else {}

    def terms(self) -> Sequence[str]:
        return list(self._frequencies)

    def vocabulary(self) -> Any:
        return pa.array(sorted(self._frequencies, key=lambda word: -self._frequencies[word]), pa.string())

    def __contains__(self, term: str) -> bool:
        return isinstance(term, str) and any(map(self._has_neighbors, self.resolve(term)))

    def _knows(self, term: str) -> bool:
        return bool(self.resolve(term))

    def _has_neighbors(self, term: str) -> bool:
        return any(member.words.terms(term) for member in self.members)

    def _with_tags(self, word: str) -> list[str]:
        return []

    def _reason(self, word: str) -> str:
        for member in self.members:
            if member.words.model.resolve(word):
                return member.words.model.unknown(word).reason
        return self._spellings.seen_otherwise(word) or "is in none of the smoothed models"

    @cached_property
    def _frequencies(self) -> dict[str, int]:
        """Each word's largest frequency in a member."""
        largest: dict[str, int] = {}
        for words in (member.words for member in self.members):
            own, frequencies = dict[str, int](), words.frequencies
            for term in words.model.terms():
                word = words.split(term)[0]
                own[word] = own.get(word, 0) + frequencies.get(term, 0)
            largest |= {word: max(frequency, largest.get(word, 0)) for word, frequency in own.items()}
        return largest


@checked
def smooth(models: Iterable[PathLike], output: PathLike, method: str = "max", *, overwrite: bool = False) -> Smoothed:
    """Combine stored models, and save the result in the folder `output`. It refers to them, and copies nothing.

    >>> _ = dt.build("corpus.txt", "precise", features="trigram")
    >>> "file" in smooth(["precise", "model"], "smoothed")
    True
    """
    paths = listed_paths(models)
    locations, folder = list(map(Location.of, paths)), Location.of(output)
    if len(locations) < 2:
        raise DtError("Name at least two models to smooth.")
    opened = list(map(open_model, locations))
    needed = [member for location in locations for member in needed_by(location)]
    with drafting(folder, inputs=needed, overwrite=overwrite) as draft:
        members = Smoothed.of(opened, method).members
        inputs: list[InputRecord] = [
            {
                "name": location.path if location.is_local else location.name + store_address(path),
                "relative": os.path.relpath(location.path, folder.path),
                "fingerprint": fingerprint(location),
                "mean": member.mean,
                "deviation": member.deviation,
            }
            for path, location, member in zip(paths, locations, members, strict=True)
        ]
        draft.publish({"kind": KIND, "format_version": FORMAT_VERSION, "method": method, "inputs": inputs})
    return Smoothed(members, method, read_manifest(folder), folder)


def _reopen(folder: Location, version: str) -> Smoothed:
    if digest(current_manifest(folder)) != version:
        raise replaced(folder)
    return Smoothed.open(folder)


def needed_by(location: Location) -> list[Location]:
    """A model and, if it is smoothed, all that it is made of."""
    if location.is_file() or (manifest := read_manifest(location))["kind"] != KIND:
        return [location]
    return [location, *(part for entry in manifest["inputs"] for part in needed_by(find_member(location, entry)))]


def unrelated(model: Model) -> float:
    """The model's score for words that have nothing in common: 0 or, once standardised, the lowest image of 0."""
    if isinstance(model, Smoothed):
        return min(member.standardize(unrelated(member.words.model)) for member in model.members)
    return 0.0


def _sample(words: Words) -> list[tuple[str, str]]:
    """The same random pairs whenever the model is the same. Few terms, so that few rows are read."""
    draw, vocabulary = random.Random(0), words.by_frequency[:SAMPLE_VOCABULARY]
    terms = draw.sample(vocabulary, min(SAMPLE_TERMS, len(vocabulary)))
    pairs = [(a, b) for place, a in enumerate(terms) for b in terms[:place]]
    return draw.sample(pairs, min(SAMPLE_PAIRS, len(pairs)))
