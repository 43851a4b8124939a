"""What `synonyms` takes and answers with."""

from typing import NamedTuple, Protocol, runtime_checkable

from parsers_adapters.base.errors import DtError

VARIANT, ABBREVIATION, SYNONYM = SAME_MEANING = ("variant", "abbreviation", "synonym")
INFLECTION, OPPOSITE, RELATED = ("inflection", "opposite", "related")
KINDS = (*SAME_MEANING, INFLECTION, OPPOSITE, RELATED)
CONFIDENT = 0.7  # the least confidence of a pair in the default export
CONFIDENT_GUESS = 0.8  # the same, if no definition, rule of spelling or outside evidence backs the pair
USED_ALIKE, LETTER_APART, FIRST_LETTERS, SOME_LETTERS = GUESSES = (
    "used alike",
    "one letter apart",
    "its first letters",
    "some of its letters",
)


@runtime_checkable
class Relations(Protocol):
    """A wordnet, as `dt.lexicon.wordnets.relations.open_relations` opens it."""

    def relation(self, a: str, b: str) -> str | None:
        """Either "synonyms", "antonyms" or "neither", or None if it lacks a word."""


class Evidence(NamedTuple):
    reason: str  # why the pair was looked at, in words
    frequencies: tuple[int, int]  # in any letter case; 0 if the model has no counts
    contexts: list[str]  # the most telling ones that the two share
    patterns: dict[str, int]  # how often the two stand in one sentence, in `X and Y`, and so on
    example: str | None
    caution: str | None  # why the pair is not exported by default, however confident, such as "number"


class Pair(NamedTuple):
    """`term` is the commoner word, and `confidence` the chance that the two are what `kind` says.

    The kind `related` claims nothing. There, `confidence` is the chance that the two mean the same after all.
    """

    term: str
    other: str
    kind: str
    confidence: float
    evidence: Evidence

    def is_safe(self, kinds: tuple[str, ...] = SAME_MEANING, min_confidence: float | None = None) -> bool:
        """Whether an export holds the pair without a review."""
        if min_confidence is None:
            min_confidence = CONFIDENT_GUESS if self.evidence.reason in GUESSES else CONFIDENT
        return self.kind in kinds and self.confidence >= min_confidence and not self.evidence.caution

    def as_json(self) -> dict[str, object]:
        return self._asdict() | {"evidence": self.evidence._asdict()}


def check_kinds(kinds: tuple[str, ...]) -> None:
    if unknown := set(kinds) - set(KINDS):
        raise DtError(f"{min(unknown)!r} is no kind of pair. Choose from {', '.join(KINDS)}.")
