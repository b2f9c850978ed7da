"""Notices whether an agent function looks at the prompt and the tools that it is given.

A function that wraps a finished agent often drops both, since that agent has its own. A replay
that changes them then changes nothing, which must not be read as "the change did not help".
"""

from collections.abc import Iterator
from typing import Any, SupportsIndex


class Watched(dict[str, Any]):
    """A dictionary that remembers whether the value under `key` was read, in any way."""

    def __init__(self, fields: dict[str, Any], key: str) -> None:
        super().__init__(fields)
        self._key, self.was_read = key, False

    def __getitem__(self, key: str) -> Any:
        self.was_read |= key == self._key
        return super().__getitem__(key)

    def __iter__(self) -> Iterator[str]:
        # Without this, `dict(...)`, `copy` and `**` would take the values and skip `__getitem__`.
        return super().__iter__()

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401 - this is `get`

    def pop(self, key: str, *default: Any) -> Any:
        self.was_read |= key == self._key
        return super().pop(key, *default)

    def items(self) -> Any:
        return dict(self).items()

    def values(self) -> Any:
        return dict(self).values()

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return dict, (dict(self),)
