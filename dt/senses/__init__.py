"""Word senses: clusters of a term's neighbors. `senses` finds one term's, and `add_senses` stores every term's."""

import logging
from functools import partial
from typing import Any

from dt import tables
from dt.engines import start_engine
from dt.models import Model
from dt.senses.graph import Graph
from dt.senses.table import Sense, SenseSettings, senses_in, stored_senses
from dt.senses.whispers import cluster
from dt.settings import RunSettings, settings_from, values_of
from dt.store import Draft, drafting
from dt.thesaurus import Thesaurus
from parsers_adapters.errors import DtError
from parsers_adapters.storage import Location, PathLike
from parsers_adapters.strings import strings

__all__ = ["Graph", "Sense", "SenseSettings", "add_senses", "senses", "senses_of"]

log = logging.getLogger("dt")

MEMORY_PER_ROW = 40  # bytes for each row of neighbors, while the graph is made


def senses(model: Model, term: str, **options: int) -> list[Sense]:
    """The term's stored senses or, if there are none or options are given, new ones. Raises UnknownTerm.

    >>> [sense.members[:3] for sense in senses(Thesaurus.open("model"), "Washington")]
    [['Rome', 'Spain', 'Australia'], ['Jackson', 'Lincoln', 'He'], ['1997', '1992', '2003']]
    """
    return senses_of(model, term, None, options)


def senses_of(model: Model, term: str, graph: Graph | None, options: dict[str, int]) -> list[Sense]:
    """`senses`, from a graph that is already loaded if there is one."""
    settings = settings_from(SenseSettings, model.manifest.get("senses", {}) | options)
    if isinstance(model, Thesaurus):
        if not options and (stored := stored_senses(model, term)):
            return stored
        if term not in model:
            raise model.unknown(term)
        term = model.normalize(term)
    graph = graph or Graph.around(model, term, settings.neighbors, settings.links)
    ids = graph.ids([term])
    return senses_in(cluster(graph, ids[ids >= 0], settings).columns(slice(None)))


def add_senses(path: PathLike, *, spark: Any = None, **options: Any) -> Thesaurus:
    """Add the table `senses` to a thesaurus, and open it. The options are the fields of `SenseSettings`, and
    `master` and `overwrite`."""
    master = options.pop("master", None) if spark is None else spark.sparkContext.master
    running = RunSettings(master=master, overwrite=options.pop("overwrite", False))
    settings = settings_from(SenseSettings, options)
    Thesaurus.open(path)  # a draft is begun only for a real model
    with drafting(path, overwrite=True) as draft:
        model = Thesaurus.open(path)  # now that no other run can replace it
        manifest, rows = model.manifest, model.manifest["rows"]
        if not rows.get("neighbors"):
            raise DtError(f"{model.folder} has no neighbors to cluster.")
        if "senses" in rows and not running.overwrite:
            raise DtError(f"{model.folder} already has senses. Pass --overwrite to replace them.")

        with start_engine(running, rows["neighbors"] * MEMORY_PER_ROW) as engine:
            parts = list(enumerate(model.table("neighbors").files))
            depth = max(settings.neighbors, settings.links)

            def run() -> int:
                engine.map("link", partial(_write_graph, draft, depth), [model.folder])
                return sum(engine.map("cluster", partial(_write_senses, draft, settings), parts))

            count = draft.once("senses", run)
        draft.check_shared(draft.file("senses", part) for part, _ in parts)
        details = {key: value for key, value in manifest.items() if key not in ("kind", "format_version", "files")}
        details |= {"rows": rows | {"senses": count}, "senses": values_of(settings, SenseSettings)}
        keep = [name for name in manifest["files"] if not name.startswith("senses/")]
        draft.publish(tables.KIND, manifest["format_version"], keep, **details)
    log.info("Added %s senses to %s.", f"{count:,}", model.folder)
    return Thesaurus.open(path)


def _write_graph(draft: Draft, depth: int, folder: Location) -> None:
    Graph.whole(Thesaurus.open(folder), depth).save(draft.work / "graph")


def _write_senses(draft: Draft, settings: SenseSettings, job: tuple[int, Location]) -> int:
    part, neighbors = job
    graph, terms = Graph.load(draft.work / "graph"), strings(list(tables.TermTable([neighbors]).terms()))
    found = cluster(graph, graph.ids(terms), settings)
    found.write(draft.file("senses", part), terms)
    return len(found.numbers)
