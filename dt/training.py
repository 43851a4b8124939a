"""`train`: a parser model from a corpus."""

import logging
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from dt.settings import settings_from
from dt.store import draft_beside, locked, naming_faults
from parsers_adapters.errors import DtError
from parsers_adapters.parsers import TRAINABLE, models, training
from parsers_adapters.parsers.settings import TrainingSettings
from parsers_adapters.pieces import read_sentences
from parsers_adapters.settings import ReadSettings, option
from parsers_adapters.storage import Location, PathLike

log = logging.getLogger("dt")


@dataclass(frozen=True, kw_only=True)
class TrainSettings(ReadSettings, TrainingSettings):
    overwrite: bool = option(False, "Replace the output, once the new one is whole.")


def train(
    parser: str, corpus: Any, output: PathLike, own: Mapping[str, Any] | None = None, **options: Any
) -> dict[str, Any]:
    """Train a parser on files, save it as the file `output`, and return its manifest.

    `own` holds settings of that parser, and the options are the fields of `TrainSettings`. Without
    `train_sentences`, all sentences are used, in their order.
    """
    settings, file = settings_from(TrainSettings, options), Location.of(output)
    if parser not in TRAINABLE:
        raise DtError(f"{parser!r} is no parser that can be trained. Choose one of {', '.join(TRAINABLE)}.")
    if file.exists():
        try:
            models.read_manifest(file)
        except DtError:
            raise DtError(
                f"{file} exists and is no parser model, so it is never replaced. Choose another name."
            ) from None
        if not settings.overwrite:
            raise DtError(f"{file} already holds a parser model. Pass --overwrite to replace it.")

    paths = [os.fspath(path) for path in ([corpus] if isinstance(corpus, str | os.PathLike) else corpus)]
    start, chosen = time.perf_counter(), training.own_settings(parser, own or {})
    draft = draft_beside(file)
    with naming_faults(file), locked(draft, file):
        sentences = partial(read_sentences, paths, settings)
        trained, count = training.train(parser, sentences, settings, settings.train_sentences, chosen, draft)
        seconds = round(time.perf_counter() - start, 2)
        chosen |= {"seed": settings.seed, "max_length": settings.max_length, "pipeline": settings.spacy_pipeline()}
        inputs = [Location.of(path).name for path in paths]
        manifest = models.save(file, parser, trained, inputs=inputs, sentences=count, settings=chosen, seconds=seconds)
        draft.remove()
    log.info("Trained %s on %s sentences in %.1f s, and wrote %s.", parser, f"{count:,}", seconds, file)
    return manifest
