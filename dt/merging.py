"""`merge`: one thesaurus from the counts of several."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

from dt.engines import Parts, start_engine
from dt.pipeline import choose_parts, make_thesaurus, reload
from dt.settings import MergeSettings, ScoreSettings, settings_from, values_of
from dt.stages.fingerprint import MODULUS
from dt.store import Manifest, drafting, table_files
from dt.thesaurus import Thesaurus
from parsers_adapters.errors import DtError
from parsers_adapters.storage import PathLike

MEMORY_PER_ROW = 110  # bytes in process, for each row of counts
TERM_SETTINGS = ("term", "pos", "phrases")

Model = PathLike | Thesaurus


def merge(models: Model | Iterable[Model], output: PathLike, *, spark: Any = None, **options: Any) -> Thesaurus:
    """Add up the models' counts, source by source, and build from them as from one corpus.

    The options are the fields of `dt.settings.MergeSettings`. Those not given are the models' own.
    """
    given = [models] if isinstance(models, str | os.PathLike | Thesaurus) else models
    opened = [model if isinstance(model, Thesaurus) else Thesaurus.open(model) for model in given]
    if not opened:
        raise DtError("Name at least one model to merge.")
    for model in opened:
        if not model.manifest["rows"].get("counts"):
            raise DtError(f"{model.folder} has no counts, so it cannot be merged.")
    if spark is not None:
        options["master"] = spark.sparkContext.master
    inherited = _check_terms(opened)
    settings = settings_from(MergeSettings, _inherit(opened, options) | options)
    if not settings.allow_repeats:
        _check_repeats(opened)

    files = [
        (name, file)
        for name in ("counts", "terms")
        for each in opened
        for file in table_files(each.folder, each.manifest, name)
    ]
    rows = sum(model.manifest["rows"]["counts"] for model in opened)
    recorded = inherited | values_of(settings, ScoreSettings)
    dropped: Counter[str] = Counter()
    for model in opened:
        dropped.update({why: n for why, n in model.manifest["dropped"].items() if not why.startswith("pairs by ")})
    described = {"inputs": [input for model in opened for input in model.manifest["inputs"]], "dropped": dict(dropped)}

    with (
        drafting(output, settings.overwrite, [[file.path for _, file in files], recorded]) as draft,
        start_engine(settings, rows * MEMORY_PER_ROW) as engine,
    ):

        def count(parts: int) -> tuple[Parts, Manifest]:
            return reload(engine, files, parts), described

        make_thesaurus(engine, draft, count, settings.partitions or choose_parts(4 * rows, engine), settings, recorded)
    return Thesaurus.open(output)


def _agreed(models: Sequence[Thesaurus], name: str, remedy: str) -> Any:
    first = models[0].settings.get(name)
    for other in models[1:]:
        if (value := other.settings.get(name)) != first:
            flag = "--" + name.replace("_", "-")
            raise DtError(f"{models[0].folder} has {flag} {first}, but {other.folder} has {flag} {value}. {remedy}")
    return first


def _inherit(models: Sequence[Thesaurus], options: dict[str, Any]) -> dict[str, Any]:
    names = values_of(ScoreSettings(), ScoreSettings).keys() & models[0].settings.keys() - options.keys()
    return {name: _agreed(models, name, "Say which value the merged model should have.") for name in sorted(names)}


def _check_terms(models: Sequence[Thesaurus]) -> dict[str, Any]:
    """The counting settings of the merged model. Terms must mean the same in all."""
    remedy = "Their terms differ, so they cannot be merged. Build one of them again."
    settings = models[0].settings | {name: _agreed(models, name, remedy) for name in TERM_SETTINGS}
    if from_text := [model for model in models if any(input["kind"] == "text" for input in model.manifest["inputs"])]:
        settings["tokenizer"] = _agreed(from_text, "tokenizer", remedy)
    for source in ("deps", "spacy"):
        if parsed := [model for model in models if source in model.manifest["sources"]]:
            remedy = f"Their features under {source} differ. Build one of them again."
            settings |= {name: _agreed(parsed, name, remedy) for name in ("collapse", "propagate")}
    settings["features"] = list(dict.fromkeys(feature for model in models for feature in model.settings["features"]))
    return settings


def _check_repeats(models: Sequence[Thesaurus]) -> None:
    for (a, texts), (b, others) in combinations([(model, _texts(model)) for model in models], 2):
        for source, fingerprint in sorted(texts.keys() & others.keys()):
            raise DtError(
                f"{a.folder} and {b.folder} hold the same text ({texts[source, fingerprint]}) "
                f"under the source {source}, so it would count twice. "
                "If these are two parsers' outputs, build each with its own --source NAME. "
                "If it should count twice, pass --allow-repeats."
            )


def _texts(model: Thesaurus) -> dict[tuple[str, int], str]:
    """By source and fingerprint: each input, and all of them together, since a text may be split into other files."""
    texts = {}
    whole: defaultdict[str, int] = defaultdict(int)
    for input in model.manifest["inputs"]:
        for source in input["sources"] if (fingerprint := int(input["fingerprint"], 16)) else ():
            texts[source, fingerprint] = input["name"]
            whole[source] += fingerprint
    return {(source, total % MODULUS): "all of the input" for source, total in whole.items()} | texts
