"""`dt similar`."""

import click

from dt.models import Model, open_model
from dt.models.answers import FoldedNeighbor, Neighbor
from jobs.common import json_option, print_json, print_notes, print_rows
from parsers_adapters.base.errors import DtError

MAX_EXPLAINED = 20


@click.command()
@click.argument("path", metavar="MODEL")
@click.argument("words", nargs=-1, metavar="WORD...")
@click.option("-n", type=click.IntRange(1), default=10, show_default=True, help="Neighbors for each word.")
@click.option("--words", "word_file", metavar="FILE", help="Look up these words too, one a line.")
@click.option("--pos", metavar="TAG", help="Only neighbors with this tag, or of this class: noun, verb, adj or adv.")
@click.option("--only", metavar="FILE", help="Rank the words in this list, and no others.")
@click.option("--fold", is_flag=True, help="Leave out the word's own forms, and give a neighbor's forms one row.")
@json_option
def command(
    path: str,
    words: tuple[str, ...],
    n: int,
    word_file: str | None,
    pos: str | None,
    only: str | None,
    fold: bool,
    as_json: bool,
) -> None:
    """Show each word's most similar words. With several words, each row starts with its word."""
    model = open_model(path)
    wanted = [*words, *(_read(word_file, model) if word_file else ())]
    if not wanted:
        raise click.UsageError("Name a word, or a file of words with --words.")
    found = model.similar_many(wanted, n, pos=pos, only=_read(only, model) if only else None, fold=fold)
    for word in list(found)[:MAX_EXPLAINED]:
        empty = None if found[word] else f"No neighbor of {word!r} is left."
        print_notes([*model.notes(word), model.rarity_note(word), empty])

    single = len(wanted) == 1 and not word_file
    if not as_json:
        rows = [(word, *_cells(neighbor)) for word, neighbors in found.items() for neighbor in neighbors]
        print_rows(row[1:] if single else row for row in rows)
    elif found or not single:
        listed = {word: [neighbor._asdict() for neighbor in neighbors] for word, neighbors in found.items()}
        print_json(listed[wanted[0]] if single else listed)

    if missing := [word for word in dict.fromkeys(wanted) if word not in found]:
        reasons = [str(model.unknown(word)) for word in missing[:MAX_EXPLAINED]]
        if len(missing) > MAX_EXPLAINED:
            reasons.append(f"{len(missing) - MAX_EXPLAINED} more words have no neighbors.")
        if found:
            reasons.insert(0, f"Only {len(found):,} of {len(found) + len(missing):,} words are in the output.")
        raise DtError("\n".join(reasons))


def _read(file: str, model: Model) -> list[str]:
    from parsers_adapters.corpus.tables import check_matches  # a plain look-up need not wait for these
    from parsers_adapters.corpus.wordlists import read_words

    words = read_words(file)
    check_matches(file, words, any(map(model.resolve, words)), "in the model")
    return words


def _cells(neighbor: Neighbor) -> tuple[object, ...]:
    return (*neighbor, ", ".join(neighbor.forms[1:])) if isinstance(neighbor, FoldedNeighbor) else neighbor
