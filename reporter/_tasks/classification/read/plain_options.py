"""The options of classification as plain Python values."""

from collections.abc import Iterable, Mapping
from typing import Any

from reporter._core.errors import InputError
from reporter._messages import quoted
from reporter._readers.objects import plain
from reporter._tasks.classification.options import ClassificationOptions, Label


def classification_options(
    labels: Any, label_names: Any, pos_label: Any, threshold: Any, ignore: Any
) -> ClassificationOptions:
    """Plain Python values, whatever containers and scalars they came in."""
    if hasattr(label_names, "items"):
        names: Mapping[Label, str] | list[str] | None = {
            _label(key, "label_names"): str(name) for key, name in label_names.items()
        }
    else:
        names = None if label_names is None else [str(name) for name in _listed(label_names, "label_names")]
    ignored = () if ignore is None else [ignore] if isinstance(plain(ignore), str | int | float) else ignore
    return ClassificationOptions(
        labels=None if labels is None else _listed(labels, "labels"),
        label_names=names,
        pos_label=None if pos_label is None else _label(pos_label, "pos_label"),
        threshold=plain(threshold),
        ignore=_listed(ignored, "ignore"),
    )


def _listed(values: Any, name: str) -> list[Label]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InputError(f"{name} is {quoted(values)}. Pass a list, with one entry per class.")
    if name != "ignore" and isinstance(values, set | frozenset):
        raise InputError(f"{name} is a set, which has no order. Pass a list, such as sorted({name}).")
    return [_label(value, name) for value in values]


def _label(value: Any, name: str) -> Label:
    label = plain(value.as_py() if hasattr(value, "as_py") else value)
    if not isinstance(label, str | int | float):
        raise InputError(
            f"{name} holds {quoted(value)}, which is not a label. Use strings, numbers or booleans."
        )
    return label
