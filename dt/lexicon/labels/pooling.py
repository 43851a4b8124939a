"""A sense's labels: the hypernyms that its word and its members agree on."""

from collections.abc import Callable, Sequence
from functools import cache, partial

from dt.lexicon.frequencies import token_count
from dt.lexicon.labels.election import Label, elect
from dt.lexicon.labels.evidence import noun_of, own_patterns
from dt.lexicon.labels.nouns import FEWEST_TOKENS
from dt.lexicon.labels.sources import SearchedHypernyms, StoredHypernyms
from dt.lexicon.labels.table import TABLE, Rows, as_rows
from dt.lexicon.patterns import read_patterns
from dt.lexicon.text import has_text, open_text
from dt.models.thesaurus import Thesaurus
from parsers_adapters.base.storage import PathLike

MEMBERS = 40  # that vote. More would agree on ever more general labels
BATCH = 2000  # senses

Hypernyms = Callable[[set[str]], Rows]  # gives at least the rows of these words and of their base forms


class Labeller:
    """Threads may share it."""

    def __init__(self, hypernyms: Hypernyms, model: Thesaurus) -> None:
        self._hypernyms, self._tagged = hypernyms, model.settings.get("pos", False)
        self._noun_of = cache(partial(noun_of, tagged=self._tagged))
        self.has_little_text = token_count(model.manifest) < FEWEST_TOKENS

    def labels(self, term: str, members: Sequence[str], n: int = 3) -> list[Label]:
        """The best labels of the sense of `term` that has these members, which come nearest first.

        There are none where the evidence is thin, or a tag says that the term is no noun.
        """
        return self.label_all([(term, members)], n)[0]

    def label_all(self, senses: Sequence[tuple[str, Sequence[str]]], n: int) -> list[list[Label]]:
        """`labels` for each term with its members."""
        found: list[list[Label]] = [[] for _ in senses]
        nouns = [at for at, (term, _) in enumerate(senses) if self._noun_of(term)]
        for start in range(0, len(nouns), BATCH):
            batch = nouns[start : start + BATCH]
            elections = [self._voters(*senses[at]) for at in batch]
            rows = self._hypernyms(set().union(*elections))
            for at, labels in zip(batch, elect(elections, rows, n), strict=True):
                found[at] = labels
        return found

    def _voters(self, term: str, members: Sequence[str]) -> list[str]:
        terms = [term, *members[:MEMBERS]]
        return [noun for noun in map(self._noun_of, terms) if noun] if self._tagged else terms


def open_labeller(model: Thesaurus, patterns: PathLike | None = None, words: Sequence[str] | None = None) -> Labeller:
    """It uses the table `hypernyms`. If there is none or `patterns` names a file, it searches the text instead.

    That suits only a few words. If `words` are given, one search for those serves all questions. Without text, or
    without patterns for its language, there are no labels.
    """
    if patterns is None and TABLE in model.manifest["rows"]:
        return Labeller(StoredHypernyms(model), model)
    chosen = None
    if has_text(model):
        chosen = own_patterns(open_text(model)) if patterns is None else read_patterns(patterns)
    if chosen is None:
        return Labeller(lambda _: as_rows({}), model)
    search = SearchedHypernyms(model, chosen)
    if words is None:
        return Labeller(search, model)
    rows = search(set(words))
    return Labeller(lambda _: rows, model)
