"""What a smoothing experiment's file asks for, and the spaces that it needs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from dt.engines.settings import RunSettings
from dt.models.space import Space
from dt.spaces.bow import build_bow
from dt.spaces.dm import build_dm
from dt.spaces.settings import BowSettings, DmSettings, TranslationSettings
from dt.spaces.translation import translate_dm
from dt.store.manifest import MANIFEST
from eval.experiments import Experiment
from eval.experiments.inputs import content_stamp, option_stamps
from eval.similarity import BenchmarkSettings
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.marks import digest
from parsers_adapters.base.options import settings_from, values_of
from parsers_adapters.base.storage import Location
from parsers_adapters.corpus.inputs import find_inputs
from parsers_adapters.corpus.settings import ReadSettings

LISTS = ("corpus", "pairs", "choice", "halves")
TABLES = {"bow": BowSettings, "dm": DmSettings, "translate": TranslationSettings, "evaluation": BenchmarkSettings}
SOURCES = ("corpus", "dm", "dictionary")  # the keys of [translate] that name files


@dataclass(frozen=True)
class Plan:
    """The experiment's file, checked before anything is built."""

    experiment: Experiment

    @staticmethod
    def of(experiment: Experiment) -> "Plan":
        plan, settings, name = Plan(experiment), experiment.settings, experiment.name
        if unknown := settings.keys() - {*LISTS, *TABLES}:
            raise DtError(f"{name}: unknown key {min(unknown)!r}. Choose from {', '.join([*LISTS, *TABLES])}.")
        if not (plan.listed("corpus") and plan.listed("pairs") + plan.listed("choice")):
            raise DtError(f"{name} needs a parsed `corpus`, and benchmarks under `pairs` or `choice`.")
        if set(plan.listed("halves")) - {"BOW", "DM"}:
            raise DtError(f"{name}: `halves` may list BOW and DM.")
        for table, kind in TABLES.items():
            try:
                settings_from(kind, plan.options(table))
            except (DtError, TypeError, AttributeError) as error:
                raise DtError(f"{name}, [{table}]: {error}") from None
        translate = settings.get("translate")
        if translate is not None and not ("dictionary" in translate and ("corpus" in translate) != ("dm" in translate)):
            raise DtError(f"{name}: [translate] needs a `dictionary`, and either a parsed `corpus` or a stored `dm`.")
        _stamps(plan.files("corpus", "translate"))
        for path in (*plan.files("dm", "translate"), *plan.files("dictionary", "translate")):
            if not Location.of(path).exists():
                raise DtError(f"{path}: no such file or folder.")
        return plan

    def listed(self, key: str, table: str | None = None) -> list[str]:
        values = (self.experiment.settings.get(table, {}) if table else self.experiment.settings).get(key, [])
        return list(map(str, values if isinstance(values, list) else [values]))

    def files(self, key: str, table: str | None = None) -> list[str]:
        paths = list(map(self.experiment.path, self.listed(key, table)))
        if key in ("pairs", "choice") and len({Location.of(path).base for path in paths}) < len(paths):
            raise DtError(f"{self.experiment.name}: two files under `{key}` have the same name.")
        return paths

    def options(self, table: str) -> dict[str, Any]:
        options = self.experiment.settings.get(table, {})
        own = {key: value for key, value in options.items() if table != "translate" or key not in SOURCES}
        return self.experiment.located(own)


@dataclass(frozen=True)
class Spaces:
    """Each space is stored under a digest of what it depends on, and is built only if missing."""

    plan: Plan
    folder: Location

    def counted(self, model: str, half: int | None = None, corpus: Sequence[str] = ()) -> Space:
        table, corpus = model.lower(), corpus or self.plan.files("corpus")
        options: dict[str, Any] = self.plan.options(table) | {"half": half}
        if corpus != self.plan.files("corpus"):
            options.pop("lang", None)  # that is the other corpus's
        values = values_of(settings_from(TABLES[table], options), TABLES[table])
        decisive = {name: value for name, value in values.items() if name not in values_of(RunSettings(), RunSettings)}
        build = partial(build_bow if model == "BOW" else build_dm, corpus, **options)
        recipe = [_stamps(corpus), decisive, *option_stamps(options)]
        return self._made(f"{table}-half{half}" if half else table, recipe, build)

    def translated(self) -> dict[str, Space]:
        if "translate" not in self.plan.experiment.settings:
            return {}
        corpus, stored, dictionary = (self.plan.files(key, "translate") for key in SOURCES)
        source = Space.open(stored[0]) if stored else self.counted("DM", corpus=corpus)
        options = self.plan.options("translate")
        recipe = [source.manifest, content_stamp(dictionary[0]), options]
        return {"tDM": self._made("tdm", recipe, partial(translate_dm, source.folder.name, dictionary[0], **options))}

    def _made(self, name: str, recipe: Any, build: Callable[[str], Space]) -> Space:
        folder = self.folder / f"{name}-{digest(recipe)}"
        return Space.open(folder) if (folder / MANIFEST).is_file() else build(folder.name)


def _stamps(paths: Sequence[str]) -> list[str]:
    """Differs if the corpus has changed."""
    return [input.stamp for input in find_inputs(paths, ReadSettings(encoding="latin-1"))]
