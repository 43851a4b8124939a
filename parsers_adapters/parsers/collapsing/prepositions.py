"""Prepositions move into the label of an arc from their governor to their object."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from parsers_adapters.base.arrays import Bools, Ints, run_starts, sort_rows
from parsers_adapters.base.strings import Coded, strings
from parsers_adapters.parsers.collapsing.coordination import COLLAPSED
from parsers_adapters.parsers.collapsing.trees import NONE, Found, Trees, replaced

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


class Phrases(NamedTuple):
    """Prepositional phrases."""

    tops: Ints  # the token that hangs under the governor: the preposition or, in UD, the object
    objects: Ints
    names: Coded
    clausal: Bools


def collapse_prepositions(trees: Trees) -> Found:
    """Returns the arcs that do not fit in a tree: in `to and from Rome`, the object has two."""
    governing, marking = _governing_prepositions(trees), _marking_prepositions(trees)
    tops, objects = np.append(governing.tops, marking.tops), np.append(governing.objects, marking.objects)
    names, clausal = Coded.concat([governing.names, marking.names]), np.append(governing.clausal, marking.clausal)

    # Of `to Rome and to Paris` remain prep_to and conj_and; of `to Rome and from Paris`, prep_to and prep_from.
    heads, later = trees.heads[tops], trees.labelled(tops, COLLAPSED)
    first = trees.table(tops, np.arange(len(tops)))[heads]
    repeated = later & (names.codes == names.codes[first])
    above = np.where(later, trees.heads[heads], heads)
    governors = np.where(repeated, objects[first], above)

    passive = trees.governing(trees.find("aux:?pass"))[governors]
    agent = ~clausal & (trees.labelled(tops, "(obl:)?agent|sbp") | passive & names.lookup("by".__eq__, bool))
    labels = replaced(names.map("prep_{}".format), clausal, names[clausal].map("prepc_{}".format))
    labels = replaced(labels, agent, Coded.repeat("agent", agent.sum()))
    labels = replaced(labels, repeated, trees.arcs(tops[repeated])[2])

    own = trees.table(objects, np.arange(len(tops))[::-1])[objects] == np.arange(len(tops))[::-1]
    trees.heads[objects[own]] = governors[own]
    trees.relabel(objects[own], labels[own])
    trees.hand_over(tops[tops != objects], above[tops != objects])
    shared = ~own & ~repeated & (trees.heads[objects] != NONE)
    return trees.heads[objects[shared]], objects[shared], labels[shared]


def _join_words(trees: Trees) -> tuple[Ints, list[str]]:
    """Make `because of` one token, which stands where its last word does. Returns those tokens and their names."""
    object_of = trees.child(trees.find("pobj|pcomp"))
    modifier, taken = trees.marks(trees.find("prep|advmod|agent")), np.zeros(trees.size, bool)
    members, heirs = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    names: dict[int, str] = {}
    for phrase, rows in trees.phrases(PHRASES):
        inner = (trees.heads[rows][:, :, None] == rows[:, None, :]).any(axis=2)
        top = rows[np.arange(len(rows)), inner.argmin(axis=1)]
        good = (inner | (trees.heads[rows] == trees.heads[top, None])).all(axis=1) & ~taken[rows].any(axis=1)
        good &= modifier[top] & (object_of[rows] > rows[:, -1:]).any(axis=1)
        rows, top = rows[good], top[good]
        taken[rows] = True
        trees.heads[rows[:, -1]] = trees.heads[top]
        names |= dict.fromkeys(rows[:, -1].tolist(), phrase.replace(" ", "_"))
        members.append(rows[:, :-1].ravel())
        heirs.append(rows[:, -1].repeat(rows.shape[1] - 1))
    joined = np.array(list(names), np.int64)
    trees.relabel(joined, Coded.repeat("prep", len(joined)))
    trees.hand_over(np.concatenate(members), np.concatenate(heirs))
    return joined, list(names.values())


def _governing_prepositions(trees: Trees) -> Phrases:
    """Where the preposition governs its object: Stanford, spaCy's English, and TIGER."""
    joined, joined_names = _join_words(trees)
    heads, english, kernel = trees.heads, trees.find("pobj|pcomp"), trees.find("nk")
    english = english[~trees.tagged(english, f"{ADPOSITION}|ADV|RB")]
    kernel = kernel[trees.tagged(heads[kernel], ADPOSITION) | trees.labelled(heads[kernel], "op|pg|sbp|cvc")]
    nominal = trees.tagged(kernel, NOMINAL)
    object_of = trees.child(np.append(english, kernel[nominal | ~trees.governing(kernel[nominal])[heads[kernel]]]))

    first, later = trees.find("prep|agent|dative|mo|mnr|op|pg|sbp|cvc"), trees.find(COLLAPSED)
    sharing = first[(object_of[first] == NONE) & trees.tagged(first, ADPOSITION)]
    object_of[sharing] = object_of[trees.child(later)[sharing]]
    first = first[(object_of[first] != NONE) & ~trees.governing(later[object_of[later] == NONE])[first]]
    tops = np.sort(np.append(first, later[trees.marks(first)[heads[later]]]), kind="stable")
    is_top, objects = trees.marks(tops), object_of[tops]
    longer = is_top[joined]
    names = replaced(_plain(trees, tops), np.searchsorted(tops, joined[longer]), Coded.of(joined_names)[longer])

    # In TIGER's flat phrases, the article and adjectives hang under the preposition too.
    beside = kernel[is_top[heads[kernel]] & (object_of[heads[kernel]] != kernel)]
    heads[beside] = object_of[heads[beside]]
    return Phrases(tops, objects, names, trees.labelled(objects, "pcomp"))


def _marking_prepositions(trees: Trees) -> Phrases:
    """Where the object governs its preposition: Universal Dependencies."""
    heads, cases, marks = trees.heads, trees.find("case"), trees.find("mark")
    marks = marks[trees.spelled(marks, BEFORE_GERUND)]
    marks = marks[trees.labelled(heads[marks], "acl|advcl") & trees.spelled(heads[marks], ".+ing")]
    marks = marks[~trees.governing(trees.find("[nc]subj.*"))[heads[marks]]]
    hosts = heads[cases]
    nominal = trees.labelled(hosts, "(obl|nmod)(:.*)?") & ~trees.labelled(hosts, "nmod:poss")
    is_first = trees.marks(np.append(hosts[nominal], heads[marks]))
    markers = np.append(cases[is_first[hosts] | trees.labelled(hosts, COLLAPSED) & is_first[heads[hosts]]], marks)
    fixed = trees.find("fixed|mwe")
    fixed = fixed[trees.marks(markers)[heads[fixed]]]

    hosts, parts = sort_rows(np.append(heads[markers], heads[heads[fixed]]), np.append(markers, fixed))
    starts, words = np.flatnonzero(run_starts(hosts)), _plain(trees, parts)
    lists = pa.LargeListArray.from_arrays(np.append(starts, len(parts)), words.values.take(words.codes))
    names, clausal = Coded.of(pc.binary_join(lists, strings(["_"])[0])), trees.governing(marks)[hosts[starts]]
    trees.hand_over(parts, hosts)
    return Phrases(hosts[starts], hosts[starts], names, clausal)


def _plain(trees: Trees, tokens: Ints) -> Coded:
    return trees.words(tokens).map(lambda word: PLAIN.get(word, word))
