"""A thesaurus experiment's tables and plots."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, cycle, product
from typing import Any, NamedTuple

from dt.store.sheets import to_csv
from eval.experiments import REPORT, plots
from eval.experiments.grid import Cell, Grid
from eval.experiments.samples import size_name
from eval.path import CONTROL, PathScores
from eval.statistics import SIGNIFICANT, paired_t_test
from eval.tables import figure, to_markdown
from parsers_adapters.base.storage import Location

MEASURES = {"path": "path score", "close": "close"}
BETTER, LEFT_OUT, CAPPED, STAND_IN = "†", "*", "‡", "§"

Line = tuple[str, tuple[str, ...]]  # a table's row: a setup and its sources


class Table(NamedTuple):
    stem: str  # of its files
    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1  # the columns of text


@dataclass(frozen=True)
class Results:
    """Of one corpus."""

    name: str
    grid: Grid
    wordnet: str
    scores: dict[Cell, dict[str, PathScores]]
    control: dict[str, PathScores]
    attachment: list[dict[str, Any]]
    stand_ins: dict[Cell, dict[str, str]]  # what ran in the place of a source

    def baseline(self, cell: Cell) -> dict[str, PathScores] | None:
        """The baseline source's scores on the text that the cell's model was built on."""
        other = Cell("A", (self.grid.baseline,), self.grid.sizes[-1] if cell.setup == "B" else cell.size)
        return None if other == cell else self.scores.get(other)

    def rows(self) -> Iterator[dict[str, Any]]:
        for cell, lists in self.scores.items():
            baseline = self.baseline(cell)
            row = {"corpus": self.name, "model": cell.label, "setup": cell.setup, "size": cell.size}
            note = {"note": " ".join(_said(self.stand_ins.get(cell, {}))) or None}
            for name, scores in lists.items():
                yield row | {"targets": name} | scores.summary(baseline[name] if baseline else None) | note
        row = {"corpus": self.name, "model": CONTROL, "setup": None, "size": None}
        for name, scores in self.control.items():
            yield row | {"targets": name} | scores.summary() | {"note": None}

    def file(self, stem: str, suffix: str) -> str:
        return f"{stem}-{self.name}.{suffix}" if self.name else f"{stem}.{suffix}"


def write_report(corpora: Sequence[Results], output: Location) -> list[dict[str, Any]]:
    """Write every table as Markdown and CSV, the plots, and a report that joins them. Returns all figures."""
    sections = []
    for results in corpora:
        sections.append(f"# {results.name or 'Results'}, against {results.wordnet}\n")
        for stem, title, header, rows, labels in _tables(results):
            markdown = to_markdown(header, rows, labels)
            (output / results.file(stem, "md")).write(markdown.encode())
            (output / results.file(stem, "csv")).write(to_csv(header, rows).encode("utf-8-sig"))  # for Excel's sake
            sections.append(f"## {title}\n\n{markdown}")
        sections.append(_legend(results))
        if plots.can_plot():
            _plot(results, output / results.file("sizes", "png"))
            sections.append(f"![Scores against corpus size]({results.file('sizes', 'png')})\n")
    (output / REPORT).write("\n".join(sections).encode())

    found = [row for results in corpora for row in results.rows()]
    (output / "results.json").write(json.dumps(found, indent=1).encode())
    flat = list(map(_flat, found))
    (output / "results.csv").write(to_csv(list(flat[0]), (row.values() for row in flat)).encode())
    return found


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    flat = {}
    for key, value in row.items():
        if key.endswith("_interval"):
            flat[key.replace("interval", "low")], flat[key.replace("interval", "high")] = value or (None, None)
        else:
            flat[key] = value
    return flat


def _tables(results: Results) -> Iterator[Table]:
    grid = results.grid
    if results.attachment:
        yield _attachment_table(results.attachment)
    singles = [("A", (source,)) for source in grid.sources] + [("B", (source,)) for source in grid.setup_b]
    parts = dict.fromkeys([grid.baseline, *chain(*grid.combinations)])
    combined: list[Line] = [("A", (source,)) for source in parts]
    combined += [("A", tuple(sources)) for sources in grid.combinations]
    for measure, title in MEASURES.items():
        suffix, paper = ("", " (as the paper's Tables {} and {})") if measure == "path" else (f"-{measure}", "")
        header, rows = _table(results, measure, singles, grid.sizes)
        yield Table(f"sources{suffix}", f"Sources: {title}{paper.format(2, 3)}", header, rows, labels=2)
        if grid.combinations:
            header, rows = _table(results, measure, combined, grid.combination_sizes)
            heading = f"Combinations: {title}{paper.format(4, 5)}"
            yield Table(f"combinations{suffix}", heading, header[1:], [row[1:] for row in rows])


def _attachment_table(scores: list[dict[str, Any]]) -> Table:
    found = {(row["parser"], row["length"]): row for row in scores}
    columns = list(product(dict.fromkeys(row["length"] for row in scores), ("directed", "undirected", "ned")))
    header = ["parser", "trained on", *(f"{measure}, {length.replace('<=', '≤ ')}" for length, measure in columns)]
    rows = []
    for row in scores:
        if row["length"] == "all":
            parser, training = row["parser"], size_name(row["training"]) if row.get("training") else ""
            figures = [figure(100 * found[parser, length][measure], 1) for length, measure in columns]
            rows.append([parser + STAND_IN * bool(row["ran_as"]), training, *figures])
    return Table("attachment", "Attachment (as the paper's Table 1)", header, rows)


def _table(
    results: Results, measure: str, lines: Sequence[Line], sizes: list[int]
) -> tuple[list[str], list[list[str]]]:
    columns = list(product(sizes, results.control))
    header = ["setup", "source", *(f"{size_name(size)} {_short(results, name)}" for size, name in columns)]
    rows = []
    for setup, sources in lines:
        entries = [_entry(results, Cell(setup, sources, size), name, measure) for size, name in columns]
        rows.append([setup, " & ".join(sources), *entries])
    control = (figure(getattr(results.control[name], measure).mean()) for _, name in columns)
    return header, [*rows, ["", CONTROL, *control]]


def _entry(results: Results, cell: Cell, targets: str, measure: str) -> str:
    if cell not in results.scores:
        return LEFT_OUT
    values, marks = getattr(results.scores[cell][targets], measure), ""
    if baseline := results.baseline(cell):
        others = getattr(baseline[targets], measure)
        p = paired_t_test(values, others)
        marks = BETTER * bool(p is not None and p < SIGNIFICANT and values.mean() > others.mean())
    capped = any(results.grid.training_size(source, cell.size) < cell.size for source in cell.sources)
    return figure(values.mean()) + marks + CAPPED * capped + STAND_IN * (cell in results.stand_ins)


def _short(results: Results, targets: str) -> str:
    """`en-rare` is just `rare` in the tables of the corpus `en`."""
    return targets.removeprefix(f"{results.name}-")


def _said(stand_ins: dict[str, str]) -> list[str]:
    return [f"{source} ran as {other}." for source, other in stand_ins.items()]


def _legend(results: Results) -> str:
    grid = results.grid
    lines = [f"{BETTER} Better than {grid.baseline} on the same text (paired t-test, p < {SIGNIFICANT})."]
    if grid.skip or (grid.setup_b and grid.max_training):
        lines.append(f"\\{LEFT_OUT} Left out.")
    if caps := [
        f"{source} on {size_name(size)}" for source, size in grid.max_training.items() if size < grid.sizes[-1]
    ]:
        lines.append(f"{CAPPED} Trained on fewer sentences: {', '.join(caps)}.")
    lines += sorted({f"{STAND_IN} {said}" for found in results.stand_ins.values() for said in _said(found)})
    if grid.setup_b:
        largest = size_name(grid.sizes[-1])
        lines.append(f"Setup A trains and builds on the column's size. Setup B trains on it, and builds on {largest}.")
    return "\n".join(lines) + "\n"


def _plot(results: Results, file: Location) -> None:
    """Setup A, with a panel for each measure and target list."""
    grid = results.grid
    lines = [(source,) for source in grid.sources] + list(map(tuple, grid.combinations))
    with plots.figure(file, len(MEASURES), len(results.control), sharex=True) as (drawing, axes):
        for (measure, targets), panel in zip(product(MEASURES, results.control), axes.flat, strict=True):
            for sources, marker in zip(lines, cycle("osD^vP<>X")):
                cells = [cell for size in grid.sizes if (cell := Cell("A", sources, size)) in results.scores]
                means = [getattr(results.scores[cell][targets], measure).mean() for cell in cells]
                style = {"marker": marker, "markersize": 5, "linestyle": "-" if len(sources) == 1 else "--"}
                panel.plot([cell.size for cell in cells], means, label=" & ".join(sources), **style)
            panel.axhline(getattr(results.control[targets], measure).mean(), color="0.3", linestyle=":", label=CONTROL)
            panel.set(xscale="log", ylabel=MEASURES[measure], title=f"{_short(results, targets)} targets")
            panel.set_xticks(grid.sizes, list(map(size_name, grid.sizes)))
            panel.minorticks_off()
        for panel in axes[-1]:
            panel.set_xlabel("sentences")
        drawing.legend(
            *axes[0, 0].get_legend_handles_labels(),
            loc="outside lower center",
            ncols=min(4, 2 * len(axes[0])),
            frameon=False,
        )
