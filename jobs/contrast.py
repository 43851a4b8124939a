"""`dt contrast`."""

import sys
from collections.abc import Iterable, Sequence

import click

from dt.lexicon.comparison import ComparedContext, Groups, as_dictionary, contrast
from dt.models import as_thesaurus
from dt.models.base import occurs
from jobs.common import json_option, print_json, print_notes, print_rows


@click.command()
@click.argument("model")
@click.argument("words", nargs=2, metavar="WORD WORD")
@click.option("-n", type=click.IntRange(1), default=10, show_default=True, help="Contexts in each group.")
@json_option
def command(model: str, words: tuple[str, str], n: int, as_json: bool) -> None:
    """Show the contexts that are typical of the first word, of both, and of the second.

    Other programs get these columns: group, reading, its count with each word, and feature.
    """
    thesaurus = as_thesaurus(model)
    found = contrast(thesaurus, *words, n=n)
    for word, term in zip(words, found.terms, strict=True):
        print_notes(thesaurus.notes(word, term))
    if as_json:
        print_json(as_dictionary(found))
        return
    print_notes(f"{term} {occurs(frequency)}." for term, frequency in zip(found.terms, found.frequencies, strict=True))
    print_contexts(Groups(found.first, found.both, found.second), found.terms)


def print_contexts(groups: Groups[ComparedContext], names: Sequence[str]) -> None:
    rows = [[(context.text, *context.counts, context.feature) for context in group] for group in groups]
    print_groups(rows, names, ("context", *names, "feature"))
    if not any(groups):
        print_notes(["No context is frequent enough to tell."])


def print_groups(groups: Iterable[Sequence[Sequence[object]]], names: Sequence[str], header: Sequence[str]) -> None:
    """People get a header, and each group's name once. Programs get `first`, `both` or `second` on every row."""
    on_terminal = sys.stdout.isatty()
    table: list[Sequence[object]] = []
    for name, rows in zip((names[0], "both", names[1]) if on_terminal else Groups._fields, groups, strict=True):
        table += [("" if on_terminal and place else name, *row) for place, row in enumerate(rows)]
    print_rows([("typical of", *header), *table] if on_terminal and table else table)
