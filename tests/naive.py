"""The thesaurus by its definition, in plain Python and with none of the project's code."""

import gzip
import math
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

import pyarrow.parquet as pq

DEFAULTS = {
    "significance": "lmi",
    "min_frequency": 2,
    "min_feature_count": 2,
    "min_pair_count": 1,
    "max_terms_per_feature": 1000,
    "keep_punctuation": False,
    "features_per_term": 1000,
    "min_overlap": 2,
    "scoring": "count",
    "neighbors": 200,
}


def escape(word):
    return word.replace("\\", "\\\\").replace(",", "\\,").replace("@", "\\@")


def count(sentences, sources, arcs=None):
    """Counts by (source, term, feature) and frequencies by (source, term). An arc is (label, head, dependent)."""
    counts, frequencies = Counter(), Counter()
    for number, words in enumerate(sentences):
        safe = [escape(word) for word in words]
        for source in sources:
            frequencies.update((source, word) for word in words)
        for i, word in enumerate(words):
            if "bigram" in sources and i > 0:
                counts["bigram", word, f"({safe[i - 1]},@)"] += 1
            if "bigram" in sources and i < len(words) - 1:
                counts["bigram", word, f"(@,{safe[i + 1]})"] += 1
            if "trigram" in sources and 0 < i < len(words) - 1:
                counts["trigram", word, f"({safe[i - 1]},@,{safe[i + 1]})"] += 1
        for label, head, dependent in arcs[number] if "deps" in sources else ():
            start = "(" if label == "_" else f"({escape(label)},"
            counts["deps", words[head], f"{start}{safe[dependent]},@)"] += 1
            counts["deps", words[dependent], f"{start}@,{safe[head]})"] += 1
    return counts, frequencies


def read_conllu(path):
    """Each sentence's rows, and its arcs."""
    opener = gzip.open if str(path).endswith(".gz") else open
    with opener(path, "rt", encoding="utf-8") as file:
        blocks = unicodedata.normalize("NFC", file.read()).strip().split("\n\n")
    rows = [[line.split("\t") for line in block.split("\n") if line.split("\t")[0].isdigit()] for block in blocks]
    return rows, [[(row[7], int(row[6]) - 1, i) for i, row in enumerate(own) if row[6] != "0"] for own in rows]


def score(measure, c, ct, cf, n):
    if measure == "freq":
        return float(c)
    if measure == "ll":
        cells = [(c, ct, cf), (ct - c, ct, n - cf), (cf - c, n - ct, cf), (n - ct - cf + c, n - ct, n - cf)]
        g2 = 0.0
        for seen, row, column in cells:
            g2 += seen * math.log(n * seen / (row * column)) if seen else 0
        return 2 * g2 if n * c > ct * cf else -abs(2 * g2)
    pmi = math.log2(n * c / (ct * cf))
    return c * pmi if measure == "lmi" else pmi


def thesaurus(counts, frequencies, **options):
    """The four tables, as sorted rows."""
    o = DEFAULTS | options
    n = sum(counts.values())
    ct, cf, width, frequency = Counter(), Counter(), Counter(), Counter()
    for (source, term, feature), c in counts.items():
        ct[term] += c
        cf[source, feature] += c
        width[source, feature] += 1
    for (_, term), c in frequencies.items():
        frequency[term] = max(frequency[term], c)

    scored = defaultdict(list)
    for (source, term, feature), c in counts.items():
        value = score(o["significance"], c, ct[term], cf[source, feature], n)
        word = term.rpartition("#")[0] if o.get("pos") else term
        if (
            value > 0
            and frequency[term] >= o["min_frequency"]
            and cf[source, feature] >= o["min_feature_count"]
            and c >= o["min_pair_count"]
            and width[source, feature] <= o["max_terms_per_feature"]
            and (o["keep_punctuation"] or not all(unicodedata.category(x).startswith("P") for x in word))
        ):
            scored[term].append((-value, source, feature, c))
    kept = {term: sorted(rows)[: o["features_per_term"]] for term, rows in scored.items()}

    keepers = defaultdict(list)
    for term, rows in kept.items():
        for _, source, feature, _ in rows:
            keepers[source, feature].append(term)
    neighbors = []
    for term, rows in kept.items():
        shared, weight = Counter(), Counter()
        for _, source, feature, _ in rows:
            others = keepers[source, feature]
            shared.update(others)
            if o["scoring"] != "count":
                unit = round(2**40 / (len(others) + 1 if o["scoring"] == "inverse" else math.log(len(others) + 1)))
                weight.update(dict.fromkeys(others, unit))
        ranked = sorted(
            (-(weight[other] / 2**40 if weight else size), -frequency[other], other)
            for other, size in shared.items()
            if other != term and size >= o["min_overlap"]
        )
        neighbors += [(term, other, -value, i + 1) for i, (value, _, other) in enumerate(ranked[: o["neighbors"]])]
    return {
        "terms": sorted((*key, c) for key, c in frequencies.items()),
        "counts": sorted((*key, c) for key, c in counts.items()),
        "features": sorted((s, term, f, -value, c) for term, rows in kept.items() for value, s, f, c in rows),
        "neighbors": sorted(neighbors),
    }


COLUMNS = {
    "terms": ["source", "term", "frequency"],
    "counts": ["source", "term", "feature", "count"],
    "features": ["source", "term", "feature", "score", "count"],
    "neighbors": ["term", "neighbor", "score", "rank"],
}


def stored(model):
    """A stored model's tables in the same form, read as plain Parquet."""
    tables = {name: pq.read_table(Path(model) / name) for name in COLUMNS}
    assert {name: table.column_names for name, table in tables.items()} == COLUMNS
    return {name: sorted(zip(*table.to_pydict().values(), strict=True)) for name, table in tables.items()}


def assert_same(model, expected):
    """Compared so that a failure names one row, as a diff of millions takes minutes."""
    for name, rows in stored(model).items():
        wrong = next(((got, want) for got, want in zip(rows, expected[name], strict=False) if got != want), None)
        assert (name, wrong, len(rows)) == (name, None, len(expected[name]))
