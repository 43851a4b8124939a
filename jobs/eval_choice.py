"""`dt eval choice`."""

from typing import Any

import click

from eval.benchmarks import read_questions
from eval.similarity import BenchmarkSettings, evaluate_choice
from jobs.common import json_option, settings_options
from jobs.eval_pairs import report

COLUMNS = ("accuracy", "accuracy_p", "accuracy_covered")


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="MODEL...")
@click.option("--benchmark", "files", multiple=True, required=True, metavar="FILE", help="Synonym questions.")
@settings_options(BenchmarkSettings)
@json_option
def command(paths: tuple[str, ...], files: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Have each model pick synonyms, beside two controls. p is against the first model."""
    benchmarks = {file: read_questions(file) for file in files}
    report(evaluate_choice, paths, benchmarks, options, None if as_json else COLUMNS)
