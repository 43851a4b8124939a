"""The settings of sense induction."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import Options, flag, option, settings_from

# The options that only one of the methods has.
OWN_OPTIONS = {"text": ("split",), "neighbors": ("neighbors", "links", "min_size", "seed")}


@dataclass(frozen=True, kw_only=True)
class SenseSettings(Options):
    method: str | None = option(
        None, "Cluster a word's uses in the text, or its neighbors. [default: text, if there is any]", (*OWN_OPTIONS,)
    )
    max_senses: int = option(6, "Most senses of a word.", least=1, most=50)
    split: float = option(0.0, "From text: 0.1 gives more and finer senses, and -0.1 fewer.", least=-1, most=1)
    neighbors: int = option(200, "Neighbors of a term that are clustered.", least=1, most=2000)
    links: int = option(100, "Each is linked to those among this many of its own neighbors.", least=1)
    min_size: int | None = option(None, "Least number of neighbors in a sense. [default: 5% of them, or 2]", least=1)
    seed: int = option(0, "Seeds the order in which neighbors are visited.", least=0)


class SenseOptions(TypedDict, total=False):
    method: str | None
    max_senses: int
    split: float
    neighbors: int
    links: int
    min_size: int | None
    seed: int


def settings_for(options: Mapping[str, Any], stored: Mapping[str, Any]) -> SenseSettings:
    """The options, and for the rest the stored settings. An option that only one method has chooses that method."""
    method = options.get("method")
    for needed, names in OWN_OPTIONS.items():
        for name in options.keys() & set(names):
            if method in OWN_OPTIONS.keys() - {needed}:
                raise DtError(f"{flag(name)} is for --method {needed}, but other options are for --method {method}.")
            method = method or needed
    return settings_from(SenseSettings, {**stored, **options} | ({"method": method} if method else {}))
