"""Finding the multi-word terms of a corpus, with no list and no tagger.

Each step is a module: `vocabulary`, `function_words`, `ngrams` and `scoring`. The text stays with the engine. The
driver gets only the words and runs of words that reach a least frequency, which grows with the corpus.
"""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Unpack

from dt.construction.phrasing.function_words import find_roles
from dt.construction.phrasing.ngrams import Classes, count_ngrams
from dt.construction.phrasing.scoring import Phrase, best_phrases
from dt.construction.phrasing.settings import PhraseOptions, PhraseSettings
from dt.construction.phrasing.vocabulary import Spell, read_words
from dt.construction.settings import CountSettings
from dt.engines import Session, count_parts
from dt.engines.corpus import MIN_TASK_TOKENS, Corpus, CorpusSource, open_corpus
from dt.engines.settings import RunSettings
from dt.lexicon.text.tokens import Tokens
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import checked, settings_from, values_of
from parsers_adapters.corpus.pieces import Piece, read
from parsers_adapters.corpus.sentences import Sentences
from parsers_adapters.corpus.settings import ReadSettings
from parsers_adapters.sources import words_of

__all__ = ["Phrase", "find_phrases", "phrases"]

log = logging.getLogger("dt")

MEMORY_PER_TOKEN = 20  # bytes in process, for the whole corpus
TASK_BYTES_PER_TOKEN = 80
TASK_TOKENS = 4_000_000


@checked
def phrases(
    corpus: CorpusSource, *, n: int | None = None, spark: Session = None, **options: Unpack[PhraseOptions]
) -> list[Phrase]:
    """A corpus's terms of two to four words, best first: the best `n`, or all that `find_phrases=True` would join.

    `corpus` and `spark` are as for `build`, and the options are those of `dt phrases --help`.

    >>> "keyword arguments" in [found.phrase for found in phrases("corpus.txt", n=30)]
    True
    """
    if n is not None and n < 1:
        raise DtError(f"n must be at least 1, not {n}.")
    given = settings_from(PhraseSettings, options)
    settings = CountSettings(
        **values_of(given, ReadSettings), term=given.term, lang=given.lang, pipeline=given.pipeline
    )
    running = RunSettings(master=given.master, partitions=given.partitions, task_memory=given.task_memory)
    with open_corpus(corpus, settings, running, lambda _: MEMORY_PER_TOKEN, spark=spark) as opened:
        found, dropped = _find(opened, settings, n, given.partitions)
    for reason, count in dropped.items():
        log.warning("Skipped %s %s.", f"{count:,}", reason)
    return found


def find_phrases(corpus: Corpus, settings: CountSettings) -> list[str]:
    """The phrases that `--find-phrases` joins, spelled as `--term` says. A small corpus may have none."""
    return [found.phrase for found in _find(corpus, settings, None, None)[0]]


def _find(
    corpus: Corpus, settings: CountSettings, n: int | None, parts: int | None
) -> tuple[list[Phrase], Counter[str]]:
    """The phrases, and what was skipped."""
    for input in corpus.inputs:
        if input.kind == "pairs":
            raise DtError(f"Finding phrases needs sentences, but {input.name} holds ready pairs.")
    if settings.term != "lemma":
        return _search(corpus, partial(_tokens, settings, settings.term, None), n, parts)

    from dt.construction.phrasing.lemmas import Lemmatizer, lemmatized  # others need not wait for the parsers' imports

    lemmatize = Lemmatizer.of(settings)
    if all(input.kind == "parsed" for input in corpus.inputs):
        return _search(corpus, partial(_tokens, settings, "lemma", lemmatize), n, parts)
    # Several forms may share their lemmas, so n phrases take more than n forms.
    found, dropped = _search(corpus, partial(_tokens, settings, "form", None), None if n is None else 3 * n, parts)
    return lemmatized(found, corpus, lemmatize)[:n] if found else [], dropped


def _search(corpus: Corpus, spell: Spell, n: int | None, parts: int | None) -> tuple[list[Phrase], Counter[str]]:
    engine = corpus.engine
    task_tokens = min(TASK_TOKENS, engine.task_memory // TASK_BYTES_PER_TOKEN)
    tokens, vocabulary, dropped = read_words(engine, corpus.tasks(task_tokens), spell, task_tokens)
    if not vocabulary.size:
        return [], dropped
    text, roles = find_roles(engine, tokens, vocabulary)
    classes = Classes.of(vocabulary, roles)
    parts = parts or count_parts(vocabulary.size, task_tokens, MIN_TASK_TOKENS, engine)
    ngrams = count_ngrams(engine, text, classes, parts)
    return best_phrases(ngrams, vocabulary, classes, n), dropped


def _tokens(
    settings: ReadSettings,
    term: str,
    lemmatize: Callable[[Sentences], Sentences] | None,
    piece: Piece,
    dropped: Counter[str],
) -> Iterator[Tokens]:
    for sentences in read(piece, settings, dropped):
        yield Tokens(words_of(lemmatize(sentences) if lemmatize else sentences, term), sentences.offsets)
