"""The first step of a build: choose the sources that suit the input, and run them over it."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from dt.construction.keeping import Keeper
from dt.construction.layout import Layout, counted_folder, settle_input
from dt.construction.settings import CountSettings
from dt.construction.stages.count import Annotate, Count, source_names
from dt.construction.stages.fingerprint import MODULUS
from dt.construction.stages.sending import Routes
from dt.construction.steps import SentCounts
from dt.engines import Engine, count_parts
from dt.engines.corpus import MIN_TASK_TOKENS, TASK_TOKENS, Corpus
from dt.engines.routing import Tally
from dt.store.draft import Draft
from dt.store.manifest import InputRecord
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.marks import once
from parsers_adapters.base.strings import Strings, strings
from parsers_adapters.corpus.inputs import Input
from parsers_adapters.corpus.phrases import Phrases
from parsers_adapters.corpus.segmentation import check_segmented
from parsers_adapters.holing import Holing
from parsers_adapters.parsers import PARSERS
from parsers_adapters.sources import NGRAMS, tagged, words_of

log = logging.getLogger("dt")

DEFAULT_FEATURES = {"text": ("bigram", "trigram"), "parsed": ("deps",), "pairs": ("pairs",)}
BUILT_IN = (*NGRAMS, "deps", *PARSERS)
MEMORY_PER_PAIR = 24  # bytes in process, for each occurrence of a pair in the corpus
BATCH_BYTES_PER_TOKEN = 150  # of a counting task's memory
SAMPLE_TOKENS = 4_000_000
COMMON_WORDS = 45_000  # with a block's other words, their codes mostly fit in two bytes
LISTED_INPUTS = 200  # of more than so many, the manifest has a record for all that are read alike


def choose_features(inputs: list[Input], settings: CountSettings, holings: Collection[str]) -> tuple[str, ...]:
    """The sources asked for, checked against the input, or else the input's default. `holings` are the user's own."""
    kinds = {input.kind: input.name for input in inputs}
    if len(kinds) > 1 and ("pairs" in kinds or not settings.features):
        found = " and ".join(f"{name} is {kind}" for kind, name in kinds.items())
        raise DtError(f"The input is mixed: {found}. Build each on its own and merge them, or name --features.")
    if settings.source and kinds.keys() == {"text"}:
        raise DtError(f"--source names the input's own arcs or pairs, but {kinds['text']} has none.")
    features = settings.features or DEFAULT_FEATURES[inputs[0].kind]
    if "pairs" in kinds:
        if features != ("pairs",) or settings.pos or settings.term == "lemma" or getattr(settings, "phrases", None):
            raise DtError(
                f"{kinds['pairs']} holds ready pairs, so --features, --pos, --phrases and --term lemma do not apply."
            )
        return features
    known = [*BUILT_IN, *holings]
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


def layout_for(corpus: Corpus, settings: CountSettings, pairs_per_token: float, asked: int | None) -> Layout:
    parses = any(feature in PARSERS for feature in settings.features)
    return Layout.choose(corpus.tokens * pairs_per_token, corpus.engine, asked, parses=parses)


def count_corpus(
    corpus: Corpus,
    settings: CountSettings,
    draft: Draft,
    engine: Engine,
    routes: Routes,
    *,
    stage: type[Count] = Count,
    phrases: Phrases | None = None,
    keeper: Keeper | None = None,
    holings: Mapping[str, Holing] | None = None,
) -> SentCounts:
    """Run the sources over the corpus."""
    most = TASK_TOKENS if routes.gathering else 2 * TASK_TOKENS  # a large count saves its work more often
    batch = min(most, engine.task_memory // BATCH_BYTES_PER_TOKEN)
    annotator = _annotator(corpus, settings, draft)
    tasks, dealing = corpus.dealt(count_parts(corpus.tokens, batch, MIN_TASK_TOKENS, engine))
    if routes.gathering:
        settle_input(draft, dealing)
        if corpus.inputs[0].kind != "pairs":
            routes = replace(routes, common=_common_words(corpus, settings, draft))
    counter = stage(settings, annotator, routes, int(1.25 * batch), phrases, keeper, holings or {})
    counted, reports = engine.run("count", counter, tasks, routes.all)

    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    dropped: Counter[str] = Counter()
    for report in reports:
        dropped.update(report.dropped)
        for name, numbers in report.totals.items():
            totals[name].update(numbers)
    inputs = [_record(input, settings, totals[input.name]) for input in corpus.inputs]
    check_segmented(dropped, sum(numbers["sentences"] for numbers in totals.values()), settings.skip_bad)
    if not any(numbers["tokens"] or numbers["pairs"] for numbers in totals.values()):
        skipped = "".join(f", once {count:,} {reason} are skipped" for reason, count in dropped.items())
        raise DtError(f"The input is empty: there is no text in it{skipped}.")
    _warn_of_copies(inputs)
    listed = _grouped(inputs) if len(inputs) > LISTED_INPUTS else inputs
    return SentCounts(counted, routes, {"inputs": listed, "dropped": dict(+dropped)})


def _common_words(corpus: Corpus, settings: CountSettings, draft: Draft) -> Strings:
    """The commonest terms of the corpus's start, as far as they can be told without a tagger. Any list would do."""

    def find() -> list[str]:
        tallies, tokens = [], 0
        for sentences in corpus.sentences():
            terms = words_of(sentences, "form" if settings.term == "lemma" and not sentences.lemmas else settings.term)
            terms = tagged(terms, sentences.tags) if settings.pos and sentences.tags else terms
            tallies.append(Tally(terms.values, np.bincount(terms.codes, minlength=len(terms.values))))
            if (tokens := tokens + len(terms)) > SAMPLE_TOKENS:
                break
        return list(Tally.sum(tallies).largest(COMMON_WORDS).terms.to_pylist())

    return strings(once(counted_folder(draft) / "common.json", find))


def _record(input: Input, settings: CountSettings, totals: Counter[str]) -> InputRecord:
    record: InputRecord = {"name": input.name, "format": input.format, "kind": input.kind}
    record["sources"] = sorted(source_names(input, settings.features).values())
    if input.kind == "pairs":
        record["pairs"] = totals["pairs"]
    else:
        record["sentences"], record["tokens"] = totals["sentences"], totals["tokens"]
    record["fingerprint"] = f"{totals['fingerprint'] % MODULUS:016x}"
    return record


def _warn_of_copies(records: list[InputRecord]) -> None:
    """An archive beside its unpacked files is a slip. A few repeated articles are usual."""
    firsts: dict[object, InputRecord] = {}
    copies = []
    for record in records:
        first = firsts.setdefault((record["fingerprint"], *record["sources"]), record)
        if first is not record and record.get("tokens"):
            copies.append((record["tokens"], record["name"], first["name"]))
    if 5 * sum(tokens for tokens, _, _ in copies) > sum(record.get("tokens", 0) for record in records):
        log.warning("Some text counts twice: %s has the same sentences as %s.", *max(copies)[1:])


def _grouped(records: list[InputRecord]) -> list[InputRecord]:
    alike = defaultdict(list)
    for record in records:
        alike[record["format"], record["kind"], *record["sources"]].append(record)
    groups: list[InputRecord] = []
    for own in alike.values():
        fingerprints = [record["fingerprint"] or "0" for record in own]
        group = own[0] | InputRecord(files=len(own), fingerprints=" ".join(fingerprints))
        group["name"] = f"{own[0]['name']} and {len(own) - 1:,} more"
        group["fingerprint"] = f"{sum(int(number, 16) for number in fingerprints) % MODULUS:016x}"
        for total in ("sentences", "tokens", "pairs"):
            if total in group:
                group[total] = sum(record[total] for record in own)
        groups.append(group if len(own) > 1 else own[0])
    return groups


def _annotator(corpus: Corpus, settings: CountSettings, draft: Draft) -> Annotate:
    parsers = [feature for feature in settings.features if feature == "deps" or feature in PARSERS]
    needs = ["tags"] * settings.pos + ["lemmas"] * (settings.term == "lemma")
    if not (parsers or needs or settings.parser_model):
        return lambda sentences, _: (sentences, {})
    from parsers_adapters.parsers.annotator import Annotator  # n-grams need not wait for the parsers' imports

    return Annotator.prepare(parsers, needs, settings, corpus.sentences, draft.work)
