"""Hold stored JSON to its declared types, so that damage shows where the file is read."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any, Literal, get_args, get_origin

DAMAGE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
"""What parsing and restoring damaged JSON raises."""
_LARGEST = 1e9


def restore(kind: Any, value: object) -> Any:
    """`value`, from `json.loads`, as that dataclass, container or plain type."""
    return _reader(kind)(value)


def _sure(holds: bool, value: Any) -> Any:
    if not holds:
        raise ValueError(f"{value!r:.40} is out of place")
    return value


@functools.cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    origin, args = get_origin(kind), get_args(kind)
    if kind is Any:
        return lambda value: value
    if kind is float:
        return lambda value: _sure(type(value) in (int, float) and abs(value) < _LARGEST, value)
    if origin is Literal:
        return lambda value: _sure(value in args, value)
    if origin is dict:
        item = _reader(args[1])
        return lambda value: {key: item(its) for key, its in value.items()}
    if origin in (list, tuple):
        item = _reader(args[0])
        return lambda value: origin(map(item, _sure(type(value) is list, value)))
    if type(None) in args:
        item = _reader(args[0])
        return lambda value: None if value is None else item(value)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        types: dict[str, Any] = {field.name: field.type for field in dataclasses.fields(kind)}
        fields = {name: _reader(its) for name, its in types.items()}
        return lambda value: kind(**{name: fields[name](its) for name, its in value.items()})
    return lambda value: _sure(type(value) is kind, value)
