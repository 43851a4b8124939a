"""`dt eval attachment`."""

from typing import Any

import click

from eval.attachment import evaluate_attachment
from jobs.common import given, json_option, print_json, print_rows, settings_options
from parsers_adapters.parsers.settings import ParsingSettings


@click.command()
@click.argument("treebank", nargs=-1, required=True, metavar="TREEBANK...")
@click.option("--parser", "parsers", multiple=True, metavar="NAMES", help="Parsers to run, separated by commas.")
@click.option("--train", multiple=True, metavar="INPUT", help="What they train on. [default: the treebank's text]")
@click.option("--parsed", multiple=True, metavar="FILE", help="Also score this parse of the treebank's tokens.")
@settings_options(ParsingSettings)
@json_option
def command(
    treebank: tuple[str, ...],
    parsers: tuple[str, ...],
    train: tuple[str, ...],
    parsed: tuple[str, ...],
    as_json: bool,
    **options: Any,
) -> None:
    """Score parsers against a treebank: directed and undirected accuracy and NED, beside two baselines."""
    names = " ".join(parsers).replace(",", " ").split()
    rows = evaluate_attachment(treebank, names, train=train, parsed=parsed, **given(options))
    if as_json:
        print_json(rows)
    else:
        cells = [[f"{100 * cell:.1f}" if isinstance(cell, float) else cell for cell in row.values()] for row in rows]
        print_rows([list(rows[0]), *cells])
