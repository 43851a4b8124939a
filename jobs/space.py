"""`dt space bow|dm|translate`, and `spark-submit jobs/space.py bow|dm`."""

from collections.abc import Callable
from typing import Any

import click

from dt.models.space import Space
from dt.spaces.settings import FIXED, BowSettings, DmSettings, TranslationSettings
from jobs.common import given, json_option, print_json, run, settings_options
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import flag

TENSOR_OPTIONS = {"encoding", "skip_bad", "overwrite"}

inputs_argument = click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")


@click.group()
def command() -> None:
    """Build a vector space. `dt similar`, `dt eval` and `dt smooth` take it like any model."""


def _subcommand(settings: type) -> Callable[[Callable[..., Space]], click.Command]:
    """Adds the output and the settings to a function that builds a space."""

    def register(build: Callable[..., Space]) -> click.Command:
        output = click.option("-o", "--output", required=True, metavar="SPACE", help="The folder to write.")
        made = command.command()(output(settings_options(settings)(json_option(build))))
        made.params = [option for option in made.params if option.name not in FIXED]

        def call(as_json: bool, **options: Any) -> None:
            space = build(**given(options))
            if as_json:
                print_json(space.manifest)

        made.callback = call
        return made

    return register


@_subcommand(BowSettings)
@inputs_argument
def bow(inputs: tuple[str, ...], output: str, **options: Any) -> Space:
    """A bag-of-words space of raw or parsed text: the words in a window, weighted and reduced by SVD."""
    from dt.spaces.bow import build_bow

    return build_bow(inputs, output, **options)


@_subcommand(DmSettings)
@inputs_argument
def dm(inputs: tuple[str, ...], output: str, **options: Any) -> Space:
    """A Distributional Memory of parsed text or from a published tensor file (--format tensor)."""
    from dt.spaces.dm import build_dm, load_dm
    from dt.spaces.tensors import holds_triples

    if "format" not in options and holds_triples(inputs, options.get("encoding", "utf-8")):
        options["format"] = "tensor"
    if options.get("format") != "tensor":
        return build_dm(inputs, output, **options)
    del options["format"]
    if others := options.keys() - TENSOR_OPTIONS:
        raise DtError(f"A tensor is loaded as it is, so {flag(min(others))} does not apply.")
    return load_dm(inputs, output, **options)


@_subcommand(TranslationSettings)
@click.argument("source", metavar="DM")
@click.option("--dictionary", required=True, metavar="FILE", help="Ding's, dict.cc's, or two columns.")
def translate(source: str, dictionary: str, output: str, **options: Any) -> Space:
    """Translate a Distributional Memory into the dictionary's other language."""
    from dt.spaces.translation import translate_dm

    return translate_dm(source, dictionary, output, **options)


if __name__ == "__main__":
    run(command)
