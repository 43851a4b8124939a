"""One word's senses: the stored ones, or new ones by either method."""

import logging
from collections.abc import Mapping
from typing import Any, Unpack
from weakref import WeakKeyDictionary

import numpy as np

from dt.lexicon.frequencies import token_count
from dt.lexicon.senses.answers import Sense, described, plain_senses
from dt.lexicon.senses.graph import Graph
from dt.lexicon.senses.inducing import Inducer
from dt.lexicon.senses.labelling import add_labels, labeller_for
from dt.lexicon.senses.settings import SenseOptions, SenseSettings, settings_for
from dt.lexicon.senses.table import Induced, read_induced
from dt.lexicon.senses.uses import Uses
from dt.lexicon.senses.vectors import TABLE, ContextVectors, from_bytes
from dt.lexicon.senses.whispers import cluster
from dt.lexicon.text import has_text, open_text
from dt.models import Model, ModelSource, as_model, as_thesaurus
from dt.models.thesaurus import Thesaurus
from parsers_adapters.base.arrays import Floats
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import checked
from parsers_adapters.base.storage import PathLike

log = logging.getLogger("dt")


@checked
def senses(
    model: ModelSource, term: str, *, patterns: PathLike | None = None, **options: Unpack[SenseOptions]
) -> list[Sense]:
    """The word's stored senses or, if there are none or options are given, new ones. Raises UnknownTerm.

    The options are those of `dt senses --help`.

    >>> (sense,) = senses("model", "file", max_senses=1)
    >>> sense.share, sense.members[0], len(sense.examples)
    (1.0, 'files', 3)
    """
    return senses_of(as_model(model), term, None, options, patterns)


def senses_of(
    model: Model, word: str, graph: Graph | None, options: Mapping[str, Any], patterns: PathLike | None = None
) -> list[Sense]:
    """`senses`, from a graph of neighbors that is already loaded if there is one."""
    settings = settings_for(options, model.manifest.get("senses", {}))
    if isinstance(model, Thesaurus) and not options and patterns is None:
        term = model.normalize(word)
        if (rows := model.table("senses").rows(term)) is not None:
            if "center" not in rows.column_names:
                return plain_senses(rows)
            return [described(model, term, *numbered) for numbered in enumerate(read_induced(rows))]

    term = model.term_for(word)
    if from_text(model, settings, asked="split" in options or options.get("method") == "text", patterns=patterns):
        thesaurus = as_thesaurus(model)
        found = induce(thesaurus, term, settings)
        add_labels(labeller_for(thesaurus, patterns, term, found), [term], [thesaurus.frequency(term)], [found])
        return [described(thesaurus, term, *numbered) for numbered in enumerate(found)]
    graph = graph or Graph.around(model, term, settings.neighbors, settings.links)
    ids = graph.ids([term])
    return plain_senses(cluster(graph, ids[ids >= 0], settings).columns(slice(None)))


def from_text(model: Model, settings: SenseSettings, *, asked: bool, patterns: PathLike | None) -> bool:
    """Whether senses come from the model's text. If that was `asked` for, there must be one."""
    if patterns is not None and settings.method == "neighbors":
        raise DtError("--patterns is for senses from the text. Pass --method text.")
    if asked or patterns is not None:
        open_text(model)
    return settings.method != "neighbors" and has_text(model)


def induce(model: Thesaurus, term: str, settings: SenseSettings) -> list[Induced]:
    inducer = inducer_for(model, context_vectors(model), settings)
    uses = Uses.of_term(model, inducer.vectors.vocabulary, term)

    def neighbors(_: int, n: int) -> list[str]:
        return [neighbor.term for neighbor in model.similar(term, n)]

    return inducer.induce([term], np.array([model.frequency(term)]), uses, neighbors)[0]


def inducer_for(model: Thesaurus, vectors: ContextVectors, settings: SenseSettings) -> Inducer:
    return Inducer(vectors, settings, token_count(model.manifest), model.settings["pos"])


def centers_of(model: Thesaurus, word: str) -> tuple[str, list[int], Floats]:
    """The word's term, the numbers of its senses as `senses` gives them, and each one's direction.

    A cluster of neighbors has no uses of its own, so it lies where its members' uses do.
    """
    term, vectors = model.normalize(word), context_vectors(model)
    rows, settings = model.table("senses").rows(term), settings_for({}, model.manifest.get("senses", {}))
    if rows is not None and "center" in rows.column_names:
        found = read_induced(rows)
    elif rows is None and from_text(model, settings, asked=False, patterns=None):
        found = induce(model, model.term_for(word), settings)
    else:
        clusters = senses_of(model, word, None, {}) or [Sense(0, [], [])]
        return term, [sense.sense for sense in clusters], vectors.centers([sense.members for sense in clusters])
    return term, list(range(len(found))), from_bytes([sense.center or bytes(vectors.dimensions) for sense in found])


def context_vectors(model: Thesaurus) -> ContextVectors:
    """The stored ones. A model that has only its text learns them now, and keeps them while it is open."""
    if files := model.table(TABLE).files:
        return ContextVectors.read(files[0])
    if model not in _learned:
        from dt.engines import start_engine
        from dt.engines.settings import RunSettings
        from dt.lexicon.senses.learning import learn_vectors

        open_text(model)
        log.info("Learning context vectors. `dt senses %s` stores them, with every word's senses.", model.folder)
        with start_engine(RunSettings(), 0) as engine:
            _learned[model] = learn_vectors(model, engine)
    return _learned[model]


_learned: WeakKeyDictionary[Thesaurus, ContextVectors] = WeakKeyDictionary()
