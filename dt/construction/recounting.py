"""Merging models that have found different phrases. Their terms differ, so their stored text is counted anew."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NoReturn

from dt.construction.counting import BUILT_IN
from dt.engines import Engine, Parts, Sent
from dt.engines.corpus import BYTES_PER_TOKEN, Corpus
from dt.lexicon.frequencies import token_count
from dt.lexicon.text import TextPart, has_text, open_text
from dt.lexicon.text.reading import deal
from dt.lexicon.text.rows import line_starts
from dt.models.thesaurus import Thesaurus
from parsers_adapters.base.errors import DtError
from parsers_adapters.corpus.inputs import Input
from parsers_adapters.corpus.pieces import Piece, bundled, read
from parsers_adapters.corpus.sentences import Sentences
from parsers_adapters.corpus.settings import ReadSettings
from parsers_adapters.readers.text import PLAIN

TOKENIZED_FORMATS = ("tagged", "vertical")  # their tokens and tags cannot be had from the text again
LISTED_FILES = 100  # of the text, whose inputs' names one task reads


@dataclass(frozen=True)
class StoredCorpus(Corpus):
    texts: Sequence[TextPart] = field(kw_only=True)

    @classmethod
    def of(cls, models: Sequence[Thesaurus], engine: Engine, settings: ReadSettings) -> "StoredCorpus":
        texts = [part for model in models for part in open_text(model).parts()]
        names = sorted(set().union(*engine.map("list inputs", _inputs, deal(texts, engine.cores, LISTED_FILES))))
        size = max(1, int(stored_tokens(models) * BYTES_PER_TOKEN["text"] / len(names)))
        return cls(engine, settings, [_input(name, size) for name in names], [], texts=texts)

    def sentences(self) -> Iterator[Sentences]:
        for text in self.texts:
            for piece in _pieces(text):
                yield from read(piece, self.settings, Counter())

    def dealt(self, parts: int) -> tuple[Parts[Piece], str]:
        groups = [self.texts[part::parts] for part in range(min(parts, len(self.texts)))]
        pieces = self.engine.run("read text", _send_pieces, self.engine.distribute(groups), len(groups))[0]
        return pieces, str(len(groups))


def differ_in_found_phrases(models: Sequence[Thesaurus]) -> bool:
    return len({model.settings.get("found_phrases") for model in models}) > 1


def check_recountable(models: Sequence[Thesaurus]) -> None:
    for model in models:
        settings = model.settings
        if not has_text(model):
            fault = "holds no text"
        elif any(input["kind"] != "text" or input["format"] in TOKENIZED_FORMATS for input in model.manifest["inputs"]):
            fault = "was not built from raw text"
        elif settings.get("phrases"):
            fault = "was built with a list of phrases"
        elif functions := [source for source in settings["features"] if source not in BUILT_IN]:
            fault = f"has the source {functions[0]}, a function that is not stored with it"
        elif set(settings["features"]) != set(models[0].settings["features"]):
            fault = f"has other sources than {models[0].folder}"
        else:
            continue
        raise DtError(
            f"The models have found different phrases, so their text must be counted anew, but {model.folder} {fault}. "
            "Give all the input to one `dt build`."
        )


def stored_tokens(models: Sequence[Thesaurus]) -> int:
    return sum(token_count(model.manifest) for model in models)


def _inputs(texts: list[TextPart]) -> set[str]:
    return set().union(*(text.inputs() for text in texts))


def _input(name: str, size: int) -> Input:
    return Input(name, "text", "text", "text", size, PLAIN)


def _pieces(text: TextPart) -> Iterator[Piece]:
    rows = text.rows()
    sentences, names = rows["text"].to_pylist(), rows["input"].to_pylist()
    lines = sorted((names[start], " ".join(sentences[start:end])) for start, end in pairwise(line_starts(rows)))
    pieces = []
    for name, own in groupby(lines, lambda line: line[0]):
        content = "".join(f"{line}\n" for _, line in own).encode()
        pieces.append(Piece(_input(name, len(content)), len(content), content=content, line=1))
    return bundled(pieces)


def _send_pieces(part: int, texts: Iterator[TextPart]) -> Sent[Piece, NoReturn]:
    return ((part, piece) for text in texts for piece in _pieces(text))
