"""A sense as a caller gets it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Self

import numpy as np

from dt.lexicon.senses.table import CONTEXTS, Induced
from dt.lexicon.text import Example, best_examples, has_text, open_text
from dt.models.answers import Context, UnknownTerm
from dt.models.forms import SHORTEST_STEM
from dt.models.thesaurus import Thesaurus
from parsers_adapters.terms import unaccented

EXAMPLES = 3
CANDIDATES = 40  # sentences from which the examples of a term's only sense are chosen


class Evidence(NamedTuple):
    """A sentence which says that the word, or a member of its sense, is a `label`."""

    label: str
    text: str
    input: str
    has_word: bool  # in some form; otherwise the sentence is about a member


class _SenseFields(NamedTuple):
    sense: int
    members: list[str]
    labels: list[str]


class Sense(_SenseFields):
    """It unpacks into its number `sense`, its nearest words `members`, and its is-a `labels`.

    One from the text also has its `share` of the word's uses, typical `contexts` and, for as long as the model holds
    the text, `examples` and `evidence`. In others, the share is None and those lists are empty.
    """

    share: float | None = None
    contexts: Sequence[Context] = ()
    examples: Sequence[Example] = ()
    evidence: Sequence[Evidence] = ()

    def _replace(self, **changes: Any) -> Self:
        changed = super()._replace(**changes)
        vars(changed).update(vars(self))
        return changed

    def _asdict(self) -> dict[str, Any]:
        """Ready for JSON."""
        if self.share is None:
            return super()._asdict()
        lists: dict[str, Sequence[Any]] = {name: getattr(self, name) for name in ("contexts", "examples", "evidence")}
        details = {name: [item._asdict() for item in items] for name, items in lists.items()}
        return super()._asdict() | {"share": self.share} | details


def plain_senses(columns: Any) -> list[Sense]:
    return list(map(Sense, *(columns[name].to_pylist() for name in Sense._fields)))


def described(model: Thesaurus, term: str, number: int, induced: Induced) -> Sense:
    """With its sentences, which are stored as numbers."""
    sense = Sense(number, induced.members, list(induced.labels))
    sense.share, sense.examples, sense.evidence = induced.share, [], []
    if induced.center:
        sense.contexts = [Context("bigram", *context).read_by(model.reader) for context in induced.contexts]
    else:
        with suppress(UnknownTerm):  # it may keep none
            sense.contexts = model.contexts(term, CONTEXTS)
    if has_text(model):
        text = open_text(model)
        passage = text.read(np.array(induced.sentences) if induced.sentences else text.containing([term], CANDIDATES))
        if len(passage):
            sense.examples = best_examples(text, passage, passage.find(term), EXAMPLES)
        if induced.evidence:
            passage = text.read(np.array(induced.evidence))
            places = zip(induced.labels, np.searchsorted(passage.ids, induced.evidence), strict=True)
            for label, at in places:
                terms = passage.terms[passage.offsets[at] : passage.offsets[at + 1]].to_list()
                has_word = any(_look_alike(model.split(term)[0], model.split(other)[0]) for other in terms)
                sense.evidence.append(Evidence(label, passage.text(at), passage.input(at), has_word))
    return sense


def _look_alike(word: str, other: str) -> bool:
    """As city and Cities do, or Haus and Häuser."""
    short, long = sorted(map(unaccented, (word, other)), key=len)
    stem = short[:-1] if len(short) > SHORTEST_STEM else short
    return short == long or (len(stem) >= SHORTEST_STEM and long.startswith(stem) and len(long) - len(short) <= 2)
