"""The `dt` command. A command's module is imported only when it runs, so that look-ups start quickly."""

from importlib import import_module
from typing import Any

import click

from dt import __version__
from jobs.common import run
from parsers_adapters.base import process

# Each command's module in this package (or its subcommands), and its line in the help.
COMMANDS: dict[str, tuple[Any, str]] = {
    "demo": ("demo", "Build a small thesaurus from text that is already on this machine."),
    "preview": ("preview", "Show how input would be read."),
    "build": ("build", "Build a thesaurus from raw or parsed text."),
    "merge": ("merge", "Join the features of several thesauri, or prune one anew."),
    "similar": ("similar", "Show words' most similar words."),
    "explain": ("explain", "Show the contexts that two words share."),
    "contexts": ("contexts", "Show a word's most significant contexts."),
    "examples": ("examples", "Show a word's sentences."),
    "contrast": ("contrast", "Show the contexts that tell two words apart."),
    "compare": ("compare", "Compare a word in two corpora, or find the words that differ most."),
    "expand": ("expand", "Grow a list of words from a few seeds."),
    "phrases": ("phrases", "Find the multi-word terms of a corpus."),
    "synonyms": ("synonyms", "Tell synonyms from opposites and merely related words, for review and export."),
    "disambiguate": ("disambiguate", "Pick a word's sense in new sentences."),
    "senses": ("senses", "Show a word's senses, or store every word's."),
    "info": ("info", "Show how a model was made."),
    "drop-text": ("drop_text", "Delete the sentences that a model holds."),
    "serve": ("serve", "Explore models in a browser."),
    "parse": ("parse", "Parse text to CoNLL-U."),
    "train": ("train", "Train an unsupervised parser."),
    "space": ("space", "Build a vector space."),
    "smooth": ("smooth", "Combine several models' scores into one model."),
    "eval": (
        {
            "path": ("eval_path", "Score neighbors against a wordnet."),
            "pairs": ("eval_pairs", "Correlate scores with people's ratings of word pairs."),
            "choice": ("eval_choice", "Answer synonym questions."),
            "senses": ("eval_senses", "Score senses on pseudo-words or on labelled sentences."),
            "attachment": ("eval_attachment", "Score parsers against a treebank."),
        },
        "Evaluate models and parsers.",
    ),
    "experiment": ("experiment", "Run a grid of builds and evaluations."),
    "import": ("importing", "Make a model from JoBimText's tables."),
    "export": ("exporting", "Write a model for JoBimText, Solr or word2vec tools."),
    "script": ("script", "Print the path of a job's script, for spark-submit."),
}


class LazyGroup(click.Group):
    def __init__(self, table: dict[str, tuple[Any, str]], **settings: Any) -> None:
        super().__init__(context_settings={"help_option_names": ["-h", "--help"]}, **settings)
        self.table = table

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.table)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.table:
            return None
        target, summary = self.table[cmd_name]
        return LazyGroup(target, help=summary) if isinstance(target, dict) else import_module(f"jobs.{target}").command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in self.table.items()])


command = click.version_option(__version__)(
    LazyGroup(
        COMMANDS, name="dt", help="Distributional thesauri: every word's most similar words, and why. Try `dt demo`."
    )
)


def main() -> None:
    process.is_command = True
    run(command)
