"""`dt info`."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import click

from dt.construction.settings import BuildSettings
from dt.lexicon.text import has_text
from dt.models import KINDS, open_model
from dt.store.manifest import Manifest, read_manifest
from dt.store.opening import open_manifest
from jobs.common import json_option, print_json, print_rows
from parsers_adapters.base.storage import Location

MAX_INPUTS = 10
FACTS = ("sources", "space", "terms", "dimensions", "method", "patterns")
INPUT_FACTS = ("format", "files", "sentences", "tokens", "pairs", "entries")
TABLES = ("features", "neighbors", "senses", "sentences")
PRUNED = "pairs by "


@click.command()
@click.argument("model")
@json_option
def command(model: str, as_json: bool) -> None:
    """Check a model, and sum up its inputs, settings and size, and whether it holds text. --json has every detail."""
    location = Location.of(model)
    if location.is_file() or (manifest := read_manifest(location))["kind"] in KINDS:
        opened = open_model(location)  # refuses a damaged one
        opened.check()
        manifest, holds_text = opened.manifest, has_text(opened)
    else:  # an export or a parser
        manifest, holds_text = open_manifest(location, manifest["kind"], manifest["format_version"]), False
    if as_json:
        print_json({**manifest, "holds_text": holds_text})
        return
    rows = list(_rows(manifest))
    if holds_text:
        warning = "this model holds its corpus's text, which whoever has the model can read"
        rows.append(("text", f"{warning}; `dt drop-text {location}` removes it"))
    print_rows(rows)


def _rows(manifest: Manifest) -> Iterator[tuple[str, str]]:
    yield "kind", manifest["kind"]
    yield from ((name, _text(value)) for name, value in manifest.items() if name in FACTS)
    inputs = manifest.get("inputs", [])
    for record in inputs[:MAX_INPUTS]:
        details = _text({name: value for name, value in record.items() if name in INPUT_FACTS})
        yield "input", f"{record['name']} ({details})" if details else record["name"]
    if len(inputs) > MAX_INPUTS:
        yield "input", f"and {len(inputs) - MAX_INPUTS:,} more"
    if "settings" in manifest:
        yield "settings", _text(_chosen_settings(manifest)) or "the defaults"
    if rows := {table: count for table, count in manifest.get("rows", {}).items() if table in TABLES}:
        yield "rows", _text(rows)
    dropped = {what: count for what, count in manifest.get("dropped", {}).items() if count}
    yield from (("dropped", f"{count:,} {what}") for what, count in dropped.items() if not what.startswith(PRUNED))
    if pruned := sum(count for what, count in dropped.items() if what.startswith(PRUNED)):
        yield "pruned", f"{pruned:,} pairs of a term and a feature"
    if "files" in manifest:
        yield "size", f"{sum(manifest['files'].values()) / 1e6:,.1f} MB"


def _chosen_settings(manifest: Manifest) -> dict[str, Any]:
    """Those that are set. Of a thesaurus, those that differ from the defaults."""
    usual: dict[str, Any] = {}
    if manifest["kind"] == "thesaurus":
        usual = {setting.name: setting.default for setting in fields(BuildSettings)}
        usual["features"] = manifest.get("sources")  # they have a row of their own
    chosen = {}
    for name, value in manifest["settings"].items():
        if value not in (None, []) and value != usual.get(name, False):
            chosen[name] = value
    chosen.pop("found_phrases", None)  # a digest
    return chosen


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(name if item is True else f"{name} {_text(item)}" for name, item in value.items())
    if isinstance(value, list):
        return ",".join(map(_text, value))
    return f"{value:,}" if type(value) is int else str(value)
