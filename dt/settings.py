"""The settings of a build and their defaults. Each field is a keyword of `build` and an option of `dt build`."""

from dataclasses import dataclass, fields
from typing import Any, TypeVar, cast

from parsers_adapters.errors import DtError
from parsers_adapters.parsers.settings import ParserSettings
from parsers_adapters.settings import Options, ReadSettings, TermSettings, option

MAX_FEATURES_PER_TERM = 30_000  # overlaps are counted in 16 bits


@dataclass(frozen=True, kw_only=True)
class CountSettings(ReadSettings, TermSettings, ParserSettings):
    """What is counted."""

    features: tuple[str, ...] = option(
        (),
        "Sources, separated by commas: bigram, trigram, deps or a parser. "
        "[default: bigram,trigram for text, else deps]",
    )


@dataclass(frozen=True, kw_only=True)
class ScoreSettings(Options):
    """How counts become neighbors."""

    significance: str = option("lmi", "How a term-feature pair is scored.", ("lmi", "pmi", "ll", "freq"))
    min_frequency: int = option(2, "Least frequency of a term.", least=1)
    min_feature_count: int = option(2, "Least count of a feature.", least=1)
    min_pair_count: int = option(1, "Least count of a term-feature pair.", least=1)
    max_terms_per_feature: int = option(1000, "Drop features seen with more terms than this.", least=1)
    keep_punctuation: bool = option(False, "Give entries to terms that are only punctuation.")
    features_per_term: int = option(1000, "Features kept for each term.", least=1, most=MAX_FEATURES_PER_TERM)
    min_overlap: int = option(2, "Least number of features that neighbors share.", least=1, most=MAX_FEATURES_PER_TERM)
    scoring: str = option(
        "count", "Weight of a feature that n terms keep: 1, 1/(n+1) or 1/ln(n+1).", ("count", "inverse", "log")
    )
    neighbors: int = option(200, "Neighbors kept for each term.", least=1)
    rerank: bool = option(False, "Rank by overlap and by the words around both terms: slower, but better neighbors.")


@dataclass(frozen=True, kw_only=True)
class RunSettings(Options):
    """Where and how a job runs. None of these changes its result."""

    master: str | None = option(None, "Run on this Spark master, such as 'local[*]' or spark://host:7077.")
    partitions: int | None = option(
        None, "Parts to split the work into. [default: by input size]", least=1, most=50_000
    )
    task_memory: int | None = option(None, "Megabytes that one task should stay within. [default: by machine]", least=1)
    overwrite: bool = option(False, "Replace the output, once the new one is whole.")


@dataclass(frozen=True, kw_only=True)
class BuildSettings(CountSettings, ScoreSettings, RunSettings):
    phrases: str | None = option(None, "A file of phrases, one a line, that each count as one term.")


@dataclass(frozen=True, kw_only=True)
class MergeSettings(ScoreSettings, RunSettings):
    allow_repeats: bool = option(False, "Count a text twice if two models hold it under one source.")
    rerank: bool = option(cast(bool, None), "A merge cannot rerank. With --no-rerank, it takes reranked models.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rerank:
            raise DtError(
                "Reranking needs the text, and a merge has only counts. "
                "Pass --no-rerank to merge without it, or give all the input to one `dt build --rerank`."
            )
        object.__setattr__(self, "rerank", False)


S = TypeVar("S", bound=Options)


def settings_from(kind: type[S], options: dict[str, Any]) -> S:
    if unknown := options.keys() - {each.name for each in fields(kind)}:
        raise DtError(f"Unknown setting {min(unknown)!r}. Choose from {', '.join(each.name for each in fields(kind))}.")
    return kind(**options)


def values_of(settings: Options, *kinds: type[Options]) -> dict[str, Any]:
    """The settings that belong to these groups."""
    return {each.name: getattr(settings, each.name) for kind in kinds for each in fields(kind)}
