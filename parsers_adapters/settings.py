"""How input is read and turned into terms. Each field is also a command-line option."""

import codecs
from collections.abc import Collection
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from parsers_adapters.errors import DtError

T = TypeVar("T")


def option(
    default: T, help: str, choices: Collection[str] = (), least: int | None = None, most: int | None = None
) -> T:
    return field(default=default, metadata={"help": help, "choices": choices, "least": least, "most": most})


@dataclass(frozen=True, kw_only=True)
class Options:
    """A group of settings that checks its own values."""

    def __post_init__(self) -> None:
        for each in fields(self):
            value: Any = getattr(self, each.name)
            flag, rules = "--" + each.name.replace("_", "-"), each.metadata
            if isinstance(each.default, tuple):  # a list of names may also be written "a,b"
                names = [name.strip() for name in value.split(",")] if isinstance(value, str) else map(str, value)
                object.__setattr__(self, each.name, tuple(dict.fromkeys(filter(None, names))))
            elif value is None and each.default is None:
                continue
            elif rules["choices"] and value not in rules["choices"]:
                raise DtError(f"{flag} must be one of {', '.join(rules['choices'])}, not {value!r}.")
            elif rules["least"] is not None and value < rules["least"]:
                raise DtError(f"{flag} must be at least {rules['least']}, not {value}.")
            elif rules["most"] is not None and value > rules["most"]:
                raise DtError(f"{flag} must be at most {rules['most']}, not {value}.")


@dataclass(frozen=True, kw_only=True)
class ReadSettings(Options):
    format: str | None = option(None, "The input's format, if it is not recognised: text, leipzig, conllu, pairs, ...")
    encoding: str = option("utf-8", "The input's text encoding.")
    tokenizer: str = option("words", "How text is split into tokens.", ("words", "whitespace"))
    column: str | None = option(None, "The text column of JSON Lines, Parquet or a table.")
    predicted: bool = option(False, "Prefer CoNLL-2009's predicted columns to its gold ones.")
    source: str | None = option(None, "The name under which the input's own arcs or pairs are counted.")
    skip_bad: bool = option(False, "Skip and count malformed records instead of failing.")

    def __post_init__(self) -> None:
        super().__post_init__()
        try:
            object.__setattr__(self, "encoding", codecs.lookup(self.encoding).name.removesuffix("-sig"))
        except LookupError:
            raise DtError(f"Unknown encoding {self.encoding!r}. Try latin-1, cp1252 or utf-16.") from None


@dataclass(frozen=True, kw_only=True)
class TermSettings(Options):
    term: str = option(
        "form", "What a term is: the word as written, in lower case, or its lemma.", ("form", "lower", "lemma")
    )
    pos: bool = option(False, "Add the part of speech to each term, as in car#NOUN.")
