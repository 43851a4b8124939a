"""An output in the making.

Files get names that no earlier run used, and writing the manifest switches from an older model's to them. On a disk,
they are made in a hidden draft folder and move in just before that. In an object store, they are written in place.
"""

import json
import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from typing import TypeVar

from dt.store.manifest import OWN_FILE, Manifest, is_model, read_manifest, table_of, write_manifest
from dt.store.outputs import INNER_DRAFT, MODEL, OutputKind, Places, guard, naming_faults
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.marks import digest, once
from parsers_adapters.base.storage import Location, PathLike

T = TypeVar("T")

log = logging.getLogger("dt")

WORK_VERSION = 3  # of the files in a draft; a run does not resume from another
PLAN, WORK = "plan.json", "work"


class Hopeless(DtError):
    """A failure that the same input and settings would meet again, so there is nothing to resume."""


class Busy(DtError):
    """Another run has the output."""


@dataclass(frozen=True)
class Draft:
    """Tasks write a model's tables to `file(...)`, and keep what only the run needs under `work`."""

    output: Location
    folder: Location
    id: str
    tables: Location  # where `file` points
    work: Location
    seconds: dict[str, float] = field(default_factory=dict)

    def scratch(self) -> "Draft":
        """For tables that a job needs only for a while. They go with the draft's work."""
        return replace(self, tables=self.work / "tables")

    @property
    def marks(self) -> Location:
        """Where finished work is marked. A draft that has a mark outlives a failed run."""
        return self.work / "done"

    def file(self, table: str, part: int = 0, suffix: str = "parquet") -> Location:
        return self.tables / f"{table}/part-{part:05}-{self.id}.{suffix}"

    def check_shared(self, files: Iterable[Location]) -> None:
        """Tasks that were given a local path may have written to their own machines' disks."""
        if not all(file.is_file() for file in files):
            raise DtError(f"The executors do not share {self.output} with the driver. Write to a URI or a shared disk.")

    def fixed(self, name: str, value: T) -> T:
        """The value that the first run of this plan chose, whatever engine a resumed one has."""
        return once(self.work / f"fixed/{name}.json", lambda: value)

    def is_done(self, step: str) -> bool:
        return (self.marks / f"{step}.json").is_file()

    def once(self, step: str, run: Callable[[], T], started: float | None = None) -> T:
        """The JSON result of `run`, or the one saved by an interrupted run of the same plan.

        `started` is the `time.perf_counter` at which the step began, if that was before this call.
        """
        if self.is_done(step):
            log.info("Resuming: %s is already done.", step)
        start = started or time.perf_counter()
        result, self.seconds[step] = once(
            self.marks / f"{step}.json", lambda: (run(), round(time.perf_counter() - start, 2))
        )
        return result

    def as_model(self, manifest: Manifest) -> Location:
        """A folder that opens as the model so far, so that a step reads a draft as it would a stored model."""
        write_manifest(self.folder, manifest | {"files": self._files(), "in_parent": self.tables == self.output})
        return self.folder

    def publish(self, manifest: Manifest, keep: Iterable[str] = ()) -> None:
        """Switch the output to this draft. `keep` names files of the model there that belong to the new one too."""
        present, files = self.output.files(), self._files()
        if self.tables != self.output:
            for name in files:
                (self.tables / name).move(self.output / name)
        files |= {name: present[name].size for name in keep}
        manifest = manifest | {"seconds": manifest.get("seconds", {}) | self.seconds, "files": files}
        manifest.pop("in_parent", None)
        write_manifest(self.output, manifest)
        _remove_unlisted(self.output)

    def discard(self) -> None:
        """Remove all that an unpublished draft has written."""
        if self.tables == self.output:
            self.remove_tables()
        self.folder.remove()

    def remove_tables(self) -> None:
        for name in self._files():
            (self.tables / name).remove()

    def _files(self) -> dict[str, int]:
        return {name: info.size for name, info in self.tables.files().items() if _is_part(name, self.id)}


@contextmanager
def drafting(
    output: PathLike | Location, *, inputs: Places, overwrite: bool, kind: OutputKind = MODEL, plan: object = None
) -> Iterator[Draft]:
    """A draft of `output`, once that has passed the guard.

    It takes over the finished steps of a stopped run with the same `plan`: all that the result depends on, as JSON.
    """
    output = Location.of(output)
    folder = _draft_folder(output, kind)
    planned = None if plan is None else digest(WORK_VERSION, plan)
    with naming_faults(output), _locked(folder, output):
        draft = _stopped_run(output, folder)
        guard(output, kind, inputs=inputs, overwrite=overwrite)
        if draft and not (planned and json.loads((folder / PLAN).read())["plan"] == planned):
            draft.discard()
            draft = None
        if draft is None:
            draft = _draft(output, folder, os.urandom(4).hex())
            (folder / PLAN).write(json.dumps({"id": draft.id, "plan": planned}).encode())
        try:
            yield draft
        except BaseException as error:
            if _stopped_run(output, folder):
                if planned and draft.marks.files() and not isinstance(error, Hopeless):
                    log.info("Finished work is kept in %s. Run the same command to continue.", folder)
                else:
                    draft.discard()
            raise
        folder.remove()


def mend(output: Location) -> bool:
    """Put right what a run left in a model if it was killed while publishing. False if that cannot be done."""
    folder = _draft_folder(output, MODEL)
    if not (output.is_local and (folder / PLAN).is_file()):  # without a lock, the run may still be alive
        return False
    try:
        with _locked(folder, output):
            _stopped_run(output, folder)
    except Busy:
        return True  # it is publishing now
    except OSError:
        return False
    log.info("Mended %s, in which a killed run had left files.", output)
    return True


def _draft_folder(output: Location, kind: OutputKind) -> Location:
    """Beside the output, unless the user may have no rights there: in a store, or at a container's volume."""
    if kind.is_folder and (output.is_object_store or (output.is_local and os.path.ismount(output.path))):
        return output / INNER_DRAFT
    return output.real().sibling(f".{output.real().base}.draft")


def _draft(output: Location, folder: Location, id: str) -> Draft:
    return Draft(output, folder, id, output if output.is_object_store else folder, folder / WORK)


def _is_part(name: str, id: str) -> bool:
    """Whether the run with this id wrote the file."""
    return bool(OWN_FILE.fullmatch(name)) and id in name


def _stopped_run(output: Location, folder: Location) -> Draft | None:
    """The draft of a run that did not get to write its manifest. On a disk, the output is left with one model."""
    if not (folder / PLAN).is_file():
        folder.remove()
        return None
    draft = _draft(output, folder, json.loads((folder / PLAN).read())["id"])
    if is_model(output) and any(_is_part(name, draft.id) for name in read_manifest(output)["files"]):
        _remove_unlisted(output)
        folder.remove()
        return None
    if draft.tables != output and not output.is_file():
        for name in output.files():
            if _is_part(name, draft.id):
                (output / name).move(draft.tables / name)
    return draft


def _remove_unlisted(output: Location) -> None:
    """Remove an older model's files. A user's own stay."""
    listed = read_manifest(output)["files"]
    for name in output.files():
        if OWN_FILE.fullmatch(name) and name not in listed:
            (output / name).remove()
            if not (table := output / table_of(name)).files():
                table.remove()


@contextmanager
def _locked(folder: Location, output: Location) -> Iterator[None]:
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        if folder.is_local:  # object stores have no locks
            lock = folder.sibling(f"{folder.base}.lock")
            try:
                stack.enter_context(FileLock(lock.path, blocking=False))
            except Timeout:
                raise Busy(f"Another run is writing {output}. Wait for it, or choose another name.") from None
            stack.callback(lock.remove)
        yield
