"""Runs the parsers and the tagger that a job asks for."""

import os
import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from parsers_adapters.base.arrays import owners
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.storage import Location
from parsers_adapters.base.strings import having
from parsers_adapters.corpus.sentences import Arcs, Sentences
from parsers_adapters.parsers import PARSERS, models, spacy
from parsers_adapters.parsers.base import Corpus, Parser
from parsers_adapters.parsers.collapsing import collapse
from parsers_adapters.parsers.random import Random
from parsers_adapters.parsers.settings import ArcSettings
from parsers_adapters.parsers.splitting import WORD, split
from parsers_adapters.parsers.training import Training

_loading = threading.Lock()


@dataclass(frozen=True)
class Annotator:
    """Made once on the driver, then sent to every task and called from several threads."""

    names: tuple[str, ...]
    needs: tuple[str, ...]
    settings: ArcSettings
    pipeline: str | None
    files: dict[str, Location]  # the trained parsers
    stand_ins: dict[str, str] = field(default_factory=dict)  # what runs for a parser that had too little text
    run: str = field(default_factory=lambda: os.urandom(8).hex())  # workers outlive a run, and paths are reused

    @classmethod
    def prepare(
        cls, names: Sequence[str], needs: Sequence[str], settings: ArcSettings, corpus: Corpus, work: Location
    ) -> "Annotator":
        """`names` are parsers or "deps"; `needs` may hold "tags" and "lemmas"; all tasks can read `work`."""
        pipeline, given = settings.spacy_pipeline(), given_models(settings, names)
        if "spacy" in names:
            spacy.required(pipeline, "The parser spacy needs a language")
        files = {name: work / f"parsers/{name}.npz" for name in names if name != "deps" and PARSERS[name].sample}
        stand_ins = {}
        for name, file in files.items():
            if name in given:
                file.write(given[name].read())
            elif not file.is_file():  # or a killed run has trained it
                size = settings.train_sentences or PARSERS[name].sample
                parser, facts = Training(name, settings, {}, work).run(corpus, size)
                models.save(file, name, parser, **facts)
            if ran_as := models.read_manifest(file).get("ran_as"):
                stand_ins[name] = ran_as
        return cls(tuple(names), tuple(needs), settings, pipeline, files, stand_ins)

    def __call__(self, sentences: Sentences, dropped: Counter[str]) -> tuple[Sentences, dict[str, Arcs]]:
        """The same tokens, with tags and lemmas where needed, and the arcs for each name."""
        parsed, found = self.parse(sentences, dropped)
        if self.settings.collapse and "deps" in found:
            found["deps"] = collapse(sentences, self.settings.propagate)
        if self.settings.collapse and "spacy" in found:
            found["spacy"] = collapse(replace(parsed, arcs=found["spacy"]), self.settings.propagate)
        return replace(parsed, offsets=sentences.offsets), found

    def parse(self, sentences: Sentences, dropped: Counter[str]) -> tuple[Sentences, dict[str, Arcs]]:
        """The sentences as the parsers saw them, split where need be, and their arcs before any collapsing."""
        found = {"deps": sentences.arcs} if "deps" in self.names and sentences.arcs is not None else {}
        parsers: dict[str, Parser] = {name: _parser(file, self.run) for name, file in self.files.items()}
        if "random" in self.names:
            parsers["random"] = Random(self.settings.seed)
        reasons = {need: f"The input has no {need}" for need in self.needs}
        if tagged := [name for name, parser in parsers.items() if parser.needs_tags]:
            reasons["tags"] = f"The parser {tagged[0]} needs tags"
        lacking = {need: reason for need, reason in reasons.items() if getattr(sentences, need) is None}
        if not (parsers or lacking or "spacy" in self.names):
            return sentences, found

        sentences = split(sentences, self.settings.max_length, dropped)
        if lacking or "spacy" in self.names:
            annotated = spacy.required(self.pipeline, next(iter(lacking.values()), "")).annotate(sentences)
            for need in lacking:
                spacy.provided(getattr(annotated, need), need, self.pipeline)
            sentences = replace(
                sentences, lemmas=sentences.lemmas or annotated.lemmas, tags=sentences.tags or annotated.tags
            )
            if "spacy" in self.names:
                found["spacy"] = spacy.provided(annotated.arcs, "dependencies", self.pipeline)
        for name, parser in parsers.items():
            found[name] = arcs = parser.parse(sentences)
            unparsed = np.add.reduceat(having(sentences.forms, WORD), sentences.offsets[:-1], dtype=int) > 1
            unparsed[owners(sentences.offsets)[arcs.dependents]] = False
            if unparsed.any():
                dropped[f"sentences that {name} left unparsed"] += int(unparsed.sum())
            if name in self.stand_ins:
                dropped[f"sentences that {name} parsed as {self.stand_ins[name]}"] += len(sentences)
        return sentences, found


def given_models(settings: ArcSettings, names: Sequence[str] | None = None) -> dict[str, Location]:
    """The files of --parser-model, by parser. Each must be for one of these parsers, if they are named."""
    given: dict[str, Location] = {}
    for file in map(Location.of, settings.parser_model):
        name = models.read_manifest(file)["parser"]
        if name in given:
            raise DtError(f"{given[name]} and {file} are both models of {name}. Give only one.")
        if names is not None and name not in names:
            raise DtError(f"{file} is a model of {name}, but that parser is not asked for.")
        given[name] = file
    return given


def _parser(file: Location, run: str) -> Parser:
    """Loads once per process."""
    with _loading:
        loaded = _loaded(run)
        if file not in loaded:
            loaded[file] = models.load(file)
        return loaded[file]


@lru_cache(2)
def _loaded(run: str) -> dict[Location, Parser]:
    return {}
