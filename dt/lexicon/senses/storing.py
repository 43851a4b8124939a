"""`add_senses`, and the step that stores every term's senses by either method."""

import logging
from dataclasses import replace
from functools import partial
from typing import Unpack

from dt.engines import Session
from dt.engines.job import Job
from dt.engines.settings import RunSettings
from dt.lexicon.extending import extend
from dt.lexicon.labels import store_hypernyms
from dt.lexicon.labels.table import TABLE as HYPERNYMS
from dt.lexicon.senses.finding import from_text
from dt.lexicon.senses.graph import Graph
from dt.lexicon.senses.settings import SenseOptions, SenseSettings, settings_for
from dt.lexicon.senses.stages import induce_all
from dt.lexicon.senses.vectors import TABLE as VECTORS
from dt.lexicon.senses.whispers import cluster
from dt.models import ModelSource, as_thesaurus
from dt.models.thesaurus import Thesaurus
from dt.store import tables
from dt.store.draft import Draft
from dt.store.manifest import Manifest
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import checked, values_of
from parsers_adapters.base.storage import Location, PathLike
from parsers_adapters.base.strings import strings

log = logging.getLogger("dt")

MEMORY_PER_ROW = 40  # bytes for each row of neighbors: of the graph, and about as much for the sampled uses


@checked
def add_senses(
    path: ModelSource,
    *,
    patterns: PathLike | None = None,
    master: str | None = None,
    overwrite: bool = False,
    spark: Session = None,
    **options: Unpack[SenseOptions],
) -> Thesaurus:
    """Store every term's senses in a thesaurus, and open it. The options are those of `dt senses --help`.

    >>> add_senses("model", max_senses=3, overwrite=True).manifest["senses"]["method"]
    'text'
    """
    running, settings = RunSettings(master=master, overwrite=overwrite), settings_for(options, {})
    model = as_thesaurus(path).refreshed()
    rows = model.manifest["rows"]
    if not rows.get("neighbors"):
        raise DtError(f"{model.folder} has no neighbors to cluster.")
    if "senses" in rows and not overwrite:
        raise DtError(f"{model.folder} already has senses. Pass --overwrite to replace them.")
    from_text(model, settings, asked=settings.method == "text", patterns=patterns)
    step = partial(store_senses, settings=settings, patterns=patterns)
    replaced = ["senses"] if patterns is None else ["senses", HYPERNYMS]
    model = extend(model, step, replaced, running, spark, memory=rows["neighbors"] * MEMORY_PER_ROW)
    log.info("Added %s senses to %s.", f"{model.manifest['rows']['senses']:,}", model.folder)
    return model


def prepare_senses(job: Job, model: Thesaurus, patterns: PathLike | None = None) -> Manifest:
    """The step that writes `hypernyms` and `context_vectors`, unless they are there. With them, one word is quick."""
    from dt.lexicon.senses.learning import store_context_vectors  # other jobs need not wait for SciPy

    rows = model.manifest["rows"]
    if HYPERNYMS not in rows or patterns is not None:
        rows = store_hypernyms(job, model, patterns)["rows"]
    if VECTORS not in rows:
        rows = rows | {VECTORS: store_context_vectors(job, model)["rows"][VECTORS]}
    manifest = model.manifest | Manifest(rows=rows)
    if patterns is not None:  # so that a merge finds it again
        file = Location.of(patterns)
        manifest["patterns"] = file.path if file.is_local else file.name
    return manifest


def store_senses(job: Job, model: Thesaurus, settings: SenseSettings, patterns: PathLike | None = None) -> Manifest:
    """The step: write `senses`, and the tables that it needs and the model lacks. Returns the manifest with them."""
    draft, manifest = job.draft, model.manifest
    if from_text(model, settings, asked=False, patterns=patterns):
        manifest = prepare_senses(job, model, patterns)
        settings = replace(settings, method="text")
        run = partial(induce_all, job, model, manifest, settings)
    else:
        settings = replace(settings, method="neighbors")
        run = partial(_cluster_all, job, model, settings)
    rows = manifest["rows"] | {"senses": draft.once("senses", run)}
    draft.check_shared(draft.file("senses", part) for part in range(len(model.table("neighbors").files)))
    return manifest | Manifest(rows=rows, senses=values_of(settings, SenseSettings))


def _cluster_all(job: Job, model: Thesaurus, settings: SenseSettings) -> int:
    draft, parts = job.draft, list(enumerate(model.table("neighbors").files))
    job.engine.map("link", partial(_write_graph, draft, max(settings.neighbors, settings.links)), [model.folder])
    return sum(job.engine.map("cluster", partial(_write_clusters, draft, settings), parts))


def _write_graph(draft: Draft, depth: int, folder: Location) -> None:
    Graph.whole(Thesaurus.open(folder), depth).save(draft.work / "graph")


def _write_clusters(draft: Draft, settings: SenseSettings, numbered: tuple[int, Location]) -> int:
    part, neighbors = numbered
    graph, terms = Graph.load(draft.work / "graph"), strings(list(tables.TermTable([neighbors]).terms()))
    found = cluster(graph, graph.ids(terms), settings)
    found.write(draft.file("senses", part), terms)
    return len(found.numbers)
