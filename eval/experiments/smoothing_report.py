"""The smoothing experiment's report: Table 3, the underestimation tests, and Figures 2 and 3."""

from collections.abc import Iterator, Mapping
from typing import Any

from dt.store.manifest import Manifest
from dt.store.sheets import to_csv
from eval.experiments import REPORT, plots
from eval.similarity import FREQUENCY, RANDOM
from eval.statistics import SIGNIFICANT
from eval.tables import figure, p_value, to_markdown
from parsers_adapters.base.storage import Location

Rows = list[dict[str, Any]]

ORDER = ("tDM", "DM", "BOW")  # Backoff's: from the most precise to the broadest
MAX, BACKOFF, STEPS = "MAX", "Backoff", ">"
MEASURES = {"pairs": ("pearson", "r"), "choice": ("accuracy", "acc")}
SCALES = {"benchmark": "the benchmark's pairs", "model": "each model's own sample"}


def write_report(output: Location, title: str, rows: Rows, spaces: Mapping[str, Manifest], scales: str) -> None:
    sizes = [
        (
            name,
            f"{count:,}" if (count := sum(input.get("sentences", 0) for input in space["inputs"])) else "–",
            f"{space['terms']:,}",
            f"{space['dimensions']:,}",
        )
        for name, space in spaces.items()
    ]
    text = [f"# {title}\n", to_markdown(("space", "sentences", "terms", "dimensions"), sizes)]
    scores = _grouped([row for row in rows if row["task"] in MEASURES], "task", "benchmark")
    tests = _grouped([row for row in rows if row["task"] not in MEASURES], "benchmark", "model")
    text += ["## Table 3\n", f"Scores are standardised on {SCALES[scales]}. p is the bootstrap's, against MAX.\n"]
    for (task, benchmark), own in scores.items():
        text += [f"### {benchmark}\n", *_table(own, task, scales)]
    if tests:
        text += ["## Underestimation\n", "The difference is half minus full. Frequency is that of the rarer word.\n"]
    for (benchmark, model), own in tests.items():
        text += [f"### {model} on {benchmark}\n", *_tests(own)]
    if plots.can_plot():
        if tests:
            _plot_differences(output / "figure2.png", tests)
            text.append("![Differences between half and full spaces](figure2.png)\n")
        _plot_steps(output / "figure3.png", scores, list(spaces), scales)
        text.append("![Smoothing step by step](figure3.png)\n")
    columns = list(dict.fromkeys(key for row in rows for key in row))
    (output / "results.csv").write(to_csv(columns, ([row.get(key) for key in columns] for row in rows)).encode())
    (output / REPORT).write("\n".join(text).encode())


def _grouped(rows: Rows, first: str, second: str) -> dict[tuple[str, str], Rows]:
    groups: dict[tuple[str, str], Rows] = {}
    for row in rows:
        groups.setdefault((row[first], row[second]), []).append(row)
    return groups


def _table(rows: Rows, task: str, scales: str) -> Iterator[str]:
    measure, short = MEASURES[task]
    main = [row for row in rows if row["standardize"] == scales and STEPS not in row["model"]]
    main.sort(key=lambda row: (row["model"] not in (RANDOM, FREQUENCY), row["model"] == MAX))
    others = [row for row in reversed(rows) if row["standardize"] != scales]
    cells = [
        (
            row["model"] + ("" if row["standardize"] == scales else f", on {SCALES[row['standardize']]}"),
            *(figure(row[key]) for key in (measure, f"{measure}_covered", "coverage")),
            p_value(row[f"{measure}_p"]),
        )
        for row in main + others
    ]
    yield to_markdown(("model", short, f"{short} covered", "coverage", "p"), cells)
    best = main[-1][measure]
    verdicts = [
        f"{row['model']} {best - row[measure]:+.3f}" + _significance(row[f"{measure}_p"])
        for row in main
        if row["model"] in (*ORDER, BACKOFF) and None not in (best, row[measure])
    ]
    yield f"MAX's lead over {', '.join(verdicts) or 'the others is undefined'}.\n"


def _significance(p: float | None) -> str:
    return f" (p < {SIGNIFICANT})" if p is not None and p < SIGNIFICANT else " (not significant)"


def _tests(rows: Rows) -> Iterator[str]:
    cells = [
        (
            *(str(row[key]) for key in ("frequency", "count", "lost")),
            *(figure(row[key], digits) for key, digits in (("difference", 4), ("lower", 2), ("t", 2))),
            p_value(row["p"]),
        )
        for row in rows
    ]
    yield to_markdown(("frequency", "pairs", "lost", "mean difference", "share lower", "t", "p"), cells)
    if (overall := rows[0])["p"] is None or overall["p"] >= SIGNIFICANT:
        yield "The halves do not differ significantly from the full space.\n"
    else:
        yield f"The halves {'under' if overall['difference'] < 0 else 'over'}estimate{_significance(overall['p'])}.\n"


def _plot_differences(file: Location, tests: dict[tuple[str, str], Rows]) -> None:
    benchmarks, models = (list(dict.fromkeys(keys)) for keys in zip(*tests, strict=True))
    with plots.figure(file, len(benchmarks), len(models)) as (drawing, grid):
        for (benchmark, model), (_, *bins) in tests.items():
            axes = grid[benchmarks.index(benchmark), models.index(model)]
            bins = [row for row in bins if row["error"] is not None]
            stars = ["*" * sum(row["p"] < level for level in (0.05, 0.01, 0.001)) for row in bins]
            labels = [f"{row['frequency']}\nn = {row['count']}" for row in bins]
            bars = axes.bar(labels, [row["difference"] for row in bins], 0.6, yerr=[row["error"] for row in bins])
            axes.bar_label(bars, stars)
            axes.axhline(0, color="black", linewidth=0.8)
            axes.use_sticky_edges = False
            axes.margins(y=0.15)
            axes.set_axisbelow(True)
            axes.set(title=f"{model}, {benchmark}", ylabel="cosine: half − full")
        drawing.supxlabel(
            "frequency of the rarer word (mean ± standard error; * p < .05, ** p < .01, *** p < .001)", size=9
        )


def _plot_steps(file: Location, scores: dict[tuple[str, str], Rows], names: list[str], scales: str) -> None:
    steps = [STEPS.join(names[: size + 1]) for size in range(len(names))]
    with plots.figure(file, 1, len(scores), sharey=True) as (drawing, grid):
        for axes, ((task, benchmark), rows) in zip(grid[0], scores.items(), strict=True):
            found = {row["model"]: row for row in rows if row["standardize"] == scales}
            chosen, (measure, short) = [found[step] for step in [*steps[:-1], MAX]], MEASURES[task]
            lines = {
                "coverage": ("coverage", "s:"),
                f"{measure}_covered": ("covered items", "^--"),
                measure: ("all items", "o-"),
            }
            for key, (label, style) in lines.items():
                axes.plot(steps, [row[key] for row in chosen], style, label=label)
            axes.margins(x=0.15)
            axes.set(title=benchmark, ylabel=f"{short}, coverage")
        grid[0, 0].set_ylim(min(0, grid[0, 0].get_ylim()[0]), 1.03)
        drawing.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
