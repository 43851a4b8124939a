"""The thesaurus paper's experiment: build and score each cell of a grid, once."""

import logging
from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np

import dt
from dt.settings import MergeSettings, RunSettings, settings_from, values_of
from dt.store import MANIFEST
from dt.thesaurus import Thesaurus
from eval.experiments import Experiment, digest, remembered
from eval.experiments.grid import Cell, Grid, read_grids
from eval.experiments.report import Results, write_report
from eval.experiments.samples import first_sentences, size_name
from eval.path import PathScores, Targets, score_control, score_model
from eval.targets import TargetSettings, draw_targets, read_targets
from eval.wordnets import open_wordnet
from parsers_adapters.inputs import find_inputs
from parsers_adapters.settings import ReadSettings
from parsers_adapters.storage import Location

log = logging.getLogger("dt")


def run(experiment: Experiment, output: Location) -> list[dict[str, Any]]:
    runners = [Runner(name, grid, output) for name, grid in read_grids(experiment).items()]
    return write_report([runner.run() for runner in runners], output)


class Runner:
    """Every sample, model and score is stored under a digest of what it depends on, and is made only if missing."""

    def __init__(self, name: str, grid: Grid, output: Location) -> None:
        self.name, self.grid, self.output = name, grid, output
        # A wrong path should fail now, not after hours of building.
        self.reading = ReadSettings(**{key: grid.build[key] for key in grid.build.keys() & asdict(ReadSettings())})
        self.stamps = [input.stamp for input in find_inputs(grid.corpus, self.reading)]
        self.wordnet = open_wordnet(grid.wordnet or None, hierarchy=grid.hierarchy or None, lang=grid.build.get("lang"))
        self.listed = read_targets(grid.targets, self.wordnet)
        self.drawing = settings_from(TargetSettings, grid.draw)
        for size in grid.sizes:
            self._sample(size)

    def run(self) -> Results:
        cells, scores = list(self.grid.cells()), {}
        for number, cell in enumerate(cells, 1):
            log.info("[%s] %s", f"{self.name} {number}/{len(cells)}".strip(), cell)
            scores[cell] = self._score(cell)
        return Results(self.name, self.grid, self.wordnet.name, scores, score_control(self.targets, self.wordnet))

    @cached_property
    def targets(self) -> Targets:
        """Without files, they are drawn from the largest model of the first source."""
        if self.listed:
            return self.listed
        cell = max((cell for cell in self.grid.cells() if cell.setup == "A"), key=lambda cell: cell.size)
        file = self.output / f"scores/targets-{digest(self._name(cell), self._wordnet_stamp, self.drawing)}.json"
        drawn: Targets = remembered(file, lambda: draw_targets([self._model(cell)], self.wordnet, self.drawing))
        return drawn

    def _score(self, cell: Cell) -> dict[str, PathScores]:
        def compute() -> dict[str, Any]:
            lists = score_model(self._model(cell), self.targets, self.wordnet)
            return {
                name: [each.neighbors, each.path.tolist(), each.close.tolist(), each.known.tolist()]
                for name, each in lists.items()
            }

        file = self.output / f"scores/{self._name(cell)}-{digest(self.targets, self._wordnet_stamp)}.json"
        return {
            name: PathScores(self.targets[name], neighbors, *np.array(values))
            for name, (neighbors, *values) in remembered(file, compute).items()
        }

    @property
    def _wordnet_stamp(self) -> tuple[str, int]:
        return self.wordnet.name, len(self.wordnet.senses)

    def _sizes(self, cell: Cell) -> tuple[int, int | None]:
        """The sentences that a single source is built on, and those that it is trained on if it learns."""
        (source,) = cell.sources
        training = self.grid.training_size(source, cell.size) if self._learns(source) else None
        return self.grid.sizes[-1] if cell.setup == "B" else cell.size, training

    def _name(self, cell: Cell) -> str:
        """Cells that come to the same model, such as both setups at the largest size, share a name."""
        if len(cell.sources) > 1:
            names = sorted(self._name(cell._replace(sources=(source,))) for source in cell.sources)
            return f"{'+'.join(sorted(cell.sources))}-{size_name(cell.size)}-{digest(names)}"
        (source,), (size, training) = cell.sources, self._sizes(cell)
        recipe = self.stamps, _decisive(self.grid.options(source)), training, self.grid.train.get(source)
        return f"{source}-{size_name(size)}-{digest(recipe)}"

    def _model(self, cell: Cell) -> Thesaurus:
        make = self._merge if len(cell.sources) > 1 else self._build
        return Thesaurus.open(self._made(f"models/{self._name(cell)}", lambda folder: make(cell, folder)))

    def _made(self, name: str, make: Callable[[str], object]) -> str:
        folder = self.output / name
        if not (folder / MANIFEST).is_file():
            make(folder.name)
        return folder.name

    def _build(self, cell: Cell, folder: str) -> None:
        (source,), (size, training) = cell.sources, self._sizes(cell)
        options = self.grid.options(source)
        dt.build(self._sample(size), folder, **options)

    def _merge(self, cell: Cell, folder: str) -> None:
        """A combination takes its sources' counts: nothing is read or parsed again."""
        models = [self._model(cell._replace(sources=(source,))) for source in cell.sources]
        own = self.grid.build.keys() & values_of(MergeSettings(), MergeSettings)
        dt.merge(models, folder, **{key: self.grid.build[key] for key in own})

    def _learns(self, source: str) -> bool:
        return False

    def _sample(self, size: int) -> list[str]:
        return first_sentences(self.grid.corpus, size, self.output / "samples", self.reading)


def _decisive(options: dict[str, Any]) -> dict[str, Any]:
    """The options that can change a result."""
    return {key: value for key, value in options.items() if key not in asdict(RunSettings())}
