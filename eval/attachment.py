"""How well parsers attach words, measured against a treebank."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from tempfile import TemporaryDirectory
from typing import Any, Unpack

import numpy as np

from parsers_adapters.base.arrays import Bools, Ints, owners
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import list_of_strings, settings_from
from parsers_adapters.base.storage import Location, PathLike, Paths, listed_paths
from parsers_adapters.base.strings import Coded, having
from parsers_adapters.corpus.pieces import read_sentences
from parsers_adapters.corpus.sentences import MISSING, Arcs, Sentences
from parsers_adapters.parsers import PARSERS
from parsers_adapters.parsers.annotator import Annotator, given_models
from parsers_adapters.parsers.settings import ArcOptions, ArcSettings

ROOT, UNPARSED = -1, -2
SHORT = 10  # words, punctuation aside


def evaluate_attachment(
    treebank: Paths,
    parsers: Sequence[str] = (),
    *,
    train: Paths = (),
    parsed: Paths = (),
    **options: Unpack[ArcOptions],
) -> list[dict[str, Any]]:
    """Two rows for each parser, each parsed file and both baselines: one for short sentences, and one for all.

    A parser without a model trains on `train`, or else on the treebank's own words and tags. The options are the
    fields of `ArcSettings`.
    """
    settings, parsers = settings_from(ArcSettings, options), list_of_strings("parsers", parsers)
    treebank, train, parsed = map(listed_paths, (treebank, train, parsed))
    gold = _read(treebank)
    assert gold.arcs is not None
    names = list(dict.fromkeys([*parsers, *given_models(settings)]))
    if unknown := set(names) - PARSERS.keys():
        raise DtError(f"Unknown parser {min(unknown)!r}. Choose from {', '.join(PARSERS)}.")
    bare = replace(gold, arcs=Arcs(gold.arcs.heads[:0], gold.arcs.dependents[:0]))  # keeps its sentence boundaries
    found = {str(path): _aligned(_read([path]), gold, path) for path in parsed}
    with TemporaryDirectory() as work:
        corpus = partial(read_sentences, train) if train else lambda: iter([bare])
        arcs = Annotator.prepare(names, (), settings, corpus, Location.of(work)).parse(bare, Counter())[1]
    return _score({name: arcs[name] for name in names} | found, gold)


def _score(parses: dict[str, Arcs], gold: Sentences) -> list[dict[str, Any]]:
    assert gold.arcs is not None
    words = np.flatnonzero(_is_word(gold))
    if not len(words):
        raise DtError("The treebank holds only punctuation.")
    sentence = owners(gold.offsets)[words]
    heads = {name: _word_heads(gold.offsets, arcs, words) for name, arcs in parses.items()}
    places = np.arange(len(words))
    heads["left-branching"] = np.where(np.diff(sentence, append=-1) == 0, places + 1, ROOT)
    heads["right-branching"] = np.where(np.diff(sentence, prepend=-1) == 0, places - 1, ROOT)

    right = _word_heads(gold.offsets, gold.arcs, words)
    annotated = right != UNPARSED
    lengths = {f"<={SHORT}": annotated & (np.bincount(sentence)[sentence] <= SHORT), "all": annotated}
    rows = []
    for length, kept in lengths.items():
        if not kept.any():
            continue
        sizes = {"sentences": len(np.unique(sentence[kept])), "words": int(kept.sum())}
        for name, chosen in heads.items():
            shares = {measure: float(hit[kept].mean()) for measure, hit in hits(chosen, right).items()}
            rows.append({"parser": name, "length": length, **sizes, **shares})
    return rows


def hits(heads: Ints, right: Ints) -> dict[str, Bools]:
    """Which words have the right head; or else a true dependent as head; or else, for NED, their true grandparent."""
    directed = heads == right
    undirected = directed | (heads >= 0) & (right[np.maximum(heads, 0)] == np.arange(len(heads)))
    ned = undirected | (right >= 0) & (heads == right[np.maximum(right, 0)])
    return {"directed": directed, "undirected": undirected, "ned": ned, "parsed": heads != UNPARSED}


def as_tree(size: int, links: Sequence[tuple[int, int]]) -> list[int]:
    """One head for each token, from (head, dependent) links that may give it several or form rings.

    Of the tokens that reach the most others, the rightmost is a root, and heads are found breadth first from it; and
    so on for those that are left. A tree stays as it is.
    """
    below = defaultdict(list)
    for head, dependent in sorted(links):
        below[head].append(dependent)

    def spread(root: int, taken: dict[int, int]) -> dict[int, int]:
        heads, queue = {root: ROOT}, [root]
        for head in queue:
            new = [token for token in below[head] if token not in heads and token not in taken]
            heads |= dict.fromkeys(new, head)
            queue += new
        return heads

    heads: dict[int, int] = {}
    for root in sorted(range(size), key=lambda token: (len(spread(token, {})), token), reverse=True):
        if root not in heads:
            heads |= spread(root, heads)
    return [heads[token] for token in range(size)]


def _word_heads(offsets: Ints, arcs: Arcs, words: Ints) -> Ints:
    """Each word's head, as an index into `words`. A head that is punctuation gives way to its own head."""
    size, sentence = offsets[-1], owners(offsets)
    heads = np.full(size, ROOT)
    heads[arcs.dependents] = arcs.heads
    tangled = np.bincount(arcs.dependents, minlength=size) > 1
    above = np.append(heads, ROOT)
    for _ in range(int(np.diff(offsets).max()).bit_length()):
        above = above[above]
    order = np.argsort(arcs.dependents, kind="stable")
    links = np.column_stack([arcs.heads, arcs.dependents])[order]
    starts = np.searchsorted(arcs.dependents[order], offsets)
    for i in np.unique(sentence[tangled | (above[:-1] != ROOT)]):
        start, end = offsets[i : i + 2]
        tree = np.array(as_tree(end - start, (links[starts[i] : starts[i + 1]] - start).tolist()))
        heads[start:end] = np.where(tree == ROOT, ROOT, tree + start)

    index = np.full(size + 1, UNPARSED)
    index[words], index[ROOT] = np.arange(len(words)), ROOT
    found = heads[words]
    while (marks := index[found] == UNPARSED).any():
        found[marks] = heads[found[marks]]
    unparsed = (np.diff(starts) == 0) & (np.bincount(sentence[words], minlength=len(offsets) - 1) > 1)
    return np.where(unparsed[sentence[words]], UNPARSED, index[found])


def _is_word(gold: Sentences) -> Bools:
    """By the universal tag where a treebank has that, and otherwise by the characters."""
    if gold.tags is not None and (marks := having(gold.tags, "^PUNCT$")).any():
        return ~marks
    return ~having(gold.forms, r"^[\pP`]+$")


def _read(paths: Sequence[PathLike]) -> Sentences:
    batches = list(read_sentences(paths))
    trees = [batch.arcs for batch in batches if batch.arcs is not None]
    if len(trees) < len(batches) or not any(len(arcs.heads) for arcs in trees):
        raise DtError(f"{', '.join(map(str, paths))}: expected parsed sentences, as in a CoNLL file.")
    starts = np.cumsum([0, *(len(batch.forms) for batch in batches)])
    shifts = np.repeat(starts[:-1], [len(arcs.heads) for arcs in trees])
    tags = [batch.tags or Coded.repeat(MISSING, len(batch.forms)) for batch in batches]
    return Sentences(
        np.concatenate([[0], *(batch.offsets[1:] + start for batch, start in zip(batches, starts, strict=False))]),
        Coded.concat([batch.forms for batch in batches]),
        tags=Coded.concat(tags) if any(batch.tags for batch in batches) else None,
        arcs=Arcs(
            np.concatenate([arcs.heads for arcs in trees]) + shifts,
            np.concatenate([arcs.dependents for arcs in trees]) + shifts,
        ),
    )


def _aligned(parsed: Sentences, gold: Sentences, path: PathLike) -> Arcs:
    """The arcs of a file that has the treebank's tokens. It may split the treebank's sentences, but not join them."""
    ours, theirs, ends = gold.forms.to_list(), parsed.forms.to_list(), set(parsed.offsets.tolist())
    for number, (start, end) in enumerate(pairwise(gold.offsets.tolist()), 1):
        if ours[start:end] != theirs[start:end] or end not in ends:
            raise DtError(f"{path} differs from the treebank in sentence {number}: {' '.join(ours[start:end])[:60]!r}.")
    if len(theirs) > len(ours):
        raise DtError(f"{path} goes on past the treebank's end.")
    assert parsed.arcs is not None
    return parsed.arcs
