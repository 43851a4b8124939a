"""Distributional thesauri: `build` or `merge` one, and look words up with `Thesaurus`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from parsers_adapters.errors import DtError

if TYPE_CHECKING:
    from dt.building import build
    from dt.merging import merge
    from dt.thesaurus import Thesaurus, UnknownTerm

__all__ = ["DtError", "Thesaurus", "UnknownTerm", "build", "merge"]

# Imported on first use, so that a look-up does not wait for the compiler.
_HOMES = {"build": "building", "merge": "merging", "Thesaurus": "thesaurus", "UnknownTerm": "thesaurus"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dt' has no attribute {name!r}")
    return getattr(import_module(f"dt.{_HOMES[name]}"), name)
