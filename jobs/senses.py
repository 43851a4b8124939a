"""`dt senses`, and `spark-submit jobs/senses.py`."""

from typing import Any

import click

from dt.lexicon.senses import Sense, SenseSettings, add_senses, senses
from dt.models import open_model
from jobs.common import given, json_option, print_json, print_notes, print_rows, printable, run, settings_options
from jobs.examples import marked

SHOWN = 10
SHOWN_CONTEXTS, SHOWN_EXAMPLES, SHOWN_LABELS = 5, 2, 3


@click.command()
@click.argument("model")
@click.argument("word", required=False)
@click.option("-n", type=click.IntRange(1), help=f"Members to show of each sense. [default: {SHOWN}; in JSON, all]")
@settings_options(SenseSettings)
@click.option("--patterns", metavar="FILE", help="Patterns for is-a labels. [default: English or German ones]")
@click.option("--master", help="Run on this Spark master, such as 'local[*]' or spark://host:7077.")
@click.option("--overwrite", is_flag=True, help="Replace the model's senses, once the new ones are whole.")
@json_option
def command(
    model: str, word: str | None, n: int | None, master: str | None, overwrite: bool, as_json: bool, **options: Any
) -> None:
    """Show a word's senses: clusters of its uses if the model holds its text, or else of its neighbors.

    Without a word, store every term's senses in the model.
    """
    if word is None:
        thesaurus = add_senses(model, master=master, overwrite=overwrite, **given(options))
        if as_json:
            print_json(thesaurus.manifest)
        return
    if master or overwrite:
        raise click.UsageError("--master and --overwrite are for the whole model. Leave them out, or the word.")
    opened = open_model(model)
    found = senses(opened, word, **given(options))
    print_notes(opened.notes(word))
    if as_json:
        print_json([sense._replace(members=sense.members[:n])._asdict() for sense in found])
    elif not found:
        print_notes([f"The neighbors of {word!r} form no cluster. Try --min-size 1."])
    elif found[0].share is None:
        _print_clusters(found, n or SHOWN)
    else:
        click.echo("\n\n".join(_entry(sense, n or SHOWN) for sense in found))


def _print_clusters(found: list[Sense], shown: int) -> None:
    """Senses from the neighbors. Only imported ones have labels."""
    rows = [[sense, len(members), ", ".join(members[:shown])] for sense, members, _ in found]
    if any(sense.labels for sense in found):
        for row, sense in zip(rows, found, strict=True):
            row.append(", ".join(sense.labels[:SHOWN_LABELS]))
    print_rows(rows)


def _entry(sense: Sense, members: int) -> str:
    """A sense from the text, as in a dictionary."""
    contexts = " | ".join(context.text for context in sense.contexts[:SHOWN_CONTEXTS])
    details = [("is a", printable(", ".join(sense.labels)))]
    if own := [evidence for evidence in sense.evidence if evidence.has_word]:
        details.append(("as in", printable(own[0].text)))
    elif sense.evidence:
        details.append(("as with", f"a neighbor: {printable(sense.evidence[0].text)}"))
    details += [("contexts", printable(contexts))]
    details += [("example", marked(example)) for example in sense.examples[:SHOWN_EXAMPLES]]
    heading = f"{sense.sense}  {sense.share:.0%}  {printable(', '.join(sense.members[:members]))}"
    return "\n".join([heading, *(f"   {name + ':':<10}{text}" for name, text in details if text)])


if __name__ == "__main__":
    run(command)
