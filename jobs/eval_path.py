"""`dt eval path`, and `spark-submit jobs/eval_path.py`."""

from typing import Any

import click

from dt.models import open_models
from dt.models.smoothed import needed_by
from dt.models.vectors import Vectors
from dt.store.outputs import FILE, Places, guard, naming_faults
from dt.store.sheets import to_csv
from eval.path import CONTROL, MAX_TOP, TOP, PathReport, evaluate_path
from eval.tables import figure, p_value
from eval.targets import TargetSettings, draw_targets, read_targets
from eval.wordnets import open_wordnet
from jobs.common import given, json_option, print_json, print_notes, print_rows, run, settings_options
from parsers_adapters.base.storage import Location

HEADER = (
    *("model", "targets", "n", "path", "95% CI", "p", "close", "95% CI", "p"),
    *("distinct close", "95% CI", "p", "coverage", "in wordnet"),
)
PER_TARGET = ("model", "targets", "target", "path", "close", "distinct_close", "neighbors")


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="MODEL...")
@click.option("--wordnet", metavar="PATH", help="A wordnet's folder, archive or file. [default: the installed WordNet]")
@click.option("--hierarchy", metavar="PATH", help="The WordNet 3.0 behind a tab file, if it is not installed.")
@click.option("--lang", metavar="CODE", help="Which language of a WN-LMF file that has several.")
@click.option("--targets", multiple=True, metavar="FILE", help="Nouns, one a line. [default: drawn by frequency]")
@settings_options(TargetSettings)
@click.option("--top", type=click.IntRange(1, MAX_TOP), default=TOP, show_default=True, help="Neighbors to score.")
@click.option("--candidates", type=click.IntRange(1), help="Seek dense vectors' neighbors among this many first terms.")
@click.option("--per-target", metavar="FILE", help="Write each target's scores, as CSV (or tab-separated, to *.tsv).")
@click.option("--overwrite", is_flag=True, help="Replace the --per-target file.")
@json_option
def command(
    paths: tuple[str, ...],
    wordnet: str | None,
    hierarchy: str | None,
    lang: str | None,
    targets: tuple[str, ...],
    top: int,
    candidates: int | None,
    per_target: str | None,
    overwrite: bool,
    as_json: bool,
    **drawing: Any,
) -> None:
    """Score each model's nearest neighbors against a wordnet, beside a control. p is against the first model."""
    if targets and given(drawing):
        raise click.UsageError("--count, --rare-min, --rare-max and --seed are for drawn targets, not for --targets.")
    nouns, models = open_wordnet(wordnet, hierarchy=hierarchy, lang=lang), open_models(paths)
    members = [member for path in paths for member in needed_by(Location.of(path))]
    inputs: Places = [*members, *targets, *nouns.files]
    file = guard(per_target, FILE, inputs=inputs, overwrite=overwrite) if per_target else None
    dense = [found for model in models.values() if isinstance(found := getattr(model, "vectors", model), Vectors)]
    if candidates and not dense:
        raise click.UsageError("--candidates is for vector files and dense spaces, and no model is one.")
    for vectors in dense:
        vectors.candidates = candidates
    if targets:
        lists = read_targets(targets, nouns)
    else:
        lists = draw_targets(models.values(), nouns, TargetSettings(**given(drawing)))

    report = evaluate_path(models, lists, nouns, top)
    if file:
        rows = ([row[name] for name in PER_TARGET] for row in report.target_rows())
        with naming_faults(file):
            file.write(to_csv(PER_TARGET, rows, "\t" if ".tsv" in file.base else ",").encode())
    if as_json:
        print_json([row | {"wordnet": nouns.name} for row in report.rows()])
    else:
        _print(report, nouns.name)


def _print(report: PathReport, wordnet: str) -> None:
    def cells(row: dict[str, Any], measure: str) -> tuple[str, str, str]:
        interval = "–".join(map(figure, row[f"{measure}_interval"] or ()))
        return figure(row[measure]), interval, p_value(row[f"{measure}_p"])

    rows = (
        (
            *(row["model"], row["targets"], row["count"], *cells(row, "path"), *cells(row, "close")),
            *(*cells(row, "distinct_close"), figure(row["coverage"]), figure(row["wordnet_coverage"])),
        )
        for row in report.rows()
    )
    print_rows([HEADER, *rows])
    constant = next(iter(report.scores[CONTROL].values())).neighbors[0]
    print_notes([f"Against {wordnet}. The control gives every target the neighbors {', '.join(constant)}."])


if __name__ == "__main__":
    run(command)
