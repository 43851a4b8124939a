"""Tags for training sentences that have none. They are kept, for other parsers and for a run after a killed one."""

import logging
from dataclasses import replace

import numpy as np

from parsers_adapters.base.arrays import owners
from parsers_adapters.base.marks import digest, once
from parsers_adapters.base.storage import Location
from parsers_adapters.base.strings import Coded
from parsers_adapters.corpus.sentences import MISSING, Sentences
from parsers_adapters.parsers import spacy

log = logging.getLogger("dt")


def with_tags(sentences: Sentences, pipeline: str | None, work: Location) -> Sentences:
    """Tags of the input are kept. In a sample of tagged and raw files, spaCy fills the gaps."""
    tags = sentences.tags or Coded.repeat(MISSING, len(sentences.forms))
    bare = np.logical_and.reduceat(tags.lookup(MISSING.__eq__, bool), sentences.offsets[:-1])
    if bare.any() and pipeline is not None:
        found = _spacy_tags(sentences.select(bare), pipeline, work)
        rows, gaps = np.arange(len(tags)), bare[owners(sentences.offsets)]
        rows[gaps] = len(tags) + np.arange(len(found))
        tags = Coded.concat([tags, found])[rows]
    return replace(sentences, tags=tags.compact().sorted())


def _spacy_tags(sentences: Sentences, pipeline: str, work: Location) -> Coded:
    """The saved file is named by all that decides the tags, so it serves no other text or pipeline."""
    tagger = spacy.load(pipeline)
    decisive = [pipeline, tagger.nlp.meta, sentences.offsets.tolist(), sentences.forms.to_list()]
    mark = work / f"done/tags-{digest(decisive)}.json"
    if mark.is_file():
        log.info("Resuming: %s sentences are already tagged.", f"{len(sentences):,}")
    return Coded.of(once(mark, lambda: spacy.provided(tagger.annotate(sentences).tags, "tags", pipeline).to_list()))
