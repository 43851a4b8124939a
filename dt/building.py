"""`build`: a thesaurus from a corpus."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from typing import Any

from dt.corpus import TASK_TOKENS, Corpus, open_corpus
from dt.engines import Parts
from dt.pipeline import BYTES_PER_ROW, choose_parts, make_thesaurus
from dt.settings import BuildSettings, CountSettings, ScoreSettings, settings_from, values_of
from dt.stages.count import Count, source_names
from dt.stages.fingerprint import MODULUS
from dt.store import Draft, Manifest, drafting
from dt.thesaurus import Thesaurus
from parsers_adapters.errors import DtError
from parsers_adapters.inputs import Input
from parsers_adapters.parsers import PARSERS
from parsers_adapters.parsers.annotator import Annotator
from parsers_adapters.sources import NGRAMS
from parsers_adapters.storage import PathLike

DEFAULT_FEATURES = {"text": ("bigram", "trigram"), "parsed": ("deps",), "pairs": ("pairs",)}
MEMORY_PER_PAIR = 45  # bytes in process, for each occurrence of a pair in the corpus


def build(corpus: Any, output: PathLike, *, spark: Any = None, **options: Any) -> Thesaurus:
    """Build a thesaurus in the folder `output`, and open it.

    `corpus` is a file, folder or glob, a list of those, an Arrow table or a Spark DataFrame. Given a session as
    `spark`, the build runs on it. The options are the fields of `dt.settings.BuildSettings`.
    """
    settings = settings_from(
        BuildSettings, options if spark is None else {**options, "master": spark.sparkContext.master}
    )

    def memory_per_token(inputs: list[Input]) -> float:
        return MEMORY_PER_PAIR * _pairs_per_token(choose_features(inputs, settings))

    with open_corpus(corpus, settings, settings, memory_per_token, output) as opened:
        settings = replace(settings, features=choose_features(opened.inputs, settings))
        recorded = values_of(settings, CountSettings, ScoreSettings)
        parts = settings.partitions or choose_parts(opened.tokens * _pairs_per_token(settings.features), opened.engine)
        with drafting(output, settings.overwrite, opened.stamp and [opened.stamp, recorded]) as draft:
            make_thesaurus(opened.engine, draft, partial(count, opened, settings, draft), parts, settings, recorded)
    return Thesaurus.open(output)


def choose_features(inputs: list[Input], settings: CountSettings) -> tuple[str, ...]:
    """The sources asked for, checked against the input, or else the input's default."""
    kinds = {input.kind: input.name for input in inputs}
    if len(kinds) > 1 and ("pairs" in kinds or not settings.features):
        found = " and ".join(f"{name} is {kind}" for kind, name in kinds.items())
        raise DtError(f"The input is mixed: {found}. Build each on its own and merge them, or name --features.")
    features = settings.features or DEFAULT_FEATURES[inputs[0].kind]
    if "pairs" in kinds:
        if features != ("pairs",) or settings.pos or settings.term == "lemma":
            raise DtError(f"{kinds['pairs']} holds ready pairs, so --features, --pos and --term lemma do not apply.")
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
    corpus: Corpus, settings: CountSettings, draft: Draft, parts: int, stage: type[Count] = Count
) -> tuple[Parts, Manifest]:
    """Run the sources over the corpus. Returns the counts, in parts, and what the manifest says of the input."""
    parsers = [feature for feature in settings.features if feature == "deps" or feature in PARSERS]
    needs = ["tags"] * settings.pos + ["lemmas"] * (settings.term == "lemma")
    annotator = Annotator.prepare(parsers, needs, settings, corpus.sentences, draft.work)
    batch = min(TASK_TOKENS, corpus.engine.task_memory // BYTES_PER_ROW)
    tasks = corpus.tasks(batch)
    counted, reports = corpus.engine.run("count", stage(settings, annotator, parts, int(1.25 * batch)), tasks, parts)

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


def _pairs_per_token(features: tuple[str, ...]) -> int:
    return 2 * len(features)  # a trigram gives one, but they repeat half as often
