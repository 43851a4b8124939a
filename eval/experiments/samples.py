"""A corpus's first sentences, as files that any command reads."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

from eval.experiments import digest, remembered
from parsers_adapters.errors import DtError
from parsers_adapters.inputs import Input, find_inputs
from parsers_adapters.pieces import cut, load
from parsers_adapters.settings import ReadSettings
from parsers_adapters.storage import Location

SENTENCE = {"text": re.compile(rb"\S.*"), "parsed": re.compile(rb"^1\t.*(?:\n[^\s].*)*", re.MULTILINE)}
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
    settings = settings or ReadSettings()
    inputs = find_inputs(paths, settings)
    name = f"{size_name(size)}-{digest([input.stamp for input in inputs], settings.encoding)}"

    def choose() -> tuple[int, str | None]:
        wanted = size
        for whole, input in enumerate(inputs):
            if input.format == "parquet" or input.kind not in SENTENCE:
                raise DtError(f"{input.name}: an experiment's corpus must be text or parser output, not a table.")
            start, found = _start(input, wanted, settings)
            if found > wanted:
                (folder / f"{name}.{input.format}").write(start.decode().encode(settings.encoding))
                return whole, f"{name}.{input.format}"
            if not (wanted := wanted - found):
                return whole + 1, None
        raise DtError(f"The corpus {paths[0]} has {size - wanted:,} sentences, fewer than the size {size_name(size)}.")

    try:
        whole, rest = remembered(folder / f"{name}.json", choose)
    except UnicodeError:
        raise DtError(f"The corpus {paths[0]} is not valid {settings.encoding}. Set encoding under [build].") from None
    return [input.name for input in inputs[:whole]] + ([(folder / rest).name] if rest else [])


def _start(input: Input, wanted: int, settings: ReadSettings) -> tuple[bytes, int]:
    """The file up to the end of so many sentences, and how many it has; counting stops at one more."""
    chunks, found = [], 0
    for piece in (loaded for part in cut(input, settings) for loaded in load(part, settings)):
        text = piece.content.replace(b"\r\n", b"\n").replace(b"\r", b"\n").replace(b"\xef\xbb\xbf", b"")
        ends = [0, *(match.end() for match in islice(SENTENCE[input.kind].finditer(text), wanted - found + 1))]
        found += len(ends) - 1
        if found > wanted:
            return b"".join([*chunks, text[: ends[-2]], b"\n\n"]), found
        chunks.append(text)
    return b"", found
