"""What a model has in place of a word that it lacks. This reads the whole vocabulary, so only errors use it."""

import re
from itertools import islice

import pyarrow.compute as pc
from rapidfuzz import process
from rapidfuzz.distance import OSA

from dt.models.base import Model
from parsers_adapters.terms import TAG_SUFFIX, USUAL_TAG, caseless, composed, split_tag, unaccented

MAX_TERMS = 300_000  # the most frequent ones
MAX_LETTERS = 100
SUGGESTIONS = 5
UMLAUTS = {"ä": "ae", "ö": "oe", "ü": "ue"}  # as they are typed where a keyboard has none


class Spellings:
    def __init__(self, model: Model) -> None:
        self._model, self._terms = model, model.vocabulary()
        self._words = self._terms
        if model.tagging:
            suffix = TAG_SUFFIX if model.tagging is True else "[-_|/#][^-_|/#]+$"
            self._words = pc.replace_substring_regex(self._terms, suffix, "")
        lines = pc.replace_substring(self._words[:MAX_TERMS], "\n", " ").to_pylist()
        self._keys = _loose("\n".join(lines)).split("\n") if lines else []

    def close_to(self, term: str) -> list[str]:
        """Terms with neighbors, nearest first, regardless of case, accents and tag; among equals, the commoner."""
        word = self._model.split(composed(term))[0]
        hits = process.extract(
            _loose(word), self._keys, scorer=OSA.distance, score_cutoff=1 + (len(word) > 4), limit=60
        )
        typed, ranked = _typed(word), []
        for _, distance, place in hits:
            ranked.append((distance, _typed(self._words[place].as_py()) != typed, place))
        found = (self._terms[place].as_py() for _, _, place in sorted(ranked))
        return list(islice((term for term in found if term in self._model), SUGGESTIONS))

    def seen_otherwise(self, word: str) -> str | None:
        """How the corpus does hold a word that is no term: with another tag or case, in parts, or within a term."""
        model, word = self._model, composed(word).strip()
        if not 0 < len(word) <= MAX_LETTERS:
            return None
        bare, tag = split_tag(word, True if model.tagging else USUAL_TAG)
        if tag and (terms := model.resolve(bare)):
            if not model.tagging:
                return f"has a tag, but this model's terms have none: ask for {bare!r}"
            return f"is not in the model with that tag, but as {_listed(terms)}"
        word = bare if model.tagging and split_tag(word, USUAL_TAG)[1] else word
        holders = self._holding(word)
        if same := [term for term in holders if _plain(model.split(term)[0]) == _plain(word)]:
            return f"is in the model only in another spelling: {_listed(same)}"
        if parts := self._parts(word):
            is_phrase = " " in word and model.manifest["kind"] == "thesaurus"
            remedy = "; build with --phrases to make it one" if is_phrase else ""
            return f"is not one term in this model, which has its parts {_listed(parts, len(parts))}{remedy}"
        return f"is in the model only within longer terms, such as {_listed(holders)}" if holders else None

    def _holding(self, word: str) -> list[str]:
        """The terms in which the word stands, in any letter case, between characters that are no letters."""
        letters = "".join("['’]" if letter in "'’" else rf"\x{{{ord(letter):x}}}" for letter in word)
        found = pc.match_substring_regex(self._words, rf"(^|[^\pL\pN]){letters}($|[^\pL\pN])", ignore_case=True)
        return list(self._terms.filter(found).to_pylist())

    def _parts(self, text: str) -> list[str]:
        """The terms that another tokenizer may have made of the text: `U.S` and `.`, or `do` and `n't`."""
        if re.fullmatch(r"\w+", text):
            return []
        splits = [self._split(piece) for piece in text.split()]
        return [part for split in splits for part in split] if all(splits) else []

    def _split(self, piece: str) -> list[str]:
        """Into as few known words as possible, cut only beside punctuation or before the n of n't."""
        cuts = [match.start() for match in re.finditer(r"(?<=\W)|(?=\W)|(?=[nN]['’])|$", piece) if match.start()]
        best: dict[int, list[str]] = {0: []}
        for end in cuts:
            ways = [
                [*parts, piece[start:end]] for start, parts in best.items() if self._model.resolve(piece[start:end])
            ]
            if ways:
                best[end] = min(ways, key=len)
        return best.get(len(piece), [])


def _listed(terms: list[str], most: int = 3) -> str:
    return ", ".join(map(repr, terms[:most]))


def _plain(word: str) -> str:
    return caseless(word).replace("’", "'")


def _typed(word: str) -> str:
    return _plain(word).translate(str.maketrans(UMLAUTS))


def _loose(text: str) -> str:
    """Equal for Tür, Tuer and tur."""
    text = unaccented(text).replace("’", "'")
    for typed in UMLAUTS.values():
        text = text.replace(typed, typed[0])
    return text
