"""What a thesaurus experiment's file asks for: corpus sizes × sources × combinations, for each corpus."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, get_origin

from dt.construction.settings import BuildSettings
from eval.experiments import Experiment, merged
from eval.experiments.samples import parse_size, size_name
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import settings_from
from parsers_adapters.parsers import PARSERS, TRAINABLE
from parsers_adapters.sources import NGRAMS

NAME = re.compile(r"\w[\w-]*")


class Cell(NamedTuple):
    """Setup A builds on `size` sentences. Setup B trains on them, and builds on the largest size."""

    setup: str
    sources: tuple[str, ...]
    size: int

    @property
    def label(self) -> str:
        return " & ".join(self.sources)

    def __str__(self) -> str:
        return f"{self.label}, {size_name(self.size)}, setup {self.setup}"


@dataclass(kw_only=True)
class Grid:
    """One corpus's part of an experiment. The fields are the file's keys, which the manual describes."""

    corpus: list[str]
    sizes: list[int]
    sources: list[str]
    combinations: list[list[str]] = field(default_factory=list)
    combination_sizes: list[int] = field(default_factory=list)
    baseline: str = ""
    setup_b: list[str] = field(default_factory=list)
    max_training: dict[str, int] = field(default_factory=dict)
    skip: list[dict[str, Any]] = field(default_factory=list)
    wordnet: str = ""
    hierarchy: str = ""
    targets: list[str] = field(default_factory=list)
    draw: dict[str, Any] = field(default_factory=dict)
    treebank: list[str] = field(default_factory=list)
    build: dict[str, Any] = field(default_factory=dict)
    source: dict[str, dict[str, Any]] = field(default_factory=dict)
    train: dict[str, dict[str, Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.sizes = sorted(set(map(parse_size, self.sizes)))
        self.combination_sizes = sorted(set(map(parse_size, self.combination_sizes))) or self.sizes
        self.max_training = {source: parse_size(size) for source, size in self.max_training.items()}
        self.combinations = list(map(_source_list, self.combinations))
        self.baseline = self.baseline or self.sources[0]
        self._check()

    def _check(self) -> None:
        if not all(isinstance(table, dict) for table in (*self.skip, *self.source.values(), *self.train.values())):
            raise DtError("skip, source and train hold tables, as in [source.NAME].")
        skipped = [rule["source"] for rule in self.skip if "source" in rule]
        combined = [source for sources in self.combinations for source in sources]
        for source in (self.baseline, *self.setup_b, *combined, *skipped):
            if source not in self.sources:
                raise DtError(f"{source!r} is not one of the sources.")
        if unknown := {key for rule in self.skip for key in rule} - {"source", "size", "setup"}:
            raise DtError(f"A skip rule has source, size and setup, but no {min(unknown)!r}.")
        if not set(self.combination_sizes) <= set(self.sizes):
            raise DtError("combination_sizes must be among the sizes.")
        for source in self.sources:
            self._check_source(source)
        for source in (*self.setup_b, *self.max_training, *self.train):
            if source in self.sources and not self.learns(source):
                raise DtError(f"{source} is not trained, so setup_b, max_training and train do not apply to it.")
        if not any(cell.setup == "A" for cell in self.cells()):
            raise DtError("skip leaves no cell of setup A.")

    def _check_source(self, source: str) -> None:
        known = [*NGRAMS, "deps", *PARSERS]
        features = settings_from(BuildSettings, self.options(source)).features
        if not NAME.fullmatch(source) or len(features) != 1 or features[0] not in known:
            raise DtError(f"Unknown source {source!r}. Choose from {', '.join(known)}, or set its features to one.")

    def options(self, source: str) -> dict[str, Any]:
        """The keywords of `dt.build` for a source."""
        return self.build | {"features": str(source)} | self.source.get(source, {})

    def feature(self, source: str) -> str:
        return settings_from(BuildSettings, self.options(source)).features[0]

    def learns(self, source: str) -> bool:
        return self.feature(source) in TRAINABLE and "parser_model" not in self.options(source)

    def training_size(self, source: str, size: int) -> int:
        return min(size, self.max_training.get(source, size))

    def cells(self) -> Iterator[Cell]:
        """Small sizes first, so that mistakes show early."""
        for size in self.sizes:
            cells = [Cell("A", (source,), size) for source in self.sources]
            cells += [
                Cell("A", tuple(sources), size) for sources in self.combinations if size in self.combination_sizes
            ]
            yield from filter(self._is_wanted, cells)
        for size in self.sizes:
            trainable = (source for source in self.setup_b if self.training_size(source, size) == size)
            yield from filter(self._is_wanted, (Cell("B", (source,), size) for source in trainable))

    def _is_wanted(self, cell: Cell) -> bool:
        return not any(
            rule.get("source", cell.sources[0]) in cell.sources
            and parse_size(rule.get("size", cell.size)) == cell.size
            and str(rule.get("setup", cell.setup)).upper() == cell.setup
            for rule in self.skip
        )


def _source_list(sources: str | list[str]) -> list[str]:
    return [str(source).strip() for source in (sources.split(",") if isinstance(sources, str) else sources)]


def read_grids(experiment: Experiment) -> dict[str, Grid]:
    """A grid for each table under `corpora`, which inherits the file's other keys. Without any, one grid."""
    shared = dict(experiment.settings)
    corpora = shared.pop("corpora", {"": {}})
    try:
        if not isinstance(corpora, dict) or not all(isinstance(table, dict) for table in corpora.values()):
            raise DtError("corpora holds a table for each corpus, as in [corpora.en].")
        if bad := [name for name in corpora if name and not NAME.fullmatch(name)]:
            raise DtError(f"a corpus's name becomes part of file names, so it cannot be {bad[0]!r}.")
        return {name: _grid(merged(shared, own), experiment) for name, own in corpora.items()}
    except DtError as error:
        raise DtError(f"{experiment.name}: {error}") from None


def _grid(settings: dict[str, Any], experiment: Experiment) -> Grid:
    types: dict[str, Any] = {key.name: get_origin(key.type) or key.type for key in fields(Grid)}
    for key, value in settings.items():
        if key not in types:
            raise DtError(f"unknown key {key!r}. Choose from kind, corpora, {', '.join(types)}.")
        if types[key] is list and not isinstance(value, list):
            settings[key] = [value]
        elif not isinstance(value, types[key]):
            raise DtError(f"{key} must be a {'table' if types[key] is dict else 'string'}.")
    if missing := [key for key in ("corpus", "sizes", "sources") if not settings.get(key)]:
        raise DtError(f"it needs {' and '.join(missing)}.")
    for key in settings.keys() & {"corpus", "targets", "treebank"}:
        settings[key] = [experiment.path(str(path)) for path in settings[key]]
    for key in settings.keys() & {"wordnet", "hierarchy"}:
        settings[key] = settings[key] and experiment.path(settings[key])
    settings["build"] = experiment.located(settings.get("build", {}))
    settings["source"] = {
        name: experiment.located(own) if isinstance(own, dict) else own
        for name, own in settings.get("source", {}).items()
    }
    return Grid(**settings)
