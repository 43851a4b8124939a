"""The thesaurus paper's experiment: build and score each cell of a grid, once."""

import logging
from dataclasses import fields
from functools import cached_property
from typing import Any

import numpy as np

import dt
from dt.construction.settings import MergeSettings
from dt.engines.settings import RunSettings
from dt.models.thesaurus import Thesaurus
from dt.parsing.training import TrainJobSettings, train
from dt.store.manifest import MANIFEST
from eval.attachment import evaluate_attachment
from eval.experiments import Experiment
from eval.experiments.grid import Cell, Grid, read_grids
from eval.experiments.inputs import content_stamp, option_stamps
from eval.experiments.report import Results, write_report
from eval.experiments.samples import first_sentences, size_name
from eval.path import PathScores, Targets, score_control, score_model
from eval.targets import TargetSettings, draw_targets, read_targets
from eval.wordnets import open_wordnet
from parsers_adapters.base.marks import digest, once
from parsers_adapters.base.options import Options, settings_from
from parsers_adapters.base.storage import Location
from parsers_adapters.corpus.inputs import find_inputs
from parsers_adapters.corpus.settings import ReadSettings
from parsers_adapters.parsers import PARSERS
from parsers_adapters.parsers.annotator import given_models
from parsers_adapters.parsers.models import read_manifest
from parsers_adapters.parsers.settings import ArcSettings

log = logging.getLogger("dt")

STORED = ("path", "close", "distinct_close", "known")  # the arrays of `PathScores`, in its order


def run(experiment: Experiment, output: Location) -> list[dict[str, Any]]:
    runners = [Runner(name, grid, output) for name, grid in read_grids(experiment).items()]
    return write_report([runner.run() for runner in runners], output)


class Runner:
    """Every sample, model and score is stored under a digest of what it depends on, and is made only if missing."""

    def __init__(self, name: str, grid: Grid, output: Location) -> None:
        self.name, self.grid, self.output = name, grid, output
        # A wrong path should fail now, not after hours of building.
        self.reading = ReadSettings(**_only(grid.build, ReadSettings))
        self.stamps = {input.name: input.stamp for input in find_inputs(grid.corpus, self.reading)}
        self.treebank = [input.stamp for input in find_inputs(grid.treebank, ReadSettings())]
        self.wordnet = open_wordnet(grid.wordnet or None, hierarchy=grid.hierarchy or None)
        self.listed = read_targets(grid.targets, self.wordnet)
        self.given = {source: option_stamps(grid.options(source)) for source in grid.sources}
        self.drawing = settings_from(TargetSettings, grid.draw)
        self.samples = {
            size: first_sentences(grid.corpus, size, output / "samples", self.reading)
            for size in {*grid.sizes, *(grid.training_size(source, grid.sizes[-1]) for source in grid.sources)}
        }

    def run(self) -> Results:
        cells, scores = list(self.grid.cells()), {}
        for number, cell in enumerate(cells, 1):
            log.info("[%s] %s", f"{self.name} {number}/{len(cells)}".strip(), cell)
            scores[cell] = self._score(cell)
        control, attachment = score_control(self.targets, self.wordnet), self._attachment() if self.treebank else []
        stand_ins = {cell: found for cell in cells if (found := self._stand_ins(cell))}
        return Results(self.name, self.grid, self.wordnet.name, scores, control, attachment, stand_ins)

    @cached_property
    def targets(self) -> Targets:
        """Without files, they are drawn from the largest model of the first source."""
        if self.listed:
            return self.listed
        cell = max((cell for cell in self.grid.cells() if cell.setup == "A"), key=lambda cell: cell.size)
        file = self.output / f"scores/targets-{digest(self._name(cell), self._wordnet_stamp, self.drawing)}.json"
        drawn: Targets = once(file, lambda: draw_targets([self._model(cell)], self.wordnet, self.drawing))
        return drawn

    def _score(self, cell: Cell) -> dict[str, PathScores]:
        def compute() -> dict[str, Any]:
            lists = score_model(self._model(cell), self.targets, self.wordnet)
            return {
                name: [scores.neighbors, *(getattr(scores, measure).tolist() for measure in STORED)]
                for name, scores in lists.items()
            }

        file = self.output / f"scores/{self._name(cell)}-{digest(self.targets, self._wordnet_stamp, STORED)}.json"
        return {
            name: PathScores(self.targets[name], neighbors, *np.array(values))
            for name, (neighbors, *values) in once(file, compute).items()
        }

    @cached_property
    def _wordnet_stamp(self) -> list[str]:
        return list(map(content_stamp, self.wordnet.files))

    def _sizes(self, cell: Cell) -> tuple[int, int | None]:
        """The sentences that a single source is built on, and those that it is trained on if it learns."""
        (source,) = cell.sources
        training = self.grid.training_size(source, cell.size) if self.grid.learns(source) else None
        return self.grid.sizes[-1] if cell.setup == "B" else cell.size, training

    def _name(self, cell: Cell) -> str:
        """Cells that come to the same model, such as both setups at the largest size, share a name."""
        if len(cell.sources) > 1:
            names = sorted(self._name(cell._replace(sources=(source,))) for source in cell.sources)
            return f"{'+'.join(sorted(cell.sources))}-{size_name(cell.size)}-{digest(names)}"
        (source,), (size, training) = cell.sources, self._sizes(cell)
        return f"{source}-{size_name(size)}-{digest(self._recipe(source, training), self._stamp(size))}"

    def _recipe(self, source: str, training: int | None) -> str:
        """Where a job runs never changes its result, so those options are left out."""
        options = self.grid.options(source)
        decisive = {key: options[key] for key in options.keys() - _only(options, RunSettings).keys()}
        recipe = [decisive, self.given[source], training and self._stamp(training), self.grid.train.get(source)]
        if training and self.grid.feature(source) == "udp":
            recipe.append(list(self.stamps.values()))  # it searches the whole corpus
        return digest(*recipe)

    def _stamp(self, size: int) -> list[str]:
        """Of the files in a sample only, so that a corpus may grow. A copied start has its digest in its name."""
        return [self.stamps.get(file) or Location.of(file).base for file in self.samples[size]]

    def _model(self, cell: Cell) -> Thesaurus:
        folder = self.output / f"models/{self._name(cell)}"
        if (folder / MANIFEST).is_file():
            return Thesaurus.open(folder)
        if len(cell.sources) > 1:  # from its sources' counts: nothing is read or parsed again
            models = [self._model(cell._replace(sources=(source,))) for source in cell.sources]
            return dt.merge(models, folder.name, **_only(self.grid.build, MergeSettings))
        (source,), (size, training) = cell.sources, self._sizes(cell)
        return dt.build(self.samples[size], folder.name, **self._options(source, training))

    def _options(self, source: str, training: int | None) -> dict[str, Any]:
        """The source's options, with its parser trained on so many sentences."""
        options = self.grid.options(source)
        if training is None:
            return options
        file = self.output / f"parsers/{source}-{size_name(training)}-{self._recipe(source, training)}.npz"
        if not file.is_file():
            parser, own = self.grid.feature(source), self.grid.train.get(source)
            whole = self.grid.corpus if parser == "udp" else []
            settings = _only(options, TrainJobSettings)
            train(parser, self.samples[training], file.name, own, reducibility_from=whole, **settings)
        return options | {"parser_model": [file.name]}

    def _stand_ins(self, cell: Cell) -> dict[str, str]:
        """What ran in the place of those of the cell's parsers that had too little text."""
        found = {}
        for source in cell.sources:
            if self.grid.feature(source) == "udp":
                options = self._options(source, self._sizes(cell._replace(sources=(source,)))[1])
                file = given_models(ArcSettings(**_only(options, ArcSettings)))["udp"]
                if ran_as := read_manifest(file).get("ran_as"):
                    found[source] = ran_as
        return found

    def _attachment(self) -> list[dict[str, Any]]:
        """The paper's Table 1. Each parser is the one with the most training in the grid."""
        rows: dict[tuple[str, str], dict[str, Any]] = {}
        for cell in sorted(self.grid.cells(), key=lambda cell: -cell.size):
            source = cell.sources[0]
            # A corpus parsed beforehand gives its arcs as deps, but the treebank needs the parser itself.
            parser = source if self.grid.feature(source) == "deps" else self.grid.feature(source)
            if len(cell.sources) == 1 and parser in PARSERS and (source, "all") not in rows:
                for row in self._attach(source, parser, self._sizes(cell)[1]):
                    rows[row["parser"], row["length"]] = row | {"ran_as": self._stand_ins(cell).get(row["parser"])}
        order = {source: place for place, source in enumerate(self.grid.sources)}
        return sorted(rows.values(), key=lambda row: order.get(row["parser"], len(order)))

    def _attach(self, source: str, parser: str, training: int | None) -> list[dict[str, Any]]:
        def compute() -> list[dict[str, Any]]:
            options = _only(self._options(source, training), ArcSettings)
            rows = evaluate_attachment(self.grid.treebank, [parser], **options)
            return [row | {"parser": source, "training": training} if row["parser"] == parser else row for row in rows]

        file = self.output / f"scores/attachment-{source}-{digest(self._recipe(source, training), self.treebank)}.json"
        return list(once(file, compute))


def _only(options: dict[str, Any], kind: type[Options]) -> dict[str, Any]:
    return {setting.name: options[setting.name] for setting in fields(kind) if setting.name in options}
