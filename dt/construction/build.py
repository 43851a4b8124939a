"""`build`: a thesaurus from a corpus."""

import logging
import os
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Unpack, cast

from dt.construction.counting import BUILT_IN, MEMORY_PER_PAIR, choose_features, count_corpus, layout_for
from dt.construction.keeping import Keeper
from dt.construction.phrasing import find_phrases
from dt.construction.pipeline import Recipe, make_thesaurus, publish_thesaurus
from dt.construction.settings import BuildOptions, BuildSettings, CountSettings, ScoreSettings, StepSettings
from dt.engines import Session
from dt.engines.corpus import Corpus, CorpusSource, open_corpus
from dt.engines.job import start_corpus_job
from dt.lexicon.senses import SenseSettings
from dt.models.thesaurus import Thesaurus
from dt.store.manifest import Manifest, ModelSettings
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import flag, list_of_strings, settings_from, values_of
from parsers_adapters.base.storage import Location, PathLike
from parsers_adapters.corpus.inputs import Input
from parsers_adapters.corpus.phrases import Phrases
from parsers_adapters.corpus.tables import check_matches
from parsers_adapters.corpus.wordlists import read_words
from parsers_adapters.holing import Holing, source_name
from parsers_adapters.parsers import PARSERS, TRAINABLE

log = logging.getLogger("dt")


@dataclass(frozen=True)
class Additions:
    """What a build gets besides its settings."""

    phrases: list[str] = field(default_factory=list)  # the user's own
    holings: dict[str, Holing] = field(default_factory=dict)  # by source
    senses: SenseSettings | None = None
    patterns: str | None = None
    origins: Manifest | None = None  # the inputs and dropped of the builds that stored the text that is counted anew


def build(
    corpus: CorpusSource, output: PathLike, *, spark: Session = None, **options: Unpack[BuildOptions]
) -> Thesaurus:
    """Build a thesaurus in the folder `output`, and open it.

    `corpus` is a path or glob, a list of those, a table or frame, or an iterator of sentences. Given a session as
    `spark`, the build runs on it. The options are those of `dt build --help`; `phrases` may also be a list,
    and `features` may hold functions from a sentence's terms to (term, feature) pairs. A mistake raises `DtError`.

    >>> model = build("corpus.txt", "bigrams", features=["bigram"])
    >>> "method" in [neighbor.term for neighbor in model.similar("function")]
    True
    """
    settings, additions = _read_options(options)

    def memory_per_token(inputs: list[Input]) -> float:
        return MEMORY_PER_PAIR * pairs_per_token(choose_features(inputs, settings, additions.holings))

    with open_corpus(corpus, settings, settings, memory_per_token, output, spark) as opened:
        model = build_from(opened, output, settings, additions)
    found = any(model.resolve(" ".join(phrase.split())) for phrase in additions.phrases)
    check_matches(settings.phrases or "phrases", additions.phrases, found, "in the corpus")
    return model


def build_from(corpus: Corpus, output: PathLike | Location, settings: BuildSettings, additions: Additions) -> Thesaurus:
    """`build`, for a corpus that is open."""
    settings = replace(settings, features=choose_features(corpus.inputs, settings, additions.holings))
    _check_sentences(corpus.inputs, settings)
    _warn_of_idle_options(settings)
    listed, senses = additions.phrases, additions.senses
    own = _phrases(listed, settings)
    recorded = cast(ModelSettings, values_of(settings, CountSettings, ScoreSettings, StepSettings))
    recorded["phrases"] = own.digest if own else None
    # A function may have changed since a stopped run, so its counts are never taken over.
    plan = [settings.model_stamps(), recorded, senses, additions.holings and os.urandom(8)]
    lists = [settings.phrases, *settings.parser_model]

    with start_corpus_job(corpus, output, settings, plan=plan, inputs=lists) as job:
        phrases = own
        if settings.find_phrases:
            phrases = _phrases(listed + job.draft.once("phrases", partial(find_phrases, corpus, settings)), settings)
            recorded["found_phrases"] = phrases.digest if phrases else None
        keeper = Keeper(job.draft, tokens=settings.rerank, rows=settings.keep_text)
        counting = partial(
            count_corpus, corpus, settings, job.draft, phrases=phrases, keeper=keeper, holings=additions.holings
        )
        layout = layout_for(corpus, settings, pairs_per_token(settings.features), settings.partitions)
        recipe = Recipe(counting, layout, settings, recorded, keeper, senses, additions.patterns)
        manifest = make_thesaurus(job, recipe)
        if origins := additions.origins:
            manifest["inputs"], manifest["dropped"] = origins["inputs"], origins["dropped"] | manifest["dropped"]
        publish_thesaurus(job, manifest)
    return Thesaurus.open(output)


def _read_options(options: BuildOptions) -> tuple[BuildSettings, Additions]:
    """Settings are plain values, so lists of phrases and functions are set apart."""
    plain: dict[str, object] = dict(options)
    phrases = options.get("phrases")
    if phrases is None or isinstance(phrases, str | os.PathLike):
        listed = [] if phrases is None else read_words(phrases)
    else:
        listed, plain["phrases"] = list_of_strings("phrases", phrases), None

    features = options.get("features", ())
    holings: dict[str, Holing] = {}
    if callable(features) or isinstance(features, list | tuple):
        sources = [features] if callable(features) else features
        for function in (source for source in sources if callable(source)):
            if (name := source_name(function)) in (*holings, *BUILT_IN):
                raise DtError(f"There is already a source called {name}. Give each function a name of its own.")
            holings[name] = function
        plain["features"] = [source_name(source) if callable(source) else source for source in sources]

    settings = settings_from(BuildSettings, plain)
    return settings, Additions(listed, holings, SenseSettings() if settings.full else None)


def _check_sentences(inputs: list[Input], settings: BuildSettings) -> None:
    asked = [name for name in ("full", "rerank", "keep_text", "find_phrases") if getattr(settings, name)]
    if asked and inputs[0].kind == "pairs":
        raise DtError(f"{flag(asked[0])} needs sentences, but {inputs[0].name} holds ready pairs.")


def _warn_of_idle_options(settings: BuildSettings) -> None:
    """They are no mistake, since one set of options often serves several builds."""
    features = set(settings.features)
    if settings.train_sentences and not features & set(TRAINABLE):
        log.warning("--train-sentences has no effect, as no parser is trained.")
    if settings.propagate and not (settings.collapse and features & {"deps", "spacy"}):
        log.warning("--propagate has no effect, as no arcs are collapsed.")
    if (settings.lang or settings.pipeline) and not (
        features & PARSERS.keys() or settings.pos or settings.term == "lemma"
    ):
        log.warning("%s has no effect, as nothing is tagged or parsed.", "--lang" if settings.lang else "--pipeline")


def _phrases(phrases: list[str], settings: BuildSettings) -> Phrases | None:
    return Phrases.of(phrases, settings.tokenizer, lower=settings.term == "lower") if phrases else None


def pairs_per_token(features: tuple[str, ...]) -> int:
    return 2 * len(features)  # a trigram gives one, but they repeat half as often
