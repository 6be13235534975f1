"""Hold stored JSON to its declared types, so that damage shows where the file is read."""

from typing import Any

import msgspec

DAMAGE = (ValueError, LookupError, TypeError, AttributeError, RecursionError, msgspec.DecodeError)
"""What parsing and restoring damaged JSON raises."""
LARGEST = 1e9
"""No time, frequency or weight comes near this, and arithmetic on it cannot overflow."""


def restore(kind: Any, value: object) -> Any:
    """`value`, from `json.loads`, as that dataclass, container or plain type."""
    restored = msgspec.convert(value, kind)
    _check_floats(msgspec.to_builtins(restored))
    return restored


def _check_floats(value: object) -> None:
    """To msgspec, NaN and infinity are floats like any other."""
    if isinstance(value, float):
        if not abs(value) < LARGEST:
            raise ValueError(f"{value} is out of range")
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            _check_floats(item)
