"""`parse`: a corpus as CoNLL-U, so that slow parsing is paid once."""

import json
import logging
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from dt.corpus import BYTES_PER_TOKEN, Corpus, open_corpus
from dt.engines import REPORT
from dt.settings import RunSettings, settings_from, values_of
from dt.store import draft_beside, locked, naming_faults
from parsers_adapters.errors import DtError
from parsers_adapters.parsers import PARSERS
from parsers_adapters.parsers.annotator import Annotator, given_models
from parsers_adapters.parsers.settings import ParserSettings, ParsingSettings
from parsers_adapters.pieces import Piece, load, read
from parsers_adapters.sentences import Sentences
from parsers_adapters.settings import ReadSettings, option
from parsers_adapters.storage import COMPRESSIONS, Location, PathLike
from parsers_adapters.writer import conllu

log = logging.getLogger("dt")

TASK_TOKENS = 500_000  # under a minute of spaCy
SUMMARY = "_parse.json"  # readers pass over names that start with an underscore
OWN_FILE = re.compile(rf"part-\d+\.conllu(\.gz)?|{SUMMARY}|\.DS_Store")


@dataclass(frozen=True, kw_only=True)
class ParseSettings(ReadSettings, ParsingSettings, RunSettings):
    parser: str | None = option(None, "The parser. [default: that of --parser-model]", tuple(PARSERS))
    tag: bool = option(False, "Add spaCy's lemmas and tags, even if the parser needs none.")
    compress: bool = option(False, "Gzip the parts of an output folder.")


def parse(corpus: Any, output: PathLike, *, spark: Any = None, **options: Any) -> dict[str, Any]:
    """Parse a corpus, given as to `build`, and return a summary. The options are the fields of `ParseSettings`.

    `output` is one file if its name has `.conll` or an archive's suffix, and otherwise a folder of parts.
    """
    settings = settings_from(
        ParseSettings, options if spark is None else {**options, "master": spark.sparkContext.master}
    )
    parsing = ParserSettings(**values_of(settings, ParsingSettings))
    name = settings.parser or next(iter(given_models(parsing)), None)
    if name is None:
        raise DtError(f"Name a parser with --parser ({', '.join(PARSERS)}), or a trained one with --parser-model.")
    target = Location.of(output)
    single = bool(target.compression) or bool(re.search(r"\.conll[\w-]*$", target.base, re.IGNORECASE))
    packed = next((suffix for suffix, kind in COMPRESSIONS.items() if kind == target.compression), "")
    suffix = ".conllu" + (packed if single else ".gz" * settings.compress)
    draft = draft_beside(target)

    with (
        open_corpus(corpus, settings, settings, lambda inputs: BYTES_PER_TOKEN[inputs[0].kind], output) as opened,
        naming_faults(target),
        locked(draft, target),
    ):
        _check(opened, target, single, settings.overwrite)
        recorded = values_of(settings, ReadSettings, ParsingSettings) | {"tag": settings.tag}
        _begin(draft, opened.stamp and [opened.stamp, name, recorded, suffix, parsing.model_stamps()])
        try:
            annotator = Annotator.prepare([name], ["tags", "lemmas"] * settings.tag, parsing, opened.sentences, draft)
            stage = Parse(settings, annotator, [input.name for input in opened.inputs], draft / "parts", suffix)
            reports = sorted(opened.engine.run("parse", stage, opened.tasks(TASK_TOKENS))[1])
            counts = sum((Counter(numbers) for _, numbers in reports), Counter[str]())
            totals = {key: counts.pop(key, 0) for key in ("sentences", "tokens")}
            if not totals["tokens"]:
                raise DtError("The input is empty: there is no text in it.")
            summary = {"format_version": 1, "parser": name, **totals, "dropped": dict(counts), "settings": recorded}
            parts = [stage.folder / f"{key}{suffix}" for key, numbers in reports if numbers["tokens"]]
            if single:
                _join(parts, draft / f"whole{suffix}", target)
            else:
                _publish(parts, suffix, summary, draft / "whole", target)
        except BaseException:
            if opened.stamp and any(file.endswith(".json") for file in (draft / "parts").files()):
                log.info("Finished parts are kept in %s. Run the same command to continue.", draft)
            else:
                draft.remove()
            raise
        draft.remove()
    log.info("Parsed %s sentences with %s, and wrote %s.", f"{totals['sentences']:,}", name, target)
    for reason, count in counts.items():
        log.info("  %s %s", f"{count:,}", reason)
    return summary


@dataclass(frozen=True)
class Parse:
    """Writes a file for each piece of the corpus, under a name that sorts as the pieces do."""

    settings: ParseSettings
    annotator: Annotator
    inputs: list[str]
    folder: Location
    suffix: str

    def __call__(self, part: int, pieces: Iterator[Piece]) -> Iterator[tuple[int, Any]]:
        loaded = (each for piece in pieces for each in (load(piece, self.settings) if piece.is_stream else [piece]))
        for number, piece in enumerate(loaded):
            # Rows of a table in memory have no place of their own.
            place = (part, number) if piece.end is None and piece.line is None else (piece.start, piece.line or 0)
            key = "{:06}-{:015}-{:015}".format(self.inputs.index(piece.input.name), *place)
            file, mark = self.folder / f"{key}{self.suffix}", self.folder / f"{key}.json"
            if not (mark.is_file() and file.is_file()):
                mark.write(json.dumps(self._write(piece, file)).encode())
            yield REPORT, (key, json.loads(mark.read()))

    def _write(self, piece: Piece, file: Location) -> Counter[str]:
        (name,), counts = self.annotator.names, Counter(sentences=0, tokens=0)
        with file.replacing() as stream:
            for batch in read(piece, self.settings, counts):
                assert isinstance(batch, Sentences)
                try:
                    sentences, arcs = self.annotator.parse(batch, counts)
                except DtError as error:
                    raise DtError(f"{piece.input.name}: {error}") from None
                stream.write(conllu(sentences, arcs[name], self.settings.source or name, PARSERS[name].trees))
                counts.update(sentences=len(sentences), tokens=len(sentences.forms))
        return counts


def _check(corpus: Corpus, target: Location, single: bool, overwrite: bool) -> None:
    for input in corpus.inputs:
        if input.kind == "pairs":
            raise DtError(f"{input.name} holds ready pairs, which cannot be parsed.")
        if input.location and f"{input.location.path}/".startswith(f"{target.path}/"):
            raise DtError(f"{target} is input too. Choose another name for the output.")
    names = [] if target.is_file() else list(target.files())
    if single:
        foreign = target.exists() and not target.is_file()
    else:
        foreign = target.is_file() or not all(map(OWN_FILE.fullmatch, names))
    if foreign:
        raise DtError(f"{target} holds what `dt parse` did not write, so it is never replaced. Choose another name.")
    if (target.is_file() or names) and not overwrite:
        raise DtError(f"{target} already exists. Pass --overwrite to replace it.")


def _begin(draft: Location, plan: object) -> None:
    """Keep the parts of an interrupted run only if it had the same input and settings."""
    saved, text = draft / "plan.json", json.dumps(plan).encode()
    if plan and saved.is_file() and saved.read() == text:
        log.info("Resuming: %d parts are done.", sum(name.endswith(".json") for name in (draft / "parts").files()))
    else:
        draft.remove()
        saved.write(text)


def _join(parts: list[Location], whole: Location, target: Location) -> None:
    """Archives that stand one after another are an archive, so the parts are copied as they are."""
    with whole.system.open_output_stream(whole.path, compression=None) as stream:
        for part in parts:
            with part.open() as file:
                shutil.copyfileobj(file, stream)
    whole.move(target)


def _publish(parts: list[Location], suffix: str, summary: dict[str, Any], whole: Location, target: Location) -> None:
    """A local folder appears in one step. Elsewhere, the summary comes last and marks it as whole."""
    folder = whole if target.is_local else target
    folder.remove()
    for number, part in enumerate(parts):
        part.move(folder / f"part-{number:06}{suffix}")
    (folder / SUMMARY).write(json.dumps(summary, indent=1).encode())
    if target.is_local:
        whole.sibling("old").remove()
        if target.exists():
            target.move(whole.sibling("old"))
        whole.move(target)
