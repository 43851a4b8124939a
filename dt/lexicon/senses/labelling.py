"""Giving senses their is-a labels."""

from collections.abc import Sequence

from dt.lexicon.labels import Label, Labeller, open_labeller
from dt.lexicon.senses.table import Induced
from dt.models.thesaurus import Thesaurus
from parsers_adapters.base.storage import PathLike

LABELS, CANDIDATES = 3, 10
LEAST_FREQUENCY = 10  # a rarer word's neighbors are mostly chance
LEAST_WITNESSES = 3  # of a label in little text: matches for the word itself, and other sentences about members
CONFIRMING = 20  # members
SEARCHED_MEMBERS = 24  # of all a word's senses together


def labeller_for(model: Thesaurus, patterns: PathLike | None, term: str, senses: list[Induced]) -> Labeller:
    """For one word. Without stored hypernyms, one search of the text serves all its senses."""
    members = [member for sense in senses for member in sense.members[: SEARCHED_MEMBERS // len(senses)]]
    return open_labeller(model, patterns, [model.split(word)[0] for word in (term, *members)])


def add_labels(
    labeller: Labeller, terms: Sequence[str], frequencies: Sequence[int], senses: Sequence[list[Induced]]
) -> None:
    """Replace the senses in each term's list with labelled ones."""
    only: list[tuple[int, int]] = []  # a term's number and its sense's
    several: list[tuple[int, int]] = []
    for term, own in enumerate(senses):
        if frequencies[term] >= LEAST_FREQUENCY:
            (only if len(own) == 1 else several).extend((term, number) for number in range(len(own)))

    def with_members(wanted: list[tuple[int, int]]) -> list[tuple[str, list[str]]]:
        return [(terms[term], senses[term][number].members) for term, number in wanted]

    found = labeller.label_all(with_members(only), CANDIDATES) + _agreed_labels(labeller, with_members(several))
    for (term, number), proposed in zip(only + several, found, strict=True):
        labels = [label for label in proposed if not labeller.has_little_text or _is_attested(label)][:LABELS]
        names, sentences = [label.label for label in labels], [label.sentence for label in labels]
        senses[term][number] = senses[term][number]._replace(labels=names, evidence=sentences)


def _is_attested(label: Label) -> bool:
    """In little text, what is said only of a word's neighbors is seldom true of it, and nor is what is said once."""
    return label.own_matches > 0 and label.own_matches + label.other_sentences >= LEAST_WITNESSES


def _agreed_labels(labeller: Labeller, senses: list[tuple[str, list[str]]]) -> list[list[Label]]:
    """What the text says of the word itself may be meant in another sense, so the members alone must say it too."""
    proposed = labeller.label_all(senses, CANDIDATES)
    checked = {at: members for at, (_, members) in enumerate(senses) if members and proposed[at]}
    theirs = labeller.label_all([(members[0], members[1:CONFIRMING]) for members in checked.values()], CANDIDATES)
    agreed: list[list[Label]] = [[] for _ in senses]
    for (at, members), labels in zip(checked.items(), theirs, strict=True):
        names = {members[0], *(label.label for label in labels)}
        agreed[at] = [label for label in proposed[at] if label.label in names]
    return agreed
