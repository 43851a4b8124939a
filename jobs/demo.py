"""`dt demo`."""

import logging
import shlex
from pathlib import Path

import click

import dt
from jobs.common import json_option, print_json
from jobs.demo_text import sample_sentences
from parsers_adapters.base.errors import DtError

WORDS = ("function", "file", "string", "error", "create", "first")
NEXT = ("similar {} list", "explain {} function method", "examples {} file", "senses {} argument")


@click.command()
@click.option("-o", "--output", type=click.Path(path_type=Path, file_okay=False), default="dt-demo", show_default=True)
@click.option("--master", help="Build on this Spark master, such as 'local[*]'.")
@json_option
def command(output: Path, master: str | None, as_json: bool) -> None:
    """Build a small thesaurus from Python's own documentation, and show some of it."""
    corpus, model = output / "corpus.txt", output / "model"
    sentences = sample_sentences()
    text = "".join(f"{sentence}\n" for sentence in sentences).encode()
    ours = corpus.is_file() and corpus.read_bytes() == text
    if corpus.exists() and not ours:
        raise DtError(f"{corpus} exists and is not the demo's sample. Choose another folder with -o.")
    output.mkdir(parents=True, exist_ok=True)
    corpus.write_bytes(text)
    logging.getLogger("dt").info("Saved %s sentences of Python's documentation as %s.", f"{len(sentences):,}", corpus)

    found = dt.build(corpus, model, overwrite=ours, full=True, master=master).similar_many(WORDS, 7, fold=True)
    if as_json:
        print_json({word: [neighbor._asdict() for neighbor in neighbors] for word, neighbors in found.items()})
        return
    for word, neighbors in found.items():
        click.echo(f"{word:>10}  {', '.join(neighbor.term for neighbor in neighbors)}")
    name = shlex.quote(str(model))
    commands = "".join(f"  dt {command.format(name)}\n" for command in NEXT)
    click.echo(f"\nNext:\n{commands}  dt build YOUR-DOCUMENTS -o my-model --full")
