"""`examples`: a word's sentences, perhaps only those in which it has one context or one sense."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from dt.lexicon.text import Example, Passage, Text, best_examples, open_text
from dt.models import ModelSource, as_thesaurus
from dt.models.readings import BLANK
from dt.models.thesaurus import Thesaurus
from parsers_adapters.base.arrays import Floats, Ints
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import checked
from parsers_adapters.corpus.sentences import MISSING
from parsers_adapters.features import NGRAM_SOURCES, slots_of

SPARE_SENTENCES = 40  # the examples are chosen from twice their number and this many more
LARGEST_READ = 4096  # sentences
PER_MARGIN = 6.0  # what it adds to a sentence's quality that its sense is clear

Margins = Callable[[Passage, Ints], Floats]  # by how much each token is nearer to one sense than to all others


@checked
def examples(
    model: ModelSource, word: str, *, context: str | None = None, sense: int | None = None, n: int = 10
) -> list[Example]:
    """The word's best sentences, as they were written. Raises UnknownTerm, and DtError if the model holds no text.

    `context` is one of the word's contexts, as `open ___` or `(open,@)`. `sense` is a number that `senses` gives.

    >>> example = examples("model", "file", context="open ___", n=1)[0]
    >>> example.text[example.start - 5 : example.end]
    'open file'
    """
    thesaurus = as_thesaurus(model)
    text, terms = open_text(thesaurus), thesaurus.resolve(word)
    if n < 0:
        raise DtError(f"The number of examples cannot be {n}.")
    if not terms:
        raise thesaurus.unknown(word)
    margins = None
    if sense is not None:
        from dt.lexicon.senses.disambiguation import margins_for  # other examples need not wait for it

        terms, margins = [thesaurus.normalize(word)], margins_for(thesaurus, word, sense)
    uses = [use for term in terms for use in _uses(thesaurus, term, context)]
    if not uses:
        return []

    def find(use: Use, passage: Passage) -> Ints:
        tokens = use.find(passage)
        return tokens if margins is None else tokens[margins(passage, tokens) >= 0]

    enough = n if context is not None else 2 * n + SPARE_SENTENCES
    found = [_search(text, use.terms, partial(find, use), enough, n) for use in uses]
    passage = text.read(np.concatenate(found))
    tokens = np.unique(np.concatenate([find(use, passage) for use in uses]))
    merits = None if margins is None else PER_MARGIN * margins(passage, tokens)
    return best_examples(text, passage, tokens, n, merits)


@dataclass(frozen=True)
class Use:
    """A term in a feature or, without slots, anywhere. `(a,@,b)` may be a trigram or a labelled arc."""

    term: str
    slots: list[str | None]
    as_ngram: bool = True
    as_arc: bool = False

    @property
    def terms(self) -> list[str]:
        """Those that a sentence must hold. An arc's label is none."""
        return [self.term, *filter(None, self.slots[-2:] if self.as_arc else self.slots)]

    def find(self, passage: Passage) -> Ints:
        if not self.slots:
            return passage.find(self.term)
        terms, tokens = passage.terms.to_list(), passage.find(self.term)
        places = zip(tokens.tolist(), passage.sentence_of(tokens).tolist(), strict=True)
        return tokens.compress([self.slots in self._features(passage, terms, *place) for place in places])

    def _features(self, passage: Passage, terms: list[str], token: int, sentence: int) -> Iterator[list[str | None]]:
        start = token - self.slots.index(None)
        end = start + len(self.slots)
        if self.as_ngram and passage.offsets[sentence] <= start and end <= passage.offsets[sentence + 1]:
            yield [None if at == token else terms[at] for at in range(start, end)]
        for head, dependent, label in passage.arcs(sentence):
            if token in (head, dependent):
                ends = [None if at == token else terms[at] for at in (dependent, head)]
                yield ends if label in (MISSING, "") else [label, *ends]


def _uses(model: Thesaurus, term: str, context: str | None) -> list[Use]:
    """What the context may stand for, as a feature or as its reading."""
    if context is None:
        return [Use(term, [])]
    slots = slots_of(context) or slots_of(model.feature_for(term, context) or "")
    if slots and (len(slots) == 2 or slots[0] is not None):
        sources = model.manifest["sources"]
        has_arcs = not set(sources) <= set(NGRAM_SOURCES)
        ngram = "bigram" if len(slots) == 2 else "trigram" if slots[1] is None else None
        as_ngram = ngram in sources or not has_arcs or (ngram == "bigram" and not _has_bare_arcs(model, term))
        return [Use(term, slots, as_ngram, has_arcs)]
    before, blank, after = (part.strip() for part in context.partition(BLANK))
    if blank and (before or after):  # words beside it, which need not be among the features that it keeps
        sides = [model.resolve(side) if side else [""] for side in (before, after)]
        return [Use(term, [slot for slot in (left, None, right) if slot != ""]) for left, right in product(*sides)]
    if ": " in context:  # a relation that this term lacks
        return []
    raise DtError(f"{context!r} is no context. Give one as `dt contexts` shows it, such as 'the ___' or '(the,@)'.")


def _has_bare_arcs(model: Thesaurus, term: str) -> bool:
    """Whether a feature of two slots may be an arc without a label."""
    return term not in model or any(len(slots_of(context.feature)) == 2 for context in model.contexts(term))


def _search(text: Text, terms: list[str], find: Callable[[Passage], Ints], enough: int, n: int) -> Ints:
    """The index only knows which sentences hold the terms, so those are read until `find` accepts enough."""
    found: list[int] = []
    distinct: set[str] = set()
    size = 2 * n + SPARE_SENTENCES
    for block in text.search(terms):
        while len(block) and (len(found) < enough or len(distinct) < n):
            passage, block = text.read(block[:size]), block[size:]
            sentences = np.unique(passage.sentence_of(find(passage)))
            found += passage.ids[sentences].tolist()
            distinct.update(map(passage.text, sentences))
            size = min(2 * size, LARGEST_READ)
        if len(found) >= enough and len(distinct) >= n:
            break
    return np.array(found, np.int32)
