"""Each parser's speed on one core, on real sentences of all lengths. Times are CPU time, so other load matters little.

python bench/parsers.py parse CORPUS --lang en       # parsing speed; tagging is not timed
python bench/parsers.py train CORPUS --parser seginer --sentences 1000000    # training time and peak memory
python bench/parsers.py spacy CORPUS --lang en       # our spaCy source beside nlp.pipe
python bench/parsers.py reducibility CORPUS --lang en    # udp's search for reducible phrases; reading is timed too
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import logging
import resource
import time
from collections import Counter
from itertools import islice
from tempfile import TemporaryDirectory

import click
import numpy as np

from parsers_adapters.base.storage import Location
from parsers_adapters.corpus.pieces import read_sentences
from parsers_adapters.parsers import PARSERS, TRAINABLE, parser_class, spacy
from parsers_adapters.parsers.annotator import Annotator
from parsers_adapters.parsers.settings import ArcSettings
from parsers_adapters.parsers.splitting import split
from parsers_adapters.parsers.training import Training

corpus_argument = click.argument("corpus", nargs=-1, required=True)
lang_option = click.option("--lang", help="For spaCy. A tagged corpus needs none.")


def timed(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def peak_memory():
    """In GB."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def first(corpus, count, lang=None):
    """The first sentences, in batches, tagged if a language is given."""
    settings = ArcSettings(lang=lang)
    for batch in read_sentences(corpus):
        batch = split(batch.select(np.arange(len(batch)) < count), settings.max_length, Counter())
        yield spacy.load(settings.spacy_pipeline()).annotate(batch) if lang and batch.tags is None else batch
        if (count := count - len(batch)) <= 0:
            return


def warmed(name, batch):
    """The parser's class, once its kernels are compiled."""
    few = batch.select(np.arange(len(batch)) < 100)
    parser_class(name).train(lambda: iter([few])).parse(few)
    return parser_class(name)


@click.group(help=__doc__)
def main():
    pass


@main.command()
@corpus_argument
@lang_option
@click.option("--sentences", default=10_000, help="To train on, and as many others to parse.")
def parse(corpus, lang, sentences):
    known, unseen = [], []
    for batch in first(corpus, 2 * sentences, lang):
        early = np.arange(len(batch)) < sentences - sum(map(len, known))
        if early.any():
            known.append(batch.select(early))
        if not early.all():
            unseen.append(batch.select(~early))
    count, tokens = sum(map(len, unseen)), sum(len(batch.forms) for batch in unseen)
    print(f"parser\ttraining s\tsentences/s\ttokens/s\t({count:,} sentences, {tokens:,} tokens)")
    for name in [name for name in PARSERS if name != "spacy"]:
        training, parser = timed(warmed(name, known[0]).train, lambda: iter(known))
        seconds = sum(timed(parser.parse, batch)[0] for batch in unseen)
        print(f"{name}\t{training:.1f}\t{count / seconds:,.0f}\t{tokens / seconds:,.0f}", flush=True)


@main.command()
@corpus_argument
@lang_option
@click.option("--parser", "name", type=click.Choice(TRAINABLE), default="seginer")
@click.option("--sentences", default=100_000)
def train(corpus, lang, name, sentences):
    kind = warmed(name, next(first(corpus, 100, lang)))
    batches = list(first(corpus, sentences, lang))
    seconds, parser = timed(kind.train, lambda: iter(batches))
    peak = peak_memory()
    parsing = sum(timed(parser.parse, batch)[0] for batch in batches[:5])
    speed = sum(len(batch.forms) for batch in batches[:5]) / parsing
    print(
        f"{name}: {sum(map(len, batches)):,} sentences in {seconds:.1f} s, {peak:.2f} GB; parses {speed:,.0f} tokens/s"
    )


@main.command()
@corpus_argument
@lang_option
def reducibility(corpus, lang):
    """With the least training that there can be, so that the search is all."""
    logging.disable()  # the first, tiny training would warn
    with TemporaryDirectory() as work:
        training = Training("udp", ArcSettings(lang=lang), {"iterations": 1}, Location.of(work))
        training.run(lambda: first(corpus, 100), None)  # loads spaCy and the kernels
        seconds, (_, facts) = timed(training.run, lambda: first(corpus, 1000), None, lambda: read_sentences(corpus))
    print(f"{facts['reducibility']} in {seconds:.1f} s, {peak_memory():.2f} GB")


@main.command("spacy")
@corpus_argument
@click.option("--lang", required=True)
@click.option("--sentences", default=2000)
def beside_spacy(corpus, lang, sentences):
    """Ours includes sentence splitting and collapsing. Neither side runs the entity recognizer."""
    from spacy import load

    settings = ArcSettings(lang=lang)
    with Location.of(corpus[0]).stream() as stream:
        lines = list(islice(stream.read(500 * sentences).decode(errors="ignore").splitlines(), sentences))
    batch = next(first(corpus, sentences))
    annotator = Annotator.prepare(["spacy"], [], settings, None, Location.of("."))
    plain, tuned = load(settings.spacy_pipeline(), exclude=spacy.UNUSED), spacy.load(settings.spacy_pipeline()).nlp
    runs = {
        "ours": lambda: annotator(batch, Counter()),
        "nlp.pipe": lambda: list(plain.pipe(lines)),
        "nlp.pipe with our batch size and BLAS": lambda: list(tuned.pipe(lines, batch_size=spacy.BATCH_SENTENCES)),
    }
    rounds = [{name: timed(run)[0] for name, run in runs.items()} for _ in range(3)]
    for name in runs:
        print(f"{name}\t{len(batch.forms) / min(seconds[name] for seconds in rounds):,.0f} tokens/s")


if __name__ == "__main__":
    main()
