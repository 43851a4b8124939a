"""`merge`: one thesaurus from the counts of several."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Unpack, cast

from dt.construction.agreement import check_repeats, inherited_counting, inherited_scoring, with_distinct_texts
from dt.construction.build import Additions, build_from, pairs_per_token
from dt.construction.counting import MEMORY_PER_PAIR
from dt.construction.layout import Layout
from dt.construction.pipeline import Recipe, make_thesaurus, publish_thesaurus, unread
from dt.construction.recounting import StoredCorpus, check_recountable, differ_in_found_phrases, stored_tokens
from dt.construction.settings import BuildSettings, MergeOptions, MergeSettings, ScoreSettings, StepSettings
from dt.construction.steps import add_reports, reload
from dt.engines import Session, start_engine
from dt.engines.job import start_job
from dt.engines.settings import RunSettings
from dt.lexicon.senses import SenseSettings
from dt.lexicon.text import TextPart, has_text, open_text
from dt.models import as_thesaurus
from dt.models.thesaurus import Thesaurus
from dt.store.manifest import Manifest, ModelSettings
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import flag, settings_from, values_of
from parsers_adapters.base.storage import Location, PathLike
from parsers_adapters.corpus.settings import TermSettings
from parsers_adapters.parsers.settings import ArcSettings

log = logging.getLogger("dt")

MEMORY_PER_ROW = 110  # bytes in process, for each row of counts
FILES_PER_TASK = 10  # of stored sentences

ThesaurusSource = PathLike | Thesaurus


def merge(
    models: ThesaurusSource | Iterable[ThesaurusSource],
    output: PathLike,
    *,
    spark: Session = None,
    **options: Unpack[MergeOptions],
) -> Thesaurus:
    """Add up the models' counts, source by source, and build from them as from one corpus.

    The options are those of `dt merge --help`, and those not given are the models' own. What the models have besides,
    the merged one has too: text, reranking and senses. `output` may be one of the models.

    >>> merge("model", "short-lists", neighbors=5).settings["neighbors"]
    5
    """
    given = [models] if isinstance(models, str | os.PathLike | Thesaurus) else models
    opened = list(map(as_thesaurus, given))
    _check_counts(opened)
    settings = settings_from(MergeSettings, {**inherited_scoring(opened, options), **options})
    recorded = cast(ModelSettings, inherited_counting(opened) | values_of(settings, ScoreSettings))
    recorded["rerank"] = _wants("rerank", settings.rerank, opened)
    recorded["keep_text"] = _wants("keep_text", settings.keep_text, opened)
    if not settings.allow_repeats:
        check_repeats(opened)

    computed = next((model.manifest["senses"] for model in opened if "senses" in model.manifest), None)
    senses = None if computed is None else settings_from(SenseSettings, computed)
    plan = MergePlan(opened, Location.of(output), settings, recorded, senses, _patterns(opened))
    return _recount(plan, spark) if differ_in_found_phrases(opened) else _add_counts(plan, spark)


@dataclass(frozen=True)
class MergePlan:
    models: list[Thesaurus]
    output: Location
    settings: MergeSettings
    recorded: ModelSettings
    senses: SenseSettings | None
    patterns: str | None

    @property
    def others(self) -> list[Location]:
        """The models that the output may not replace."""
        return [model.folder for model in self.models if model.folder != self.output]


def _add_counts(plan: MergePlan, spark: Session) -> Thesaurus:
    models, settings = plan.models, plan.settings
    files = [(name, file) for name in ("counts", "terms") for model in models for file in model.table(name).files]
    rows = sum(model.manifest["rows"]["counts"] for model in models)
    described = _described(models)
    imported = _with_imported_senses(models, plan.output, alone=plan.senses is None)

    decisive = [[file.path for _, file in files], plan.recorded, plan.senses]
    with start_job(
        plan.output, settings, spark, inputs=plan.others, memory=rows * MEMORY_PER_ROW, plan=decisive
    ) as job:
        recipe = Recipe(
            partial(reload, files, described),
            Layout.choose(4 * rows, job.engine, settings.partitions),
            settings,
            plan.recorded,
            StoredTexts(with_distinct_texts(models)),
            plan.senses,
            plan.patterns,
        )
        manifest = make_thesaurus(job, recipe)
        if imported is not None:
            for part, file in enumerate(imported.table("senses").files):
                job.draft.file("senses", part).write(file.read())
            manifest["rows"]["senses"] = imported.manifest["rows"]["senses"]
        publish_thesaurus(job, manifest)
    return Thesaurus.open(plan.output)


def _recount(plan: MergePlan, spark: Session) -> Thesaurus:
    check_recountable(plan.models)
    log.info("The models have found different phrases, so their text is counted anew.")
    carried = values_of(BuildSettings(), TermSettings, ArcSettings, ScoreSettings, StepSettings).keys()
    options = {name: value for name, value in plan.recorded.items() if name in (*carried, "features", "tokenizer")}
    settings = settings_from(BuildSettings, options | values_of(plan.settings, RunSettings) | {"find_phrases": True})
    memory = stored_tokens(plan.models) * pairs_per_token(settings.features) * MEMORY_PER_PAIR
    with start_engine(settings, memory, spark) as engine:
        corpus = replace(StoredCorpus.of(plan.models, engine, settings), places=plan.others)
        additions = Additions(senses=plan.senses, patterns=plan.patterns, origins=_described(plan.models))
        return build_from(corpus, plan.output, settings, additions)


def _described(models: Sequence[Thesaurus]) -> Manifest:
    """The inputs of all the models, and what was dropped from those."""
    return {
        "inputs": [input for model in models for input in model.manifest["inputs"]],
        "dropped": dict(add_reports(unread(model.manifest) for model in models)),
    }


@dataclass(frozen=True)
class StoredTexts:
    models: list[Thesaurus]

    def token_sources(self) -> list[TextPart]:
        return [part for model in self.models for part in open_text(model).parts(FILES_PER_TASK)]

    row_sources = token_sources


def _check_counts(models: Sequence[Thesaurus]) -> None:
    if not models:
        raise DtError("Name at least one model to merge.")
    for model in models:
        if not model.manifest["rows"].get("counts"):
            raise DtError(f"{model.folder} has no counts, so it cannot be merged.")


def _wants(step: str, given: bool | None, models: Sequence[Thesaurus]) -> bool:
    """Whether the merged model gets a step that needs the text of all."""
    wanted = any(model.settings.get(step) for model in models) if given is None else given
    if wanted and (bare := [model for model in models if not has_text(model)]):
        raise DtError(
            f"{flag(step)} needs the text, and {bare[0].folder} holds none. "
            f"Build it with --keep-text, or pass {flag(f'no_{step}')} to merge without."
        )
    return wanted


def _patterns(models: Sequence[Thesaurus]) -> str | None:
    """The file of patterns that one of the models was given for its labels."""
    for model in models:
        if file := model.manifest.get("patterns"):
            if Location.of(file).is_file():
                return file
            log.warning("%s is gone. To get its labels again, run `dt senses --patterns` on the merged model.", file)
    return None


def _with_imported_senses(models: Sequence[Thesaurus], output: Location, alone: bool) -> Thesaurus | None:
    """Imported senses cannot be found anew, so they are copied, unless they would meet other senses."""
    having = [model for model in models if "senses" in model.manifest["rows"] and "senses" not in model.manifest]
    if alone and len(having) == 1:
        return having[0]
    for model in having:
        if model.folder == output:
            raise DtError(f"The imported senses of {output} cannot be joined with others. Choose another output.")
        log.info("The imported senses of %s are left out, as they cannot be joined with others.", model.folder)
    return None
