"""The JSON half of a saved result. docs/saved-results.md describes the format."""

import hashlib
import json
from dataclasses import asdict
from typing import Any

import pyarrow as pa

from reporter._core.context import Context, Reading, Source
from reporter._core.evaluation import Evaluation
from reporter._core.findings import Observation
from reporter._core.plain_values import plain_value
from reporter._storage.phrases import text_entry, text_from
from reporter._tasks.registry import task_named

FORMAT = "eval-reporter-result"
VERSION = 2
MANIFEST = "manifest.json"


def checksum(manifest: dict[str, Any]) -> str:
    content = {key: value for key, value in manifest.items() if key != "sha256"}
    return hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def system_entry(evaluation: Evaluation[Any]) -> dict[str, Any]:
    context = evaluation.context
    return {
        "task": evaluation.task,
        "name": context.name,
        "info": dict(context.info),
        "preset": context.preset,
        "count": len(evaluation),
        "settings": plain_value(asdict(evaluation.settings)),
        "scores": plain_value(evaluation.scores),
        "sources": [asdict(source) for source in context.sources],
        "notes": [_note_entry(note) for note in context.notes],
    }


def _note_entry(note: Observation) -> Any:
    words = {"lead": text_entry(note.lead), "detail": text_entry(note.detail)}
    facts = {"evidence": note.evidence, "stake": note.stake, "items": ()}
    return plain_value({"code": note.code, "severity": note.severity} | words | facts)


def migrated(manifest: dict[str, Any]) -> dict[str, Any]:
    """A manifest of any earlier version, in the present one."""
    if manifest["version"] > 1:
        return manifest
    added = {"task": manifest["task"], "info": {}}
    return manifest | {"systems": [added | entry for entry in manifest["systems"]]}


def system_from(entry: dict[str, Any], items: pa.Table) -> Evaluation[Any]:
    kind = task_named(entry["task"]).evaluation
    settings = kind.settings_type(**{name: _frozen(value) for name, value in entry["settings"].items()})
    sources = tuple(map(_source_from, entry["sources"]))
    notes = tuple(map(_note_from, entry["notes"]))
    return kind(settings, items, Context(entry["name"], entry["preset"], sources, notes, entry["info"]))


def _source_from(entry: dict[str, Any]) -> Source:
    saved = entry.get("reading")
    reading = None if saved is None else Reading(**{name: _frozen(value) for name, value in saved.items()})
    return Source(entry["role"], entry["name"], entry["sha256"], reading)


def _note_from(entry: dict[str, Any]) -> Observation:
    lead, detail = text_from(entry["lead"]), text_from(entry["detail"])
    note = Observation(entry["code"], entry["severity"], lead, detail, entry["evidence"], entry["stake"])
    if not note.message:  # wording it now shows a message that lacks one of its values
        raise ValueError("a note is empty")
    return note


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
