"""`train`: a parser model from a corpus."""

import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

from dt.store.draft import drafting
from dt.store.outputs import OutputKind
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import option, settings_from
from parsers_adapters.base.storage import Location, PathLike, Paths, listed_paths
from parsers_adapters.corpus.inputs import find_inputs
from parsers_adapters.corpus.pieces import read_sentences
from parsers_adapters.corpus.settings import ReadOptions, ReadSettings
from parsers_adapters.parsers import TRAINABLE, models
from parsers_adapters.parsers.settings import TrainingOptions, TrainingSettings
from parsers_adapters.parsers.training import Training, own_settings

log = logging.getLogger("dt")


@dataclass(frozen=True, kw_only=True)
class TrainJobSettings(ReadSettings, TrainingSettings):
    reducibility_from: tuple[str, ...] = option(
        (), "For udp: the text to search for reducible phrases, separated by commas. [default: all the input]"
    )
    overwrite: bool = option(False, "Replace the output, once the new one is whole.")


class TrainJobOptions(ReadOptions, TrainingOptions, total=False):
    reducibility_from: Paths
    overwrite: bool


def train(
    parser: str,
    corpus: Paths,
    output: PathLike,
    own: Mapping[str, Any] | None = None,
    **options: Unpack[TrainJobOptions],
) -> dict[str, Any]:
    """Train a parser on files, save it as the file `output`, and return its manifest.

    `own` holds settings of that parser, and the options are the fields of `TrainJobSettings`. Without
    `train_sentences`, all sentences are used, in their order; `udp` takes a sample of its `max_sentences`.

    >>> train("sogaard", "corpus.txt", "sogaard.npz", train_sentences=500)["sentences"]
    500
    """
    settings, file = settings_from(TrainJobSettings, options), Location.of(output)
    if parser not in TRAINABLE:
        raise DtError(f"{parser!r} is no parser that can be trained. Choose one of {', '.join(TRAINABLE)}.")
    paths, whole = listed_paths(corpus), settings.reducibility_from
    if whole and parser != "udp":
        raise DtError(f"--reducibility-from is for udp, not for {parser}.")
    found = [*find_inputs(paths, settings), *find_inputs(whole, settings)]
    inputs = [*paths, *whole, *(input.location for input in found)]
    start, chosen = time.perf_counter(), own_settings(parser, own or {})
    kind = OutputKind("a parser model", _is_parser_model, is_folder=False)
    # The only work that is kept is tagging, whose marks are named by all that it depends on.
    with drafting(file, inputs=inputs, overwrite=settings.overwrite, kind=kind, plan="train") as draft:
        trained, facts = Training(parser, settings, chosen, draft.work).run(
            partial(read_sentences, paths, settings),
            settings.train_sentences,
            partial(read_sentences, whole or paths, settings),
        )
        seconds = round(time.perf_counter() - start, 2)
        shared = {"seed": settings.seed, "max_length": settings.max_length, "pipeline": settings.spacy_pipeline()}
        names = [Location.of(path).name for path in paths]
        manifest = models.save(file, parser, trained, inputs=names, **facts, settings=shared | chosen, seconds=seconds)
    log.info("Trained %s on %s sentences in %.1f s, and wrote %s.", parser, f"{facts['sentences']:,}", seconds, file)
    return manifest


def _is_parser_model(file: Location) -> bool:
    try:
        models.read_manifest(file)
    except DtError:
        return False
    return True
