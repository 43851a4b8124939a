"""Looking words up in a stored thesaurus. No JVM starts, and nothing is loaded before it is needed."""

import sys
from collections.abc import Collection
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
import pyarrow as pa

from dt.models import formula
from dt.models.answers import Context as Context
from dt.models.answers import Neighbor
from dt.models.answers import SharedContext as SharedContext
from dt.models.base import Model
from dt.models.readings import Reader
from dt.models.reasons import why_no_neighbors
from dt.models.scoring import UNIT, feature_weights
from dt.models.stored import ModelTable, Stored, check_pages
from dt.store import tables
from dt.store.manifest import Manifest
from dt.store.opening import open_manifest
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import checked
from parsers_adapters.base.storage import Location, PathLike
from parsers_adapters.terms import TAG_MARK, caseless, composed, tag_fits


class Thesaurus(Stored, Model):
    """A model that knows its terms' contexts, and so can explain its scores.

    >>> model = Thesaurus.open("model")
    >>> model.feature_for("file", "open ___")
    '(open,@)'
    >>> "open ___" in [context.text for context in model.contexts("file")]
    True
    """

    def __init__(self, folder: Location, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self.settings, self.reader = manifest["settings"], Reader.of(manifest)
        self._terms, self._features, self._neighbors = map(self.table, ("terms", "features", "neighbors"))
        self._vectors = self.table("vectors")
        # An import may hold any of the tables, and each may have terms that the others lack.
        self._counted_here = "min_overlap" in self.settings and bool(self._terms.files)
        self._listing = [self._terms]
        if not self._counted_here:
            self._listing += [self._neighbors, self._features, self.table("senses")]
        self._known = lru_cache(1 << 16)(self._read_known)
        self._kept = lru_cache(4096)(self._read_kept)
        self._vector_row = lru_cache(4096)(self._read_vector_row)
        self._weights = lru_cache(64)(self._read_weights)

    @classmethod
    def open(cls, path: PathLike | Location) -> Self:
        folder = Location.of(path)
        return cls(folder, open_manifest(folder, tables.KIND, tables.FORMAT_VERSION))

    def table(self, name: str) -> ModelTable:
        return ModelTable(self.folder, self.manifest, name)

    def normalize(self, word: str) -> str:
        """The term that the word stands for first or, if there is none, the word as this model would spell it."""
        return self._first_candidate(word)

    @checked
    def contexts(self, term: str, n: int | None = None) -> list[Context]:
        """The features that the word keeps, most significant first. Raises UnknownTerm."""
        if not self._features.files:
            raise DtError(f"{self.folder} was imported without features, so it has no contexts to show.")
        if n is not None and n < 0:
            raise DtError(f"The number of contexts cannot be {n}.")
        if (rows := self._features.rows(self.normalize(term))) is None:
            raise self.unknown(term)
        kept = map(Context, *(rows[name].to_pylist() for name in Context._fields))
        best = sorted(kept, key=lambda context: (-context.score, context.source, context.feature))[:n]
        return [context.read_by(self.reader) for context in best]

    def feature_for(self, word: str, text: str) -> str | None:
        """The word's most significant feature that reads as `text`, or is written so. None if it keeps no such."""
        kept = [term for term in self.resolve(word) if self._kept(term)]
        contexts = [context for term in kept for context in self.contexts(term)]
        for key in (composed, _as_typed):
            for context in contexts:
                if key(text) in (context.feature, key(context.text)):
                    return context.feature
        return None

    @checked
    def explain(self, a: str, b: str) -> list[SharedContext]:
        """The features that both words keep, most telling first. Their weights add up to the words' overlap."""
        terms = self.closest_terms(a, b)
        first, second = (
            self.contexts(term if self._kept(term) else word) for term, word in zip(terms, (a, b), strict=True)
        )
        others, shared = {context[:2]: context.score for context in second}, []
        for source, feature, score, _ in first:
            if (source, feature) in others:
                weight = self._weight(terms[0], f"{source}\t{feature}")
                shared.append(SharedContext(source, feature, weight, (score, others[source, feature])))
        shared.sort(key=lambda context: (-context.weight, -min(context.scores), context.source, context.feature))
        return [context.read_by(self.reader) for context in shared]

    @checked
    def factors(self, a: str, b: str) -> dict[str, float]:
        """What makes the two words' score: `overlap`, or several factors if reranked. Empty if they have no score."""
        return self._factors(*self.closest_terms(a, b))

    def frequencies(self) -> dict[str, int]:
        """Every term of the corpus, with its frequency."""
        found: dict[str, int] = {}
        for part in self._terms.scan(["term", "frequency"]):
            part = part.sort_by("frequency")  # of a term's sources, the largest comes last and stays
            found.update(zip(part["term"].to_pylist(), part["frequency"].to_pylist(), strict=True))
        return found

    def terms(self) -> list[str]:
        return sorted(self._neighbors.terms())

    def vocabulary(self) -> Any:
        if not self._terms.files:
            return super().vocabulary()
        rows = pa.concat_tables(self._terms.scan(["term", "frequency"]))
        return rows.sort_by([("frequency", "descending")])["term"].unique()

    def check(self) -> None:
        check_pages(self.folder, self.manifest)

    def _knows(self, term: str) -> bool:
        return self._known(term)

    def _has_neighbors(self, term: str) -> bool:
        return self._neighbors.rows(term) is not None

    def _frequency(self, term: str) -> int:
        rows = self._terms.rows(term)
        return 0 if rows is None else int(max(rows["frequency"].to_pylist()))

    def _with_tags(self, word: str) -> list[str]:
        found = {term for table in self._listing for term in table.starting_with(word + TAG_MARK)}
        own = [term for term in found if self.split(term)[0] == word]
        return sorted(own, key=lambda term: (-self._frequency(term), term))

    def _reason(self, word: str) -> str:
        if not self._neighbors.files:
            remedy = "; `dt merge MODEL -o NEW` computes them" if self.manifest["rows"].get("counts") else ""
            return "has no neighbors, as the model was imported without similarities" + remedy
        if not (terms := self.resolve(word)):
            return self._spellings.seen_otherwise(word) or why_no_neighbors(self.manifest, word, 0, 0)
        if not self._counted_here:
            return "has no neighbors in the imported tables"
        return why_no_neighbors(self.manifest, terms[0], self._frequency(terms[0]), len(self._kept(terms[0])))

    def _nearest(
        self, terms: Collection[str], n: int, pos: str | None, only: Collection[str] | None
    ) -> dict[str, list[Neighbor]]:
        found = {}
        for term in sorted(terms):  # neighbors on disk share a read
            if (rows := self._neighbors.rows(term)) is None:
                continue
            rows = rows[:n] if pos is None and only is None else rows
            neighbors = list(map(Neighbor, rows["neighbor"].to_pylist(), rows["score"].to_pylist()))
            if only is not None:
                neighbors = self._among(term, neighbors, only, n if pos is None else sys.maxsize)
            if pos is not None:
                neighbors = [neighbor for neighbor in neighbors if tag_fits(pos, self.split(neighbor.term)[1])]
            found[term] = neighbors[:n]
        return found

    def _among(self, term: str, stored: list[Neighbor], listed: Collection[str], n: int) -> list[Neighbor]:
        """The listed terms, best first, as far as needed for n."""
        found = [neighbor for neighbor in stored if neighbor.term in listed or self.split(neighbor.term)[0] in listed]
        if len(found) >= n and not self._vectors.files:  # unless reranked, no other term scores above a stored one
            return found
        for other in sorted(set(listed) - {term} - {neighbor.term for neighbor in found}):
            if (score := self._score(term, other)) is not None:
                found.append(Neighbor(other, score))
        return sorted(found, key=lambda neighbor: -neighbor.score)

    def _score(self, a: str, b: str) -> float | None:
        """Also beyond the stored neighbors. Unless reranked, the terms must share a feature."""
        if not (factors := self._factors(a, b)):
            return None
        return formula.score(self.manifest, factors) if self._vectors.files else factors["overlap"]

    def _factors(self, a: str, b: str) -> dict[str, float]:
        if not self._vectors.files:
            return {} if (overlap := self._overlap(a, b)) is None else {"overlap": overlap}
        first, second = self._vector_row(a), self._vector_row(b)
        return formula.factors(self.manifest, self._overlap(a, b) or 0, first, second) if first and second else {}

    def _overlap(self, a: str, b: str) -> float | None:
        if not self._features.files or "scoring" not in self.settings:  # imported: only stored scores are known
            lists = self._nearest({a, b}, sys.maxsize, None, None)
            stored = [dict(lists.get(term, ())).get(other) for term, other in ((a, b), (b, a))]
            return max((score for score in stored if score is not None), default=None)
        shared = self._kept(a) & self._kept(b)
        if self.settings["scoring"] == "count":
            return float(len(shared)) or None
        return sum(self._weight(a, feature) for feature in shared) or None

    def _weight(self, term: str, feature: str) -> float:
        return 1.0 if self.settings.get("scoring", "count") == "count" else self._weights(term)[feature]

    def _read_known(self, term: str) -> bool:
        return any(table.rows(term) is not None for table in self._listing)

    def _read_kept(self, term: str) -> frozenset[str]:
        """The term's features, each after its source and a tab."""
        return frozenset(() if (rows := self._features.rows(term)) is None else _keys(rows))

    def _read_vector_row(self, term: str) -> dict[str, Any]:
        return {} if (rows := self._vectors.rows(term)) is None else dict(rows.to_pylist()[0])

    def _read_weights(self, term: str) -> dict[str, float]:
        import pyarrow.compute as pc

        rows = self._keepers.filter(pc.is_in(self._keepers["feature"], self._features.rows(term)["feature"]))
        weights = feature_weights(self.settings["scoring"], np.asarray(rows["count_all"])) / UNIT
        return dict(zip(_keys(rows), weights.tolist(), strict=True))

    @cached_property
    def _keepers(self) -> Any:
        """How many terms keep each feature."""
        kept = pa.concat_tables(self._features.scan(["source", "feature"]))
        return kept.group_by(["source", "feature"]).aggregate([([], "count_all")])


def _keys(rows: Any) -> list[str]:
    return list(map("\t".join, zip(rows["source"].to_pylist(), rows["feature"].to_pylist(), strict=True)))


def _as_typed(text: str) -> str:
    """A reading, whatever its letter case, spacing, colon and length of the blank."""
    return " ".join("_" if not word.strip("_") else word for word in caseless(text).replace(": ", " ").split())
