"""`synonyms`: what each close pair of words is, how sure that is, and why.

`candidates` proposes pairs from the neighbor lists, the spelling (`variants`) and the text (`abbreviations`).
`measuring` gathers what the lists (`nearness`), the text (`usage`, `joins`) and the words (`looks`) say of each.
`judging` weighs that, `listing` adds the evidence, and `review` keeps a person's decisions.
"""

import logging
import os
from collections.abc import Iterable

from dt.lexicon.synonyms.pairs import KINDS, SAME_MEANING, Evidence, Pair, Relations, check_kinds
from dt.lexicon.synonyms.review import ReviewRow, is_review, pair_key, read_review, record_decision, write_review
from dt.models import ModelSource, as_model
from dt.models.smoothed import needed_by
from dt.store.outputs import OutputKind, guard
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import checked, list_of_strings
from parsers_adapters.base.storage import Location, PathLike

__all__ = ["Evidence", "Pair", "ReviewRow", "pair_key", "read_review", "record_decision", "synonyms", "write_review"]

log = logging.getLogger("dt")

REVIEW = OutputKind("a review table", is_review)


@checked
def synonyms(
    model: ModelSource,
    output: PathLike | None = None,
    *,
    kinds: Iterable[str] | None = None,
    min_confidence: float = 0.0,
    n: int | None = None,
    vectors: ModelSource | None = None,
    wordnet: Relations | PathLike | None = None,
    overwrite: bool = False,
) -> list[Pair]:
    """The model's close pairs, each once, the most confident first. Any model will do, but one with text does best.

    `output` is a review table to write or bring up to date. Unless `kinds` are named, it gets only variants,
    abbreviations and synonyms. Its decisions always stay; with `overwrite`, its other rows are suggested anew.
    `vectors` and `wordnet` are outside evidence, each open or as its path.

    >>> pairs = synonyms("model", kinds=["variant"])
    >>> [pair.evidence.reason for pair in pairs if {pair.term, pair.other} == {"behavior", "behaviour"}]
    ['another usual spelling']
    """
    check_kinds(listed := KINDS if kinds is None else tuple(list_of_strings("kinds", kinds)))
    if not 0 <= min_confidence <= 1 or (n or 0) < 0:
        raise DtError("The least confidence must lie between 0 and 1, and the number of pairs cannot be negative.")
    if output is not None:
        inputs = [*places_of(model), *(places_of(vectors) if vectors else ())]
        if guard(output, REVIEW, inputs=inputs, overwrite=True).exists():
            read_review(output)  # a fault in it should show before the work
    elif overwrite:
        raise DtError("--overwrite applies only to a review table. Name one with -o.")
    opened, other_vectors = as_model(model), None if vectors is None else as_model(vectors)
    relations = None if wordnet is None else _as_relations(wordnet)

    from dt.lexicon.synonyms.listing import Listing  # executors and look-ups need none of its libraries

    listing = Listing(opened, other_vectors, relations)
    pairs = listing.pairs(listing.rows(listed, min_confidence)[:n])
    if output is not None:
        to_review = [pair for pair in pairs if kinds is not None or pair.kind in SAME_MEANING]
        rows = write_review(output, to_review, suggest_anew=overwrite)
        kept, decided = sum(row.is_kept for row in rows), sum(row.is_decided for row in rows)
        log.info("Wrote %s pairs to %s: %s to keep, %s decided.", f"{len(rows):,}", output, f"{kept:,}", f"{decided:,}")
    return pairs


def _as_relations(wordnet: Relations | PathLike) -> Relations:
    if isinstance(wordnet, Relations):
        return wordnet
    if not isinstance(wordnet, str | os.PathLike):
        raise DtError(f"Expected a wordnet or its path, not a {type(wordnet).__name__}.")
    from dt.lexicon.wordnets.relations import open_relations  # few runs need the readers

    return open_relations(wordnet)


def places_of(model: ModelSource) -> list[Location]:
    """The files and folders that a model is read from, for the guard of an output."""
    place = model if isinstance(model, str | os.PathLike | Location) else getattr(model, "folder", None)
    return [] if place is None else list(needed_by(Location.of(place)))
