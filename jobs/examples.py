"""`dt examples`."""

import click

from dt.lexicon.examples import examples
from dt.lexicon.text import Example
from jobs.common import json_option, print_json, print_notes, printable


@click.command()
@click.argument("model")
@click.argument("word")
@click.option("--context", help="Only where the word has this context, as `dt contexts` shows it: 'played ___'.")
@click.option("--sense", type=int, metavar="N", help="Only in the sense that has this number in `dt senses`.")
@click.option("-n", type=click.IntRange(1), default=10, show_default=True, help="Sentences to show.")
@json_option
def command(model: str, word: str, context: str | None, sense: int | None, n: int, as_json: bool) -> None:
    """Show a word's sentences, the best examples first. The model must hold its text."""
    found = examples(model, word, context=context, sense=sense, n=n)
    if as_json:
        print_json([example._asdict() for example in found])
    elif not found:
        print_notes([f"No sentence has {word!r} in that {'context' if context else 'sense'}."])
    else:
        click.echo("\n".join(map(marked, found)))


def marked(example: Example) -> str:
    """With the word in bold, on a terminal."""
    text, start, end, _ = example
    before, word, after = map(printable, (text[:start], text[start:end], text[end:]))
    return before + click.style(word, bold=True) + after
