"""`build`: a thesaurus from a corpus."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from dt.corpus import TASK_TOKENS, Corpus, open_corpus
from dt.engines import Parts
from dt.pipeline import BYTES_PER_ROW, choose_parts, make_thesaurus
from dt.settings import BuildSettings, CountSettings, ScoreSettings, settings_from, values_of
from dt.stages.count import Annotate, Count, source_names
from dt.stages.fingerprint import MODULUS
from dt.store import Draft, Manifest, drafting
from dt.thesaurus import Thesaurus
from parsers_adapters.errors import DtError
from parsers_adapters.inputs import Input
from parsers_adapters.parsers import PARSERS
from parsers_adapters.phrases import Phrases
from parsers_adapters.sources import NGRAMS
from parsers_adapters.storage import PathLike
from parsers_adapters.wordlists import read_words

DEFAULT_FEATURES = {"text": ("bigram", "trigram"), "parsed": ("deps",), "pairs": ("pairs",)}
MEMORY_PER_PAIR = 24  # bytes in process, for each occurrence of a pair in the corpus


def build(corpus: Any, output: PathLike, *, spark: Any = None, **options: Any) -> Thesaurus:
    """Build a thesaurus in the folder `output`, and open it.

    `corpus` is a file, folder or glob, a list of those, an Arrow table or a Spark DataFrame. Given a session as
    `spark`, the build runs on it. The options are the fields of `dt.settings.BuildSettings`.
    """
    settings = settings_from(
        BuildSettings, options if spark is None else {**options, "master": spark.sparkContext.master}
    )

    phrases = _phrases(settings)

    def memory_per_token(inputs: list[Input]) -> float:
        return MEMORY_PER_PAIR * _pairs_per_token(choose_features(inputs, settings))

    with open_corpus(corpus, settings, settings, memory_per_token, output) as opened:
        settings = replace(settings, features=choose_features(opened.inputs, settings))
        recorded = values_of(settings, CountSettings, ScoreSettings) | {"phrases": phrases and phrases.digest}
        parts = settings.partitions or choose_parts(opened.tokens * _pairs_per_token(settings.features), opened.engine)
        with drafting(
            output, settings.overwrite, opened.stamp and [opened.stamp, settings.model_stamps(), recorded]
        ) as draft:
            counting = partial(count, opened, settings, draft, phrases=phrases)
            make_thesaurus(opened.engine, draft, counting, parts, settings, recorded)
    return Thesaurus.open(output)


def choose_features(inputs: list[Input], settings: CountSettings) -> tuple[str, ...]:
    """The sources asked for, checked against the input, or else the input's default."""
    kinds = {input.kind: input.name for input in inputs}
    if len(kinds) > 1 and ("pairs" in kinds or not settings.features):
        found = " and ".join(f"{name} is {kind}" for kind, name in kinds.items())
        raise DtError(f"The input is mixed: {found}. Build each on its own and merge them, or name --features.")
    features = settings.features or DEFAULT_FEATURES[inputs[0].kind]
    if "pairs" in kinds:
        if features != ("pairs",) or settings.pos or settings.term == "lemma" or getattr(settings, "phrases", None):
            raise DtError(
                f"{kinds['pairs']} holds ready pairs, so --features, --pos, --phrases and --term lemma do not apply."
            )
        return features
    known = [*NGRAMS, "deps", *PARSERS]
    for feature in features:
        if feature not in known:
            raise DtError(f"Unknown source {feature!r} in --features. Choose from {', '.join(known)}.")
    if "deps" in features and "text" in kinds:
        raise DtError(f"The source deps needs parsed input, but {kinds['text']} is text. Name a parser instead.")
    for input in inputs:
        if len(set(source_names(input, features).values())) < len(features):
            raise DtError(
                f"The arcs of {input.name} and --features both give the source {input.source}. Pass --source."
            )
    return features


def count(
    corpus: Corpus,
    settings: CountSettings,
    draft: Draft,
    parts: int,
    stage: Callable[..., Count] = Count,
    phrases: Phrases | None = None,
) -> tuple[Parts, Manifest]:
    """Run the sources over the corpus. Returns the counts, in parts, and what the manifest says of the input."""
    annotator = _annotator(corpus, settings, draft)
    batch = min(TASK_TOKENS, corpus.engine.task_memory // BYTES_PER_ROW)
    tasks = corpus.tasks(batch)
    counter = stage(settings, annotator, parts, int(1.25 * batch), *filter(None, [phrases]))
    counted, reports = corpus.engine.run("count", counter, tasks, parts)

    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    dropped: Counter[str] = Counter()
    for report in reports:
        dropped.update(report.dropped)
        for name, numbers in report.totals.items():
            totals[name].update(numbers)
    inputs = [
        {
            "name": input.name,
            "format": input.format,
            "kind": input.kind,
            "sources": sorted(source_names(input, settings.features).values()),
            **totals[input.name],
            "fingerprint": f"{totals[input.name]['fingerprint'] % MODULUS:016x}",
        }
        for input in corpus.inputs
    ]
    if not any(numbers["tokens"] or numbers["pairs"] for numbers in totals.values()):
        skipped = "".join(f", once {count:,} {reason} are skipped" for reason, count in dropped.items())
        raise DtError(f"The input is empty: there is no text in it{skipped}.")
    return counted, {"inputs": inputs, "dropped": dict(+dropped)}


def _annotator(corpus: Corpus, settings: CountSettings, draft: Draft) -> Annotate:
    parsers = [feature for feature in settings.features if feature == "deps" or feature in PARSERS]
    needs = ["tags"] * settings.pos + ["lemmas"] * (settings.term == "lemma")
    if not (parsers or needs or settings.parser_model):
        return lambda sentences, _: (sentences, {})
    from parsers_adapters.parsers.annotator import Annotator  # n-grams need not wait for the parsers' imports

    return Annotator.prepare(parsers, needs, settings, corpus.sentences, draft.work)


def _phrases(settings: BuildSettings) -> Phrases | None:
    if settings.phrases is None:
        return None
    listed = read_words(settings.phrases)
    return Phrases.of([each.lower() for each in listed] if settings.term == "lower" else listed, settings.tokenizer)


def _pairs_per_token(features: tuple[str, ...]) -> int:
    return 2 * len(features)  # a trigram gives one, but they repeat half as often
