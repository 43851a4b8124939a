"""What all commands share: options from settings, printing, and turning errors into messages."""

import gc
import json
import logging
import os
import signal
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import Field, fields
from typing import Any, TypeVar, get_args, get_origin

import click

from parsers_adapters.base.errors import DtError, without_secrets
from parsers_adapters.base.options import flag

F = TypeVar("F", bound=Callable[..., Any])

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def run(command: click.Command) -> None:
    """Run a command, with progress on stderr and a user's mistake as one message."""
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # idle BLAS threads would spin, and slow ours
    log = logging.getLogger("dt")
    handler = logging.StreamHandler()
    handler.setFormatter(_PrintableFormatter())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # stop Spark, but keep finished stages
    gc.set_threshold(500_000)  # imports make many objects and no garbage
    try:
        command()
    except DtError as error:
        sys.exit(f"Error: {printable(str(error))}")
    except MemoryError:
        sys.exit("Error: This ran out of memory. Use a smaller input or smaller settings, or give it more memory.")
    finally:
        gc.freeze()  # collecting at exit would take a tenth of a small build's time


def settings_options(kind: Any) -> Callable[[F], F]:
    """An option for each field of a settings class. `given` then picks those that the user set."""

    def decorate(function: F) -> F:
        for setting in reversed(fields(kind)):
            function = _option_for(setting)(function)
        return function

    return decorate


def _option_for(setting: Field[Any]) -> Callable[[F], F]:
    """It has no default of its own, so that the settings' default holds."""
    name, help, choices = flag(setting.name), setting.metadata["help"], setting.metadata["choices"]
    value_type = (get_args(setting.type) or [setting.type])[0]  # of `int | None`, that is int
    if get_origin(setting.type) is tuple:
        value_type = str  # with commas
    if value_type is bool:
        names = name if setting.default is False else f"{name}/{flag(f'no_{setting.name}')}"
        return click.option(names, is_flag=True, default=None, help=help)
    if setting.default not in (None, ()):
        help += f" [default: {setting.default}]"
    return click.option(name, type=click.Choice(choices) if choices else value_type, help=help)


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=1))


def print_rows(rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns on a terminal, and tab-separated ones for other programs."""
    cells = [[printable(f"{cell:.6g}" if isinstance(cell, float) else str(cell)) for cell in row] for row in rows]
    if sys.stdout.isatty():
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
    else:
        lines = ["\t".join(row) for row in cells]
    if lines:
        click.echo("\n".join(lines))


def print_notes(notes: Iterable[str | None]) -> None:
    """Remarks beside an answer. They go to stderr, so that a program reads only the answer."""
    for note in filter(None, notes):
        click.echo(printable(note), err=True)


_CONTROLS = {point: f"\\x{point:02x}" for point in [*range(10), *range(11, 32), *range(127, 160)]}


def printable(text: str) -> str:
    """Corpus text must not steer the terminal."""
    return text.translate(_CONTROLS)


class _PrintableFormatter(logging.Formatter):
    """Log lines name the user's files and words."""

    def format(self, record: logging.LogRecord) -> str:
        return printable(without_secrets(super().format(record)))
