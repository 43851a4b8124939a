"""`dt import`, and `spark-submit jobs/importing.py`."""

from typing import Any

import click

from dt.exchange.importing import ImportSettings, import_jobimtext
from dt.exchange.layout import TABLES
from jobs.common import F, given, json_option, print_json, run, settings_options
from parsers_adapters.base.options import flag


def table_options(function: F) -> F:
    for table, columns in reversed(TABLES.items()):
        function = click.option(flag(table), multiple=True, metavar="PATH", help=f"A table of {columns}.")(function)
    return function


@click.command()
@click.argument("paths", nargs=-1, metavar="TABLE...")
@click.option("-o", "--output", required=True, metavar="MODEL", help="The folder to write.")
@table_options
@settings_options(ImportSettings)
@json_option
def command(paths: tuple[str, ...], output: str, as_json: bool, **options: Any) -> None:
    """Make a model from JoBimText's or JoSimText's tables, or from the output of `dt export`.

    A table is a file, or a folder of parts, and may be compressed. Its content tells which table it is; where it does
    not, use the table's option.
    """
    if not paths and not any(options[table] for table in TABLES):
        raise click.UsageError("Name at least one table.")
    thesaurus = import_jobimtext(paths, output, **given(options))
    if as_json:
        print_json(thesaurus.manifest)


if __name__ == "__main__":
    run(command)
