"""Conjunctions: `conj(cats, dogs)` and `cc(dogs, and)` become `conj_and(cats, dogs)`."""

import numpy as np

from parsers_adapters.parsers.collapsing.trees import NONE, Found, Trees, follow
from parsers_adapters.strings import Coded

CONJUNCT = "conj(:.*)?|cj"
COLLAPSED = "conj([_:].*)?|cj"
PHRASES = {
    **dict.fromkeys(["as well as", "but also", "not to mention"], "and"),
    **dict.fromkeys(["but not", "instead of", "rather than"], "negcc"),
}


def coordinate(trees: Trees) -> None:
    """Hang all conjuncts under the first, and name their arcs after the coordinator."""
    tokens, heads = trees.tokens, trees.heads
    conjunct, through = trees.labelled(CONJUNCT), trees.labelled("cd")
    # TIGER's chain runs through the coordinator, and its `cc` is a comparison.
    coordinator = through | trees.labelled("cc") & (trees.child(trees.labelled("cm|nk")) == NONE)
    previous = np.where(through[heads], heads[heads], heads)
    conjunct &= previous >= 0

    # Only UD 2 puts a coordinator under the conjunct that follows. There, a conjunct of a conjunct is no chain.
    leading = coordinator & conjunct[heads] & (tokens < heads)
    nesting = trees.child(conjunct & (trees.child(leading) != NONE)) != NONE
    first = follow(np.where(conjunct & ~nesting, previous, tokens))
    conjuncts = np.flatnonzero(conjunct)
    groups = first[previous[conjuncts]]
    markers = np.flatnonzero(leading | coordinator & (tokens > heads))
    marker_groups = first[np.where(leading[markers], previous[heads[markers]], heads[markers])]
    trees.heads[conjuncts] = groups
    if not len(markers):
        return

    # A conjunct takes its group's last coordinator before it, or else the first.
    order = np.lexsort((markers, marker_groups))
    markers, marker_groups = markers[order], marker_groups[order]
    after = np.searchsorted(marker_groups * len(tokens) + markers, groups * len(tokens) + conjuncts)
    before = np.maximum(after - 1, 0)
    chosen = np.where(marker_groups[before] == groups, before, np.minimum(after, len(markers) - 1))
    marked = marker_groups[chosen] == groups
    conjuncts, groups, used = conjuncts[marked], groups[marked], markers[chosen[marked]]

    names = np.empty(len(tokens), object)
    names[used] = trees.words(used)
    names[trees.spelled("&")] = "and"
    is_used = np.isin(tokens, used, kind="table")
    for phrase, rows in trees.phrases(PHRASES):
        rows = rows[is_used[rows].any(axis=1)]
        names[rows] = PHRASES[phrase]
        trees.detach(rows[(heads[rows][:, :, None] == rows[:, None, :]).any(axis=2)])
    trees.relabel(conjuncts, Coded.of(("conj_" + names[used]).tolist()))
    trees.hand_over(used, groups)


def propagated(trees: Trees) -> list[Found]:
    """The arcs that later conjuncts inherit: from the first one's governor, and to its subject."""
    later = np.flatnonzero(trees.labelled(COLLAPSED))
    first = trees.heads[later]
    governors, _, labels = trees.arcs(first)
    shared = (governors >= 0) & (governors != later) & ~trees.labelled(COLLAPSED)[first]
    found = [(governors[shared], later[shared], labels[shared])]

    subject = trees.child(trees.labelled("[nc]subj(:?pass)?|sb"))
    lacking = trees.tagged("VERB|AUX|ADJ|V[BVAM].*|JJ.?|ADJD")[later] & (subject[later] == NONE)
    later, subjects = later[lacking & (subject[first] >= 0)], subject[first][lacking & (subject[first] >= 0)]
    auxiliary = trees.child(trees.labelled("aux:?pass"))[later]
    active = trees.tagged("ADJ|JJ.?|VB[ZP]?")[later] | (trees.child(trees.labelled("d?obj"))[later] >= 0)
    voiced = []
    for label, passive, is_active in zip(
        trees.arcs(subjects)[2].to_list(), trees.arcs(auxiliary)[2].to_list(), active, strict=True
    ):
        base = label.removesuffix("pass").removesuffix(":")
        voiced.append(base + passive[3:] if passive.startswith("aux") else base if is_active else label)
    return [*found, (later, subjects, Coded.of(voiced))]
