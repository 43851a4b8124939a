"""`dt disambiguate`."""

from typing import TextIO

import click

from dt.lexicon.senses import disambiguate
from jobs.common import json_option, print_json, print_notes, print_rows
from parsers_adapters.base.errors import DtError


@click.command()
@click.argument("model")
@click.argument("word")
@click.argument("file", type=click.File(encoding="utf-8-sig"))
@click.option("--lang", help="The language to tag in, if the model's tags or lemmas came with its input.")
@click.option("--pipeline", help="Another spaCy pipeline, by name or path.")
@json_option
def command(model: str, word: str, file: TextIO, lang: str | None, pipeline: str | None, as_json: bool) -> None:
    """For each line of FILE, show the word's sense, how sure that is, and the words that decided.

    FILE may be - for standard input. A line without the word gets no sense.
    """
    try:
        lines = [line.rstrip("\r\n") for line in file]
    except UnicodeDecodeError:
        raise DtError(f"{file.name} is not valid UTF-8. Save the file as UTF-8.") from None
    if any("\0" in line for line in lines):
        raise DtError(f"{file.name} holds NUL bytes, so it is no UTF-8 text. Save the file as UTF-8.")
    choices = disambiguate(model, word, lines, lang=lang, pipeline=pipeline)
    if lines and all(choice.sense is None for choice in choices):
        print_notes([f"No line holds {word!r} as the model spells it."])
    if as_json:
        print_json([choice._asdict() for choice in choices])
    else:
        print_rows(
            ("-", "", "", line) if sense is None else (sense, f"{score:.2f}", ", ".join(clues), line)
            for (sense, score, clues), line in zip(choices, lines, strict=True)
        )
