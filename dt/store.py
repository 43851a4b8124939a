"""A model on disk: a folder of files, and a manifest that lists them.

Files are made in a hidden draft folder, under names that no earlier build used. They move in beside an older
model's, and writing the manifest switches from one to the other. No step needs a folder to be renamed, so the
same steps serve object stores.
"""

import json
import logging
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from parsers_adapters.errors import DtError
from parsers_adapters.storage import Location, PathLike

log = logging.getLogger("dt")

MANIFEST = "manifest.json"
WORK_VERSION = 1  # of the files in a draft; a run does not resume from another
OWN_FILE = re.compile(r"[\w-]+/part-\d{5}-[0-9a-f]{8}\.\w+")

Manifest = dict[str, Any]


class Hopeless(DtError):
    """A failure that the same input and settings would meet again, so there is nothing to resume."""


def read_manifest(folder: Location, kind: str | None = None, version: int | None = None) -> Manifest:
    """The manifest of a whole model, if given of that kind and no newer than that version."""
    if not (folder / MANIFEST).is_file():
        cause = f"it has no {MANIFEST}" if folder.exists() else "there is no such folder"
        raise DtError(f"{folder} is not a model: {cause}.")
    try:
        manifest: Manifest = json.loads((folder / MANIFEST).read())
        found, found_version = manifest["kind"], int(manifest["format_version"])
    except (ValueError, KeyError, TypeError):
        raise DtError(f"{folder} is not a model: its {MANIFEST} is damaged or another program's.") from None
    if kind is not None and found != kind:
        raise DtError(f"{folder} is a {found}, but this needs a {kind}.")
    if version is not None:
        if found_version > version:
            raise DtError(f"{folder} has the newer format version {found_version}. Upgrade spark-thesaurus to open it.")
        present = folder.files()
        for name, size in manifest["files"].items():
            if name not in present or present[name].size != size:
                fault = "is missing" if name not in present else f"has {present[name].size} bytes instead of {size}"
                raise DtError(f"{folder} is damaged: {name} {fault}.")
    return manifest


def table_files(folder: Location, manifest: Manifest, table: str) -> list[Location]:
    """A table's files, in order of their parts."""
    return [folder / name for name in sorted(manifest["files"]) if name.startswith(f"{table}/")]


@dataclass(frozen=True)
class Draft:
    """A model being made. Tasks write to `file(...)`, and keep what only the run needs under `work`."""

    output: Location
    folder: Location
    id: str
    seconds: dict[str, float] = field(default_factory=dict)

    @property
    def work(self) -> Location:
        return self.folder / "work"

    def file(self, table: str, part: int = 0, suffix: str = "parquet") -> Location:
        return self.folder / f"{table}/part-{part:05}-{self.id}.{suffix}"

    def check_shared(self, files: Iterable[Location]) -> None:
        """Tasks that were given a local path may have written to their own machines' disks."""
        if not all(file.is_file() for file in files):
            raise DtError(f"The executors do not share {self.output} with the driver. Write to a URI or a shared disk.")

    def is_done(self, stage: str) -> bool:
        return (self.work / f"done/{stage}.json").is_file()

    def has_progress(self) -> bool:
        """Whether a run has finished more than its planning."""
        return bool((self.work / "done").files().keys() - {"plan.json"})

    def once(self, stage: str, run: Callable[[], Any]) -> Any:
        """The JSON result of `run`, or the one saved by an interrupted run of the same plan."""
        mark = self.work / f"done/{stage}.json"
        if self.is_done(stage):
            log.info("Resuming: %s is already done.", stage)
        else:
            start = time.perf_counter()
            result = run()
            mark.write(json.dumps([result, round(time.perf_counter() - start, 2)]).encode())
        result, seconds = json.loads(mark.read())
        self.seconds.update({} if stage == "plan" else {stage: seconds})
        return result

    def publish(self, kind: str, version: int, keep: Iterable[str] = (), **details: Any) -> None:
        """Switch the output to this draft. `keep` names files of the model there that belong to the new one too."""
        present = self.output.files()
        files = {name: info.size for name, info in self.folder.files().items() if OWN_FILE.fullmatch(name)}
        for name in files:
            (self.folder / name).move(self.output / name)
        files |= {name: present[name].size for name in keep}
        manifest = {"kind": kind, "format_version": version, **details}
        manifest |= {"seconds": details.get("seconds", {}) | self.seconds, "files": files}
        (self.output / MANIFEST).write(json.dumps(manifest, indent=1, default=str).encode())
        for name in present.keys() - files.keys():
            if OWN_FILE.fullmatch(name):
                (self.output / name).remove()
                if not (table := self.output / name.partition("/")[0]).files():
                    table.remove()


def draft_beside(output: Location) -> Location:
    return output.sibling(f".{output.base}.draft")


@contextmanager
def drafting(output: PathLike | Location, overwrite: bool, plan: object = None) -> Iterator[Draft]:
    """A draft of `output`. It takes over the finished stages of a killed run with the same `plan`, if one is given."""
    output = Location.of(output)
    # A mount point, such as a container's volume, has nothing writable beside it.
    mounted = output.is_local and os.path.ismount(output.path)
    folder = output / ".draft" if mounted else draft_beside(output)
    with naming_faults(output), locked(folder, output):
        draft = _begin(
            output, folder, None if plan is None else json.dumps([WORK_VERSION, plan], default=str), overwrite
        )
        try:
            yield draft
        except BaseException as error:
            _take_back(draft)
            if isinstance(error, KeyboardInterrupt | Hopeless) or plan is None or not draft.has_progress():
                folder.remove()
            else:
                log.info("Finished stages are kept in %s. Run the same command to continue.", folder)
            raise
        folder.remove()


def _begin(output: Location, folder: Location, plan: str | None, overwrite: bool) -> Draft:
    saved = folder / "plan.json"
    earlier = json.loads(saved.read()) if saved.is_file() else None
    unfinished = earlier and _take_back(Draft(output, folder, earlier["id"]))
    _check_output(output, overwrite)
    if earlier and unfinished and plan is not None and earlier["plan"] == plan:
        return Draft(output, folder, earlier["id"])
    folder.remove()
    draft = Draft(output, folder, os.urandom(4).hex())
    saved.write(json.dumps({"id": draft.id, "plan": plan}).encode())
    return draft


def _take_back(draft: Draft) -> bool:
    """Undo a publication that stopped before the manifest. False if it got past that."""
    with suppress(DtError):
        if any(draft.id in name for name in read_manifest(draft.output).get("files", ())):
            return False
    if not draft.output.is_file():
        for name in draft.output.files():
            if OWN_FILE.fullmatch(name) and draft.id in name:
                (draft.output / name).move(draft.folder / name)
    return True


def _check_output(output: Location, overwrite: bool) -> None:
    if output.is_file() or any(not name.startswith(".") for name in output.files()):
        try:
            read_manifest(output)
        except DtError:
            raise DtError(
                f"{output} exists and is not a model, so it is never replaced. Choose another name."
            ) from None
        if not overwrite:
            raise DtError(f"{output} already holds a model. Pass --overwrite to replace it.")


@contextmanager
def locked(folder: Location, output: Location) -> Iterator[None]:
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        if folder.is_local:  # object stores have no locks
            path = f"{folder.path}.lock"
            try:
                stack.enter_context(FileLock(path, blocking=False))
            except Timeout:
                raise DtError(f"Another run is writing {output}. Wait for it, or choose another name.") from None
            stack.callback(folder.sibling(os.path.basename(path)).remove)
        yield


@contextmanager
def naming_faults(output: Location) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DtError(f"Cannot write {output}: {error}") from error
