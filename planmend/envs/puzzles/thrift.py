"""Reads the few types of Thrift's binary protocol that PHYRE's task files use."""

from struct import Struct
from typing import Any

_STOP, _DOUBLE, _INTEGER, _STRING, _STRUCT, _LIST = 0, 4, 8, 11, 12, 15
_double, _integer = Struct(">d").unpack_from, Struct(">i").unpack_from


def read_struct(data: bytes) -> dict[int, Any]:
    """Return the fields by id. The data must be well formed, so check its hash first."""
    fields: dict[int, Any] = _value(data, 0, _STRUCT)[0]
    return fields


def _value(data: bytes, at: int, kind: int) -> tuple[Any, int]:
    if kind == _DOUBLE:
        return _double(data, at)[0], at + 8
    if kind == _INTEGER:
        return _integer(data, at)[0], at + 4
    if kind == _STRUCT:
        fields = {}
        while (kind := data[at]) != _STOP:
            number = data[at + 1] << 8 | data[at + 2]
            fields[number], at = _value(data, at + 3, kind)
        return fields, at + 1
    if kind == _STRING:
        end = at + 4 + _integer(data, at)[0]
        return data[at + 4 : end].decode(), end
    if kind == _LIST:
        kind, count, at = data[at], _integer(data, at + 1)[0], at + 5
        items = []
        for _ in range(count):
            item, at = _value(data, at, kind)
            items.append(item)
        return items, at
    raise ValueError(f"byte {at}: Thrift type {kind} is not one that task files use")
