"""`dt export`, and `spark-submit jobs/exporting.py`."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import click

from dt.exchange import export_elasticsearch, export_jobimtext, export_solr, export_word2vec
from dt.exchange.rules import SolrSettings
from jobs.common import given, json_option, print_json, run, settings_options
from parsers_adapters.base.options import flag

SYNONYM_OPTIONS = {setting.name for setting in fields(SolrSettings)}

# Each format's writer, and the options that it takes.
FORMATS: dict[str, tuple[Callable[..., dict[str, int]], set[str]]] = {
    "jobimtext": (export_jobimtext, {"gzip", "master"}),
    "solr": (export_solr, SYNONYM_OPTIONS),
    "elasticsearch": (export_elasticsearch, SYNONYM_OPTIONS),
    "word2vec": (export_word2vec, {"binary"}),
}


@click.command()
@click.argument("model")
@click.option("-o", "--output", required=True, metavar="PATH", help="The folder (JoBimText) or file to write.")
@click.option("--format", type=click.Choice(list(FORMATS)), default="jobimtext", show_default=True)
@click.option("--gzip", is_flag=True, default=None, help="JoBimText: compress the tables.")
@click.option("--master", help="JoBimText: run on this Spark master.")
@settings_options(SolrSettings)
@click.option("--binary", is_flag=True, default=None, help="word2vec: write the binary format.")
@click.option("--overwrite", is_flag=True, help="Replace the output, once the new one is whole.")
@json_option
def command(model: str, output: str, format: str, overwrite: bool, as_json: bool, **options: Any) -> None:
    """Write a model as JoBimText's tables, as synonyms for Solr or Elasticsearch, or as word2vec's vectors.

    For synonyms, MODEL may also be a review table from `dt synonyms`.
    """
    export, known = FORMATS[format]
    if foreign := given(options).keys() - known:
        raise click.UsageError(f"{flag(min(foreign))} does not apply to --format {format}.")
    written = export(model, output, overwrite=overwrite, **given(options))
    if as_json:
        print_json(written)


if __name__ == "__main__":
    run(command)
