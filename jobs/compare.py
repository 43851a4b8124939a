"""`dt compare`."""

import click

from dt.lexicon.comparison import as_dictionary, compare
from dt.models import as_thesaurus
from dt.models.base import occurs
from jobs.common import json_option, print_json, print_notes, print_rows
from jobs.contrast import print_contexts, print_groups


@click.command()
@click.argument("paths", nargs=2, metavar="MODEL MODEL")
@click.argument("word", required=False)
@click.option("-n", type=click.IntRange(1), help="Words to show, or rows in each group. [default: 20, or 10]")
@json_option
def command(paths: tuple[str, str], word: str | None, n: int | None, as_json: bool) -> None:
    """Show a word's neighbors and contexts in two corpora or, without a word, those whose use differs most.

    For a word, other programs get the rows of neighbors (group, term, both ranks), an empty line, and those of contexts
    (group, reading, both counts, feature).
    """
    first, second = map(as_thesaurus, paths)
    if word is None:
        changes = compare(first, second, n=n)
        if as_json:
            print_json(as_dictionary(changes))
        else:
            print_rows(changes)
        return
    found, names = compare(first, second, word, n=n), (first.folder.base, second.folder.base)
    if names[0] == names[1]:
        names = first.folder.name, second.folder.name
    if as_json:
        print_json(as_dictionary(found))
        return
    for name, frequency, rate in zip(names, found.frequencies, found.per_million, strict=True):
        print_notes([f"In {name}, {found.term} {occurs(frequency)}: {rate:,.1f} per million."])
    rows = [[(term, *(rank or "-" for rank in ranks)) for term, ranks in group] for group in found.neighbors]
    print_groups(rows, names, ("neighbor", *(f"rank in {name}" for name in names)))
    click.echo()
    print_contexts(found.contexts, names)
