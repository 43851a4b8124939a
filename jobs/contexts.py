"""`dt contexts`."""

import sys

import click

from dt.models import as_thesaurus
from dt.models.readings import by_relation
from jobs.common import json_option, print_json, print_notes, print_rows

DEFAULT_ROWS, DEFAULT_SKETCHED = 20, 60


@click.command()
@click.argument("model")
@click.argument("word")
@click.option(
    "-n",
    type=click.IntRange(1),
    help=f"Contexts to show. [default: {DEFAULT_ROWS}, or {DEFAULT_SKETCHED} in a sketch]",
)
@click.option(
    "--sketch/--no-sketch",
    default=None,
    help="Group the contexts by relation. [default: on a terminal, for a parsed model]",
)
@json_option
def command(model: str, word: str, n: int | None, sketch: bool | None, as_json: bool) -> None:
    """Show a word's most significant contexts.

    Other programs get these columns: source, feature, significance, count and reading.
    """
    if sketch and as_json:
        raise click.UsageError("--sketch is for reading. In JSON, each context names its relation.")
    thesaurus, on_terminal = as_thesaurus(model), sys.stdout.isatty() and not as_json
    contexts = thesaurus.contexts(word, n or DEFAULT_SKETCHED)
    print_notes(thesaurus.notes(word))
    if sketch or (sketch is None and on_terminal and any(context.relation for context in contexts)):
        groups = by_relation(thesaurus.reader.read(context.source, context.feature) for context in contexts)
        print_rows([f"{relation}: {', '.join(words)}"] for relation, words in groups.items())
        return
    contexts = contexts[: n or DEFAULT_ROWS]
    if as_json:
        print_json([context._asdict() for context in contexts])
    elif on_terminal:
        rows = [(context.text, context.score, context.count, context.feature) for context in contexts]
        print_rows([("context", "significance", "count", "feature"), *rows])
    else:
        print_rows((*context, context.text) for context in contexts)
