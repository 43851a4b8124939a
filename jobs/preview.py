"""`dt preview`."""

from collections import defaultdict
from typing import Any

import click

from dt.engines.previewing import Preview, PreviewSettings, preview
from jobs.common import given, json_option, print_json, printable, run, settings_options
from parsers_adapters.base.errors import DtError

SHOWN_TERMS = 60  # of a sentence or paragraph


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("-n", type=click.IntRange(1), default=3, show_default=True, help="Sentences to show of each file.")
@click.option("--files", type=click.IntRange(1), default=10, show_default=True, help="Files to show of each format.")
@settings_options(PreviewSettings)
@json_option
def command(inputs: tuple[str, ...], n: int, files: int, as_json: bool, **options: Any) -> None:
    """Show each input's format, and its first sentences as they will be counted, with spaces between the terms."""
    previews = preview(inputs, n=n, files=files, **given(options))
    faulty = [shown for shown in previews if shown.error]
    if as_json:
        print_json([shown._asdict() for shown in previews])
    else:
        _print_readable([shown for shown in previews if not shown.error], files)
    if faulty:
        summary = f"A build would stop at {len(faulty):,} of {len(previews):,} inputs."
        raise DtError("\n".join([summary, *(str(shown.error) for shown in faulty)]))


def _print_readable(previews: list[Preview], files: int) -> None:
    alike = defaultdict(list)
    for shown in previews:
        alike[f"{shown.format} ({shown.reading})"].append(shown)
    for how, own in alike.items():
        for shown in own[:files]:
            click.echo(printable(f"{shown.input}: {how}"))
            for terms in shown.sentences:
                more = f" [and {len(terms) - SHOWN_TERMS:,} more]" if len(terms) > SHOWN_TERMS else ""
                click.echo(printable(f"  {' '.join(terms[:SHOWN_TERMS])}{more}"))
            if not shown.sentences:
                click.echo("  [nothing to count]")
        if len(own) > files:
            click.echo(printable(f"and {len(own) - files:,} more: {how}"))


if __name__ == "__main__":
    run(command)
