"""The JSON half of a saved result. docs/saved-results.md describes the format."""

import hashlib
import json
from dataclasses import asdict
from typing import Any

import pyarrow as pa

from reporter._core.context import Context, Source
from reporter._core.evaluation import Evaluation
from reporter._core.findings import Observation
from reporter._core.plain_values import plain_value
from reporter._messages import english
from reporter._tasks.registry import task_named

FORMAT = "eval-reporter-result"
VERSION = 1
MANIFEST = "manifest.json"


def checksum(manifest: dict[str, Any]) -> str:
    content = {key: value for key, value in manifest.items() if key != "sha256"}
    return hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def system_entry(evaluation: Evaluation[Any]) -> dict[str, Any]:
    context = evaluation.context
    return {
        "name": context.name,
        "preset": context.preset,
        "count": len(evaluation),
        "settings": plain_value(asdict(evaluation.settings)),
        "scores": plain_value(evaluation.scores),
        "sources": [asdict(source) for source in context.sources],
        "notes": [_note_entry(note) for note in context.notes],
    }


def _note_entry(note: Observation) -> Any:
    words = {"lead": english(note.lead), "detail": english(note.detail)}
    facts = {"evidence": note.evidence, "stake": note.stake, "items": ()}
    return plain_value({"code": note.code, "severity": note.severity} | words | facts)


def system_from(task: str, entry: dict[str, Any], items: pa.Table) -> Evaluation[Any]:
    kind = task_named(task).evaluation
    settings = kind.settings_type(**{name: _frozen(value) for name, value in entry["settings"].items()})
    sources = tuple(Source(**source) for source in entry["sources"])
    notes = tuple(Observation(**note | {"items": ()}) for note in entry["notes"])
    return kind(settings, items, Context(entry["name"], entry["preset"], sources, notes))


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
