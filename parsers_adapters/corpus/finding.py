"""From the paths that a user names to the files of a corpus, each once."""

import glob
import logging
import os
import re
import stat
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from parsers_adapters.base.errors import DtError
from parsers_adapters.base.storage import URI, Location, PathLike

log = logging.getLogger("dt")

HIDDEN = re.compile(r"(?:^|/)[._]|~$")
SIDE_FILE = re.compile(
    r"(?:readme(?:[-_]\w+)?|licen[cs]e|copying)(?:\.\w+){0,2}|thumbs\.db|desktop\.ini|stop_?words(?:\.txt)?"
    r"|(?-i:CONTENTS|CHANGELOG|MANIFEST|NOTICE|CITATION|LICENSE-\w+)(?:\.\w+)?"
    r"|(?:dataset_infos?|dataset_dict|state)\.json"
    r"|.*\.(?:css|js|png|jpe?g|gif|svg|ico|webp|woff2?|ttf|dtd|xsd|xslt?|rng|bib|md5|sha\d+|pickle)",
    re.IGNORECASE,
)
LEIPZIG_TABLE = re.compile(
    r"(.*)[-_](?:words|co_[ns]|inv_(?:w|so)|sources|meta|import|sim_w_co|\w+_pos\w*|sentences_\w+)\.(?:txt|sql)(?:\.\w+)?"
)
LEIPZIG_TEXT = re.compile(r"(.*)[-_]sentences\.txt(?:\.\w+)?")
NAMED_IN_LOG = 6

# Given a folder that a search has come upon and the names of its files, it says whether to leave the folder out.
Skip = Callable[[Location, Collection[str]], bool]


class File(NamedTuple):
    location: Location
    size: int
    modified: int
    identity: object  # the same for all links to it


class NoSuchFile(DtError):
    pass


def find_files(paths: Iterable[PathLike | Location], skip: Skip, skip_dead_links: bool) -> list[File]:
    """A path may be a file, a folder or a glob."""
    found: dict[object, File] = {}
    for path in paths:
        for file in _expand(path, skip, skip_dead_links):
            first = found.setdefault(file.identity, file)
            if first.location != file.location:
                log.info("Leaving out %s, which is the same file as %s.", file.location, first.location)
    return list(found.values())


def corpus_files(names: Iterable[str], where: str) -> list[str]:
    """Which of the files in a folder or archive are read: not hidden ones, nor those that only come with a corpus."""
    visible = [name for name in names if not HIDDEN.search(name)]
    leipzig = {found[1] for name in visible if "sentences" in name and (found := LEIPZIG_TEXT.fullmatch(name))}
    kept: list[str] = []
    left: list[str] = []
    for name in visible:
        table = LEIPZIG_TABLE.fullmatch(name) if leipzig else None
        beside = SIDE_FILE.fullmatch(name.rpartition("/")[2]) or (table and table[1] in leipzig)
        (left if beside else kept).append(name)
    if left:
        more = f" and {len(left) - NAMED_IN_LOG:,} more" if len(left) > NAMED_IN_LOG else ""
        log.info("Leaving out %s%s in %s; name a file to have it read.", ", ".join(left[:NAMED_IN_LOG]), more, where)
    return kept


def _expand(given: PathLike | Location, skip: Skip, skip_dead_links: bool) -> list[File]:
    path = str(given)
    try:
        location = Location.of(given)
        places = _matches(location, path)
    except (RuntimeError, ValueError):  # a loop of links, or a sentence that can be no name
        places = []
    if not places:
        raise NoSuchFile(f"{path[:300]}: no such file or folder.")
    found: list[Location] = []
    for place in places:
        is_folder = os.path.isdir(place.path) if place.is_local else not place.is_file()
        if not is_folder:
            found.append(place)
        else:
            names = sorted(_walk(place.path, "", set())) if place.is_local else place.files()
            found += [place / name for name in corpus_files(names, place.name)]
    described = (_describe(file, skip_dead_links) for file in _not_skipped(found, {location, location.parent}, skip))
    return [file for file in described if file is not None]


def _not_skipped(found: list[Location], named: Collection[Location], skip: Skip) -> list[Location]:
    """Without the files below a folder that `skip` leaves out. It is not asked about those that the user has named."""
    folders = defaultdict(list)
    for file in found:
        folders[file.path.rpartition("/")[0]].append(file)
    skipped = []
    for files in folders.values():
        if (folder := files[0].parent) not in named and skip(folder, [file.base for file in files]):
            skipped.append(f"{folder.path}/")
    return [file for file in found if not file.path.startswith(tuple(skipped))]


def _matches(location: Location, path: str) -> list[Location]:
    if not location.is_local:
        return [location] if location.exists() else _remote_glob(location)
    if os.path.exists(location.path) or os.path.islink(path):
        return [location]
    pattern = location.path if URI.match(path) or path.startswith("~") else path
    hits = defaultdict(list)
    for hit in sorted(glob.glob(pattern, recursive=True)):
        folder, slash, base = hit.rpartition("/")
        hits[folder + slash].append(base)
    kept = (folder + base for folder, bases in hits.items() for base in corpus_files(bases, folder or path))
    return [Location.of(hit) for hit in sorted(kept)]


def _walk(folder: str, prefix: str, above: set[str]) -> Iterator[str]:
    """The relative names of all that is no folder, dead links too. A link back to a folder above is not followed."""
    real = os.path.realpath(folder)
    if real in above:
        return
    try:
        entries = list(os.scandir(folder))
    except OSError as error:
        raise DtError(f"Cannot read the folder {folder}: {error.strerror}.") from None
    for entry in entries:
        is_folder = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()  # `is_dir` fails on a loop of links
        if not is_folder:
            yield prefix + entry.name
        elif not HIDDEN.search(entry.name):
            yield from _walk(entry.path, f"{prefix}{entry.name}/", above | {real})


def _describe(location: Location, skip_dead_links: bool) -> File | None:
    if not location.is_local:
        info = location.info()
        return File(location, info.size, info.mtime_ns, location.path)
    try:
        status = os.stat(location.path)
    except OSError as error:
        if not (os.path.islink(location.path) or os.path.islink(location.name)):
            raise DtError(f"Cannot read {location}: {error.strerror}.") from None
        if not skip_dead_links:
            raise DtError(f"{location} is a dead link. Mend or remove it, or pass --skip-bad.") from None
        log.warning("Leaving out %s, which is a dead link.", location)
        return None
    if re.search("[\udc80-\udcff]", location.path):
        raise DtError(f"The name of {location.name!a} is not valid UTF-8. Rename the file.")
    if not stat.S_ISREG(status.st_mode):
        raise DtError(f"{location} is not a regular file. Save piped text to a file first.")
    identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(location.path)
    return File(location, status.st_size, status.st_mtime_ns, identity)


def _remote_glob(pattern: Location) -> list[Location]:
    parts = pattern.path.split("/")
    depth = sum(1 for i in range(len(parts)) if glob.has_magic("/".join(parts[: i + 1])))
    if not depth:
        return []
    root = Location(pattern.name.rsplit("/", depth)[0], "/".join(parts[:-depth]), pattern.system)
    names = [
        name
        for name in root.files()
        if name.count("/") + 1 >= depth and all(map(fnmatchcase, name.split("/"), parts[-depth:]))
    ]
    return [root / name for name in corpus_files(names, root.name)]
