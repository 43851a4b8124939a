"""`translate_dm`: a Distributional Memory for another language, through a dictionary (Utt and Padó 2014).

A triple proposes every translation of its two words; links stay as they are. A proposal's support is the triples
that make it. The filter keeps, of a triple's proposals, those with a support of 2 or more, or else all.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, Unpack, cast

import numpy as np
from scipy import sparse

from dt.construction.stages.matrix import precedence
from dt.models.space import Space
from dt.spaces.dictionaries import Entry, read_dictionary
from dt.spaces.dm import link_word_columns
from dt.spaces.settings import TranslationOptions, TranslationSettings
from dt.spaces.storing import check_room, publish
from dt.store.draft import drafting
from dt.store.manifest import Manifest, ModelSettings
from parsers_adapters.base.arrays import Bools, Floats, Ints, offsets_of, owners
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.kernels import kernel
from parsers_adapters.base.options import settings_from
from parsers_adapters.base.storage import Location, PathLike
from parsers_adapters.base.strings import Coded, Strings, strings
from parsers_adapters.corpus.settings import ReadSettings
from parsers_adapters.terms import lower_case, split_tag, with_tag

log = logging.getLogger("dt")

CONFIRM, COUNT, WRITE = range(3)  # the passes over all proposals
CLEAR_LEAD = 1.5  # a side of the dictionary is the DM's if the DM knows this many times more of its words
BYTES_PER_CELL = 8


class Lexicon(NamedTuple):
    matrix: sparse.csr_array  # 1 where a word of the DM, by row, has a translation, by column
    targets: Strings  # the translations
    side: int  # of the dictionary that is in the DM's language: 1 or 2


def translate_dm(dm: PathLike, dictionary: PathLike, output: PathLike, **options: Unpack[TranslationOptions]) -> Space:
    """Translate a stored DM into the folder `output`, and open that. The options are `TranslationSettings`.

    >>> _ = Path("tensor.txt").write_text("dog sbj bark 2\\nseal sbj bark 1\\n")
    >>> _ = Path("words.tsv").write_text("dog\\tHund\\nseal\\tRobbe\\nbark\\tbellen\\n")
    >>> _ = dt.load_dm("tensor.txt", "english")
    >>> translate_dm("english", "words.tsv", "german").similar("Hund")
    [Neighbor(term='Robbe', score=1.0)]
    """
    settings, source, dropped = settings_from(TranslationSettings, options), Space.open(dm), Counter[str]()
    if source.manifest["space"] == "bow":
        raise DtError(f"{source.folder} is a window space, but this needs a DM from `dt space dm`.")
    with drafting(output, inputs=[source.folder, dictionary], overwrite=settings.overwrite) as draft:
        reading = ReadSettings(encoding=settings.encoding, skip_bad=settings.skip_bad)
        entries = read_dictionary(dictionary, reading, dropped)
        features, tagged, terms = source.table("features"), source.settings["pos"], strings(source.terms())
        links, seconds = (Coded.of(features[name].combine_chunks()) for name in ("link", "word"))
        words = Coded.concat([Coded.each(terms), seconds])
        lexicon = _lexicon(words.values.to_pylist(), tagged, entries, settings.source_column)

        row_words, column_words = words[: len(terms)], words[len(terms) :]
        new_terms, matrix, new_features = _translate_space(
            source.matrix, row_words, links, column_words, lexicon, settings
        )
        if not len(new_terms):
            raise DtError(f"No triple of {source.folder} has both of its words in {dictionary}.")
        recorded = {"source_column": lexicon.side, "filter": settings.filter, "mean": settings.mean, "pos": tagged}
        untranslated = int((np.diff(lexicon.matrix.indptr) == 0).sum())
        details: Manifest = {
            "space": "translated dm",
            "settings": cast(ModelSettings, recorded),
            "inputs": [{"name": source.folder.name}, {"name": Location.of(dictionary).name, "entries": len(entries)}],
            "dropped": dict(dropped) | {"terms without a translation": untranslated},
        }
        publish(draft, new_terms, np.zeros(len(new_terms), np.int64), matrix, new_features, details)
    return Space.open(output)


def _translate_space(
    cells: sparse.csr_array,
    row_words: Coded,
    links: Coded,
    column_words: Coded,
    lexicon: Lexicon,
    settings: TranslationSettings,
) -> tuple[Strings, sparse.csr_array, Any]:
    """The new terms, their matrix, and the table of its columns. A column is a link and a word, so words change too."""
    sources = lexicon.matrix[row_words.codes].T.tocsr()  # of each new row
    order = precedence(lexicon.targets, sources @ np.diff(cells.indptr))[0]
    proposed = lexicon.matrix[column_words.codes]  # for each old column
    columns, features = link_word_columns(links[owners(proposed.indptr)], Coded(proposed.indices, lexicon.targets))
    ways = np.zeros(len(features), np.int64)
    if settings.mean == "all":
        ways[columns] = lexicon.matrix.sum(axis=0)[proposed.indices]
    matrix, used = _translate(cells, sources[order], (proposed.indptr, columns), ways, settings.filter)

    filled = np.flatnonzero(np.diff(matrix.indptr))
    offsets = np.append(matrix.indptr[filled], matrix.indptr[-1:])  # drops the empty rows without a copy of the cells
    matrix = sparse.csr_array((matrix.data, matrix.indices, offsets), shape=(len(filled), matrix.shape[1]))
    return lexicon.targets.take(order[filled]), matrix, features.filter(used)


def _lexicon(terms: Sequence[str], tagged: bool, entries: list[Entry], side: int | None) -> Lexicon:
    known: defaultdict[str, list[tuple[int, str | None]]] = defaultdict(list)
    for row, term in enumerate(terms):
        word, part = split_tag(term, tagged)
        known[word].append((row, part))
    lower = all(word == lower_case(word) for word in known)  # as published tensors are

    def pairs(dm_side: int) -> list[tuple[int, str]]:
        """Each term's row with each of its translations, if the DM is in the language of that side."""
        found = []
        for left, right, word_class in entries:
            word, translation = (left, right) if dm_side == 1 else (right, left)
            for row, part in known.get(lower_case(word) if lower else word, ()):
                if not part or word_class in (None, part):
                    found.append((row, with_tag(translation, part)))
        return found

    found = {number: pairs(number) for number in ([side] if side else [1, 2])}
    sizes = {number: len({row for row, _ in translated}) for number, translated in found.items()}
    side = max(sizes, key=sizes.__getitem__)
    if not sizes[side]:
        raise DtError("The dictionary has none of the DM's words. Check its languages, and --source-column.")
    if len(sizes) > 1 and sizes[side] < CLEAR_LEAD * min(sizes.values()):
        raise DtError(
            f"The DM has {sizes[1]:,} words of the dictionary's first side and {sizes[2]:,} of its second. "
            "Say which is in the DM's language, with --source-column 1 or 2."
        )
    log.info(
        "Side %d of the dictionary translates %s of the DM's %s terms.", side, f"{sizes[side]:,}", f"{len(terms):,}"
    )
    rows, translations = zip(*sorted(set(found[side])), strict=True)
    targets = Coded.of(translations)
    ones = np.ones(len(rows), np.int64), (np.array(rows, np.int32), targets.codes)
    return Lexicon(sparse.csr_array(ones, shape=(len(terms), len(targets.values))), targets.values, side)


def _translate(
    cells: sparse.csr_array, rows: sparse.csr_array, columns: tuple[Ints, Ints], ways: Ints, filtered: bool
) -> tuple[sparse.csr_array, Bools]:
    """The translated matrix, and which of the proposed columns it has. It is counted first, then filled."""
    confirmed, used = np.zeros(cells.nnz, bool), np.zeros(len(ways), bool)
    lengths = np.zeros(rows.shape[0], np.int64)

    def walk(step: int, indices: Ints, weights: Floats) -> None:
        source = cells.indptr, cells.indices, cells.data
        _walk(step, *source, rows.indptr, rows.indices, *columns, ways, confirmed, used, lengths, indices, weights)

    nothing = np.empty(0, np.int32), np.empty(0, np.float32)
    if filtered:
        walk(CONFIRM, *nothing)
    walk(COUNT, *nothing)
    size, remedy = int(lengths.sum()), "Use a smaller dictionary, or a DM with a higher --min-frequency."
    if size >= 2**31:
        raise DtError(f"The translation has {size:,} cells, but at most 2 billion fit. {remedy}")
    check_room(size * BYTES_PER_CELL, remedy)
    indices, weights = np.empty(size, np.int32), np.empty(size, np.float32)
    walk(WRITE, indices, weights)
    matrix = sparse.csr_array(
        (weights, indices, offsets_of(lengths).astype(np.int32)), shape=(len(lengths), used.sum())
    )
    matrix.sort_indices()
    return matrix, used


@kernel
def _walk(
    step: int,
    offsets: Ints,
    features: Ints,
    source_weights: Floats,
    row_offsets: Ints,
    row_sources: Ints,
    column_offsets: Ints,
    column_targets: Ints,
    ways: Ints,
    confirmed: Bools,
    used: Bools,
    lengths: Ints,
    indices: Ints,
    weights: Floats,
) -> None:
    """Gather each translated row's proposals. `ways` is 0, or how many words a column's word translates."""
    support, totals = np.zeros(len(used), np.int32), np.zeros(len(used))
    proposer, touched = np.empty(len(used), np.int64), np.empty(len(used), np.int32)
    renumbered, written = np.cumsum(used) - 1, 0
    for row in range(len(lengths)):
        sources, size = row_sources[row_offsets[row] : row_offsets[row + 1]], 0
        for source in sources:
            for cell in range(offsets[source], offsets[source + 1]):
                for column in column_targets[column_offsets[features[cell]] : column_offsets[features[cell] + 1]]:
                    if support[column] == 0:
                        touched[size], proposer[column], totals[column] = column, cell, 0
                        size += 1
                    elif step == CONFIRM:
                        confirmed[cell] = confirmed[proposer[column]] = True
                    support[column] += 1
                    totals[column] += source_weights[cell]
        for column in touched[:size]:
            if step != CONFIRM and (support[column] > 1 or not confirmed[proposer[column]]):
                if step == COUNT:
                    used[column] = True
                    lengths[row] += 1
                else:
                    indices[written] = renumbered[column]
                    weights[written] = totals[column] / (ways[column] * len(sources) or support[column])
                    written += 1
            support[column] = 0
