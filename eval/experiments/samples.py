"""A corpus's first sentences, as files that any command reads."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Any

from parsers_adapters.base.errors import DtError
from parsers_adapters.base.marks import digest, once
from parsers_adapters.base.storage import Location
from parsers_adapters.corpus.inputs import Input, find_inputs
from parsers_adapters.corpus.pieces import cut, load
from parsers_adapters.corpus.settings import ReadSettings
from parsers_adapters.readers.chunk import tidy

SENTENCE = {"text": re.compile(rb"\S.*"), "parsed": re.compile(rb"^1\t.*(?:\n[^\s].*)*", re.MULTILINE)}
SAMPLED = ("text", "wrapped", "leipzig", "jsonl", "tagged", "conllu", "conllx", "conll2009")
UNITS = {"": 1, "K": 1000, "M": 1_000_000}


def parse_size(size: Any) -> int:
    """10000, or "10K"."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KM]?)", str(size).upper())
    if not match or (count := round(float(match[1]) * UNITS[match[2]])) < 1:
        raise DtError(f'A size is a number of sentences, such as 10000 or "10K", not {size!r}.')
    return count


def size_name(size: int) -> str:
    return next(f"{size // unit}{name}" for name, unit in reversed(UNITS.items()) if size % unit == 0)


def first_sentences(
    paths: Sequence[str], size: int, folder: Location, settings: ReadSettings | None = None
) -> list[str]:
    """The corpus's files that fit whole, and the start of the next, which is copied to the folder.

    In text, each line counts as a sentence.
    """
    settings, files, wanted = settings or ReadSettings(), [], size
    for input in find_inputs(paths, settings):
        if input.archive or input.format not in SAMPLED:
            raise DtError(
                f"{input.name}: an experiment's corpus must be text with a sentence a line, or CoNLL, and not in a zip "
                "or tar file. `dt parse` writes any corpus as CoNLL-U."
            )
        name = f"{size_name(wanted)}-{digest(input.stamp, settings.encoding)}"
        start = folder / f"{name}.{input.format}"
        found = once(folder / f"{name}.json", partial(_copy_start, input, wanted, start, settings))
        files.append(start.name if found > wanted else input.name)
        if (wanted := wanted - found) <= 0:
            return files
    raise DtError(f"The corpus {paths[0]} has {size - wanted:,} sentences, fewer than the size {size_name(size)}.")


def _copy_start(input: Input, wanted: int, copy: Location, settings: ReadSettings) -> int:
    """Count the file's sentences, up to one more than wanted. If there is that one, copy those before it."""
    chunks: list[bytes] = []
    found = 0
    for piece in (loaded for part in cut(input) for loaded in load(part, settings)):
        text = tidy(piece.content)
        ends = [0, *(match.end() for match in islice(SENTENCE[input.kind].finditer(text), wanted - found + 1))]
        found += len(ends) - 1
        if found > wanted:
            start = b"".join([*chunks, text[: ends[-2]], b"\n\n"])
            try:
                copy.write(start if settings.encoding == "utf-8" else start.decode().encode(settings.encoding))
            except UnicodeError:
                raise DtError(f"{input.name} is not valid {settings.encoding}.") from None
            break
        chunks.append(text)
    return found
