"""A mapping that users may read, print, pickle and give to `json`, which takes no other than a dict."""

from typing import Any, NoReturn, TypeVar

Value = TypeVar("Value")


class ReadOnlyDict(dict[str, Value]):
    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("This mapping is read-only. Copy it with dict() first.")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)
