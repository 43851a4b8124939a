"""`dt synonyms`."""

import json

import click

from dt.lexicon.synonyms import Pair, synonyms
from dt.lexicon.synonyms.pairs import ABBREVIATION, INFLECTION, KINDS, OPPOSITE, RELATED, SAME_MEANING, SYNONYM, VARIANT
from jobs.common import json_option, print_notes, print_rows

SHOWN_IN_ORDER = (SYNONYM, ABBREVIATION, VARIANT, OPPOSITE, INFLECTION, RELATED)


@click.command()
@click.argument("model")
@click.option("-o", "--output", metavar="FILE", help="Write a review table (.csv or .tsv), or bring one up to date.")
@click.option("--kinds", metavar="KIND,...", help=f"Of {', '.join(KINDS)}. [default: the first three; in JSON, all]")
@click.option("--min-confidence", type=click.FloatRange(0, 1), default=0.0, help="Only pairs at least this confident.")
@click.option("-n", type=click.IntRange(1), help="Only so many pairs. [default: all]")
@click.option("--vectors", metavar="FILE", help="Outside evidence: word vectors in word2vec's or GloVe's format.")
@click.option("--wordnet", metavar="PATH", help="Outside evidence: a wordnet, such as /usr/share/wordnet.")
@click.option("--overwrite", is_flag=True, help="Suggest the table's undecided rows anew. Decisions always stay.")
@json_option
def command(
    model: str,
    output: str | None,
    kinds: str | None,
    min_confidence: float,
    n: int | None,
    vectors: str | None,
    wordnet: str | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Say of each close pair whether it is a variant, abbreviation, synonym, inflection, opposite or just related."""
    wanted = None if as_json else list(SAME_MEANING)
    if kinds is not None:
        wanted = [kind.strip().lower() for kind in kinds.split(",")]
    as_rows = output is None and not as_json
    pairs = synonyms(
        model,
        output,
        kinds=wanted,
        min_confidence=min_confidence,
        n=None if as_rows else n,
        vectors=vectors,
        wordnet=wordnet,
        overwrite=overwrite,
    )
    if as_json:  # a pair a line: indenting tens of thousands would take seconds
        click.echo("[" + ",\n ".join(json.dumps(pair.as_json(), ensure_ascii=False) for pair in pairs) + "]")
    elif as_rows:  # by confidence alone, hundreds of hyphens would come before the first synonym
        pairs.sort(key=lambda pair: (bool(pair.evidence.caution), SHOWN_IN_ORDER.index(pair.kind)))
        print_rows((pair.term, pair.other, pair.kind, f"{pair.confidence:.2f}", _why(pair)) for pair in pairs[:n])
    if kinds is None and not as_json:
        print_notes(["For the other pairs, pass --kinds opposite,inflection,related."])


def _why(pair: Pair) -> str:
    reason, _, contexts, patterns, _, caution = pair.evidence
    counted = [f"{name} ×{count}" for name, count in patterns.items()]
    return " | ".join([f"{reason} ({caution})" if caution else reason, *contexts[:2], *counted[:3]])
