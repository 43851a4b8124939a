"""`dt phrases`, and `spark-submit jobs/phrases.py`."""

from typing import Any

import click

import dt
from dt.construction.phrasing.settings import PhraseSettings
from jobs.common import given, json_option, print_json, print_notes, print_rows, run, settings_options


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("-n", type=click.IntRange(1), help="Phrases to show. [default: those that --find-phrases would join]")
@settings_options(PhraseSettings)
@json_option
def command(inputs: tuple[str, ...], n: int | None, as_json: bool, **options: Any) -> None:
    """Find a corpus's terms of two to four words, best first, each with its score and frequency.

    Saved to a file, the list serves as --phrases of `dt build`.
    """
    found = dt.phrases(inputs, n=n, **given(options))
    if as_json:
        print_json([phrase._asdict() for phrase in found])
    else:
        print_rows(found)
    if not found:
        hint = "" if n else " Pass -n to see the best candidates."
        print_notes([f"No phrase stands out in this text: it may be too short.{hint}"])


if __name__ == "__main__":
    run(command)
