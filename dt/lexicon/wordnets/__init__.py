"""Finding and opening wordnets. A new format takes a file in this folder and a branch in `_read`."""

import io
import os
import posixpath
import sys
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import ParseError

from dt.lexicon.wordnets import germanet, lmf, omw, princeton
from dt.lexicon.wordnets.base import Files, Wordnet
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import checked
from parsers_adapters.base.storage import Location, PathLike

__all__ = ["Wordnet", "find_wordnet", "open_wordnet"]

SYSTEM_FOLDERS = ("/usr/share/wordnet", "/usr/share/wordnet-3.0/dict", "/usr/local/WordNet-3.0/dict")
NLTK_FOLDERS = (
    "~/nltk_data",
    *(
        f"{prefix}/{folder}nltk_data"
        for prefix in (sys.prefix, "/usr", "/usr/local")
        for folder in ("", "share/", "lib/")
    ),
)


@checked
def open_wordnet(
    path: PathLike | None = None, *, hierarchy: PathLike | None = None, lang: str | None = None
) -> Wordnet:
    """A wordnet in any of the formats, from a file, folder or zip archive. Without a path, the installed WordNet.

    `hierarchy` is the WordNet 3.0 behind a tab file, if it is not installed. `lang` picks a lexicon of a WN-LMF file.
    """
    location = Location.of(path or find_wordnet())
    if not location.exists():
        raise DtError(f"{location}: no such file or folder.")
    try:
        wordnet = _read(location, hierarchy, lang)
    except KeyError as error:
        raise DtError(f"{location} is damaged: an element lacks the attribute {error}.") from None
    except (OSError, ParseError, UnicodeError, zipfile.BadZipFile) as error:
        raise DtError(f"{location} is damaged or unreadable: {error}") from None
    if not wordnet.senses:
        raise DtError(f"{location} holds no nouns.")
    own = [location] if location.is_file() else [location / name for name in location.files()]
    return replace(wordnet, files=[*own, *wordnet.files])


def find_wordnet() -> Path:
    """Where Princeton's WordNet is installed."""
    for place in _places():
        if (place / "data.noun").is_file() or (place.suffix == ".zip" and place.is_file()):
            return place
    raise DtError(
        "No WordNet is installed. Run `sudo apt install wordnet-base`, or `pip install nltk` and "
        "`python -m nltk.downloader wordnet`, or name a copy with --wordnet (for a tab file, with --hierarchy)."
    )


def _places() -> Iterator[Path]:
    if "WNSEARCHDIR" in os.environ:
        yield Path(os.environ["WNSEARCHDIR"])
    if "WNHOME" in os.environ:
        yield Path(os.environ["WNHOME"], "dict")
    yield from map(Path, SYSTEM_FOLDERS)
    folders = [*filter(None, os.environ.get("NLTK_DATA", "").split(os.pathsep)), *NLTK_FOLDERS]
    for name in ("wordnet", "wordnet.zip", "wordnet31", "wordnet31.zip"):
        yield from (Path(folder, "corpora", name).expanduser() for folder in folders)


def _read(location: Location, hierarchy: PathLike | None, lang: str | None) -> Wordnet:
    files = files_of(location)
    for marker, read in (("data.noun", princeton.read), (germanet.RELATIONS, germanet.read)):
        if found := _only([name for name in files if posixpath.basename(name) == marker], location):
            folder = found.removesuffix(marker)
            return read(
                {name.removeprefix(folder): files[name] for name in files if name.startswith(folder)}, location.name
            )
    single = [name for name in files if len(files) == 1 or name.removesuffix(".gz").endswith((".xml", ".tab"))]
    if found := _only(single, location):
        content, name = files[found](), posixpath.basename(found)
        if content[:100].lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<"):
            return lmf.read(content, name, lang)
        if b"lemma\t" in content:
            return omw.read(content, name, open_wordnet(hierarchy))
    raise DtError(
        f"{location} is not a wordnet. Name Princeton's folder (with data.noun), GermaNet's (with gn_relations.xml), "
        "a WN-LMF file or an Open Multilingual Wordnet tab file. Unpack archives other than .zip first."
    )


def files_of(location: Location) -> Files:
    if not location.is_file():
        return {name: (location / name).read for name in location.files()}
    if location.base.lower().endswith(".zip"):
        archive = zipfile.ZipFile(io.BytesIO(location.read()))
        names = (name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX"))
        return {name: partial(archive.read, name) for name in names}
    return {location.base: location.read}


def _only(names: list[str], location: Location) -> str | None:
    if len(names) > 1:
        raise DtError(f"{location} holds several wordnets, such as {names[0]} and {names[1]}. Name one of them.")
    return names[0] if names else None
