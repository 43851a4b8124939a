"""Prepositions move into the label of an arc from their governor to their object."""

from typing import Any

import numpy as np

from parsers_adapters.arrays import Bools, Ints
from parsers_adapters.parsers.collapsing.coordination import COLLAPSED
from parsers_adapters.parsers.collapsing.trees import NONE, Found, Trees
from parsers_adapters.strings import Coded

_BEFORE = {
    "to": "according,close,compared,contrary,due,near,next,owing,preliminary,preparatory,previous,prior,pursuant,"
    "subsequent,thanks,as,in addition,with regard,with respect",
    "of": "ahead,alongside,as,because,exclusive,inside,instead,irrespective,off,out,outside,regardless,by means,"
    "in case,in front,in lieu,in place,in spite,on account,on behalf,on top",
    "from": "across,apart,as,aside,away,far",
    "with": "along,compared,together,in accordance",
    "for": "as,except",
    "on": "based,depending",
    "by": "close,followed",
    "as": "such",
    "per": "as",
}
PHRASES = [f"{start} {last}" for last, starts in _BEFORE.items() for start in starts.split(",")]
# A German preposition that has merged with its article counts as the plain one.
_MERGED = {
    "an": "am ans",
    "auf": "aufs",
    "bei": "beim",
    "durch": "durchs",
    "für": "fürs",
    "hinter": "hinterm hinters",
    "in": "im ins",
    "über": "überm übers",
    "um": "ums",
    "unter": "unterm unters",
    "von": "vom",
    "vor": "vorm vors",
    "zu": "zum zur",
}
PLAIN = {merged: plain for plain, forms in _MERGED.items() for merged in forms.split()}

ADPOSITION = "ADP|APPR|APPRART|APPO|IN|TO"
NOMINAL = "NOUN|PROPN|PRON|N[NE]|P(PER|RF|DS|IS|RELS|WS)"
BEFORE_GERUND = "about|after|at|before|by|despite|for|from|in|into|of|on|through|to|upon|with|without"


def collapse_prepositions(trees: Trees) -> Found:
    """Returns the arcs that do not fit in a tree: in `to and from Rome`, the object has two."""
    names = np.empty(len(trees.tokens), object)  # of prepositions
    objects = np.full(len(trees.tokens), NONE)  # for each token that heads a prepositional phrase
    clausal = trees.labelled("pcomp")
    _join_phrases(trees, names)
    _find_heads(trees, names, objects)
    clausal |= _find_markers(trees, names, objects)

    # Of `to Rome and to Paris` remain prep_to and conj_and; of `to Rome and from Paris`, prep_to and prep_from.
    tops = np.flatnonzero(objects >= 0)
    heads, below = trees.heads[tops], objects[tops]
    later = trees.labelled(COLLAPSED)[tops]
    repeated = later & (names[tops] == names[heads])
    above = np.where(later, trees.heads[heads], heads)
    governors = np.where(repeated, objects[heads], above)

    passive = trees.child(trees.labelled("aux:?pass")) != NONE
    agent = trees.labelled("(obl:)?agent|sbp")[tops] | (names[tops] == "by") & passive[governors]
    labels = np.where(clausal[below], "prepc_", "prep_").astype(object) + names[tops]
    labels[agent & ~clausal[below]] = "agent"
    labels[repeated] = trees.arcs(tops[repeated])[2].to_list()

    gone = tops != below
    _, single = np.unique(below, return_index=True)
    trees.heads[below[single]] = governors[single]
    trees.relabel(below[single], Coded.of(labels[single].tolist()))
    trees.hand_over(tops[gone], above[gone])
    extra = np.ones(len(tops), bool)
    extra[single] = False
    extra &= ~repeated & (trees.heads[below] >= 0)
    shared = below[extra]
    return trees.heads[shared], shared, Coded.of(labels[extra].tolist())


def _join_phrases(trees: Trees, names: Any) -> None:
    """Make `because of` one token, which stands where its last word does."""
    has_object = trees.child(trees.labelled("pobj|pcomp"))
    modifier = trees.labelled("prep|advmod|agent")
    free = np.ones(len(names), bool)
    members, heirs = [], []
    for phrase, rows in trees.phrases(PHRASES):
        inner = (trees.heads[rows][:, :, None] == rows[:, None, :]).any(axis=2)
        top = rows[np.arange(len(rows)), inner.argmin(axis=1)]
        good = (inner | (trees.heads[rows] == trees.heads[top, None])).all(axis=1) & free[rows].all(axis=1)
        good &= modifier[top] & (has_object[rows] > rows[:, -1:]).any(axis=1)
        rows, top = rows[good], top[good]
        free[rows] = False
        trees.heads[rows[:, -1]] = trees.heads[top]
        names[rows[:, -1]] = phrase.replace(" ", "_")
        members.append(rows[:, :-1].ravel())
        heirs.append(rows[:, -1].repeat(rows.shape[1] - 1))
    if members:
        joined = np.concatenate(heirs)
        trees.relabel(joined, Coded.repeat("prep", len(joined)))
        trees.hand_over(np.concatenate(members), joined)


def _find_heads(trees: Trees, names: Any, objects: Ints) -> None:
    """Where the preposition governs its object: Stanford, spaCy's English, and TIGER."""
    heads, adposition = trees.heads, trees.tagged(ADPOSITION)
    english = trees.child(trees.labelled("pobj|pcomp") & ~adposition & ~trees.tagged("ADV|RB"))
    kernel = trees.labelled("nk") & (adposition | trees.labelled("op|pg|sbp|cvc"))[heads]
    nominal = trees.child(kernel & trees.tagged(NOMINAL))
    german = np.where(nominal >= 0, nominal, trees.child(kernel))
    found = np.maximum(english, german)

    first = trees.labelled("prep|agent|dative|mo|mnr|op|pg|sbp|cvc")
    later = trees.labelled(COLLAPSED) & first[heads]
    sharing = first & (found == NONE) & adposition
    found[sharing] = found[trees.child(later)[sharing]]
    first &= (found >= 0) & (trees.child(later & (found == NONE)) == NONE)
    tops = np.flatnonzero(first | later & first[heads])
    objects[tops] = found[tops]
    plain = tops[~names[tops].astype(bool)]
    names[plain] = _plain(trees, plain)

    # In TIGER's flat phrases, the article and adjectives hang under the preposition too.
    beside = kernel & (objects[heads] >= 0) & (objects[heads] != trees.tokens)
    trees.heads[beside] = objects[heads[beside]]


def _find_markers(trees: Trees, names: Any, objects: Ints) -> Bools:
    """Where the object governs its preposition: Universal Dependencies. Returns which objects are clauses."""
    heads = trees.heads
    subjectless = trees.child(trees.labelled("[nc]subj.*")) == NONE
    gerund = trees.labelled("acl|advcl") & trees.spelled(".+ing") & subjectless
    marker = trees.labelled("case") | trees.labelled("mark") & trees.spelled(BEFORE_GERUND) & gerund[heads]
    marked = trees.child(marker) != NONE
    first = marked & (trees.labelled("(obl|nmod)(:.*)?") & ~trees.labelled("nmod:poss") | gerund)
    top = first | marked & trees.labelled(COLLAPSED) & first[heads]
    marker &= top[heads]
    parts = np.flatnonzero(marker | trees.labelled("fixed|mwe") & marker[heads])
    hosts = np.where(marker[parts], heads[parts], heads[heads[parts]])
    names[top] = ""
    for host, word in zip(hosts.tolist(), _plain(trees, parts), strict=True):
        names[host] += "_" + word if names[host] else word
    objects[top] = trees.tokens[top]
    trees.hand_over(parts, hosts)
    return gerund & top


def _plain(trees: Trees, tokens: Ints) -> list[str]:
    return [PLAIN.get(word, word) for word in trees.words(tokens)]
