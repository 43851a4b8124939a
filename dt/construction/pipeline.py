"""From counts to a published thesaurus: the list of steps that `build` and `merge` share."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from dt.construction.layout import Layout
from dt.construction.settings import ScoreSettings
from dt.construction.stages.overlap import Overlap
from dt.construction.stages.selection import Selection
from dt.construction.steps import (
    Counting,
    StoredCounts,
    add_reports,
    index_features,
    store_counts,
    store_features,
    store_neighbors,
)
from dt.engines.job import Job
from dt.lexicon.senses import SenseSettings, prepare_senses, store_senses
from dt.lexicon.text.storing import RowSource, store_text
from dt.lexicon.text.tokens import TokenSource
from dt.models.thesaurus import Thesaurus
from dt.store import tables
from dt.store.draft import Hopeless
from dt.store.manifest import Manifest, ModelSettings

log = logging.getLogger("dt")

FILTERS = (
    "min_feature_count", "max_terms_per_feature", "min_pair_count", "min_frequency", "punctuation", "significance",
    "features_per_term",
)  # fmt: skip


class CountedText(Protocol):
    """Where the steps after the count find the corpus again."""

    def token_sources(self) -> Sequence[TokenSource]: ...

    def row_sources(self) -> Sequence[RowSource]: ...


@dataclass(frozen=True)
class Recipe:
    """What a thesaurus is made from, and which steps it gets."""

    counting: Counting
    layout: Layout
    settings: ScoreSettings
    recorded: ModelSettings
    text: CountedText
    senses: SenseSettings | None = None
    patterns: str | None = None  # a user's file, for labels


def make_thesaurus(job: Job, recipe: Recipe) -> Manifest:
    """Fill the job's draft, and return the manifest to publish it with."""
    settings, selection = recipe.settings, Selection(recipe.settings, recipe.recorded["pos"])

    counts = store_counts(job, recipe.counting, recipe.layout, selection)
    parts = counts.layout.parts
    _check_pairs(counts)

    pruned = store_features(job, counts, selection)
    index = index_features(job, [report["features"] for report in pruned])
    totals = add_reports([counts.rows, *pruned])
    manifest = _describe(job, recipe, counts, totals) | {"index_blocks": len(index)}

    overlap = Overlap(settings, job.draft, index)
    if recipe.recorded["rerank"] and totals["entries"]:
        from dt.construction.reranking import store_reranked  # other builds need not wait for SciPy

        manifest = store_reranked(job, overlap, parts, recipe.text.token_sources(), manifest)
    else:
        manifest["rows"]["neighbors"] = store_neighbors(job, overlap, parts)
    _check_neighbors(manifest, settings)

    if recipe.recorded["keep_text"]:
        manifest = store_text(job, recipe.text.row_sources(), manifest)
        manifest = prepare_senses(job, _so_far(job, manifest), recipe.patterns)

    if recipe.senses is not None:
        manifest = store_senses(job, _so_far(job, manifest), recipe.senses)
    return manifest


def publish_thesaurus(job: Job, manifest: Manifest) -> None:
    job.draft.publish(manifest)
    rows = manifest["rows"]
    log.info("Wrote %s: %s neighbors%s.", job.draft.output, f"{rows['neighbors']:,}", _skipped(manifest))


def _so_far(job: Job, manifest: Manifest) -> Thesaurus:
    return Thesaurus.open(job.draft.as_model(manifest))


def _describe(job: Job, recipe: Recipe, counts: StoredCounts, totals: Counter[str]) -> Manifest:
    inputs = counts.described["inputs"]
    filtered = {f"pairs by {reason}": totals[reason] for reason in FILTERS if totals[reason]}
    return {
        "kind": tables.KIND,
        "format_version": tables.FORMAT_VERSION,
        "settings": recipe.recorded,
        "sources": sorted({source for input in inputs for source in input["sources"]}),
        "inputs": inputs,
        "rows": {table: totals[table] for table in tables.SCHEMAS},
        "dropped": counts.described["dropped"] | filtered,
        "engine": job.engine.name,
    }


def _check_pairs(counts: StoredCounts) -> None:
    if not counts.rows["counts"]:
        skipped = _skipped(counts.described)
        raise Hopeless(f"The input gives no term-feature pairs{skipped}: it has single words, or no arcs.")


def _check_neighbors(manifest: Manifest, settings: ScoreSettings) -> None:
    rows = manifest["rows"]
    if not rows["neighbors"]:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in manifest["dropped"].items())
        raise Hopeless(
            f"No term has a neighbor, so no model was written. Of {rows['counts']:,} pairs, {rows['features']:,} "
            f"were kept (dropped: {reasons or 'none'}), and no two terms share {settings.min_overlap}. "
            "Use more text, or lower --min-overlap, --min-frequency and --min-feature-count."
        )


def unread(manifest: Manifest) -> dict[str, int]:
    """What was dropped from the input, as opposed to the pairs that the filters dropped."""
    return {reason: count for reason, count in manifest["dropped"].items() if not reason.startswith("pairs by ")}


def _skipped(manifest: Manifest) -> str:
    dropped = ", ".join(f"{count:,} {reason}" for reason, count in unread(manifest).items())
    return f" ({dropped})" if dropped else ""
