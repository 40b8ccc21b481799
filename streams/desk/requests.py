"""Reading a request's parameters or body, and saying in plain words what is wrong with them."""

from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar, cast

import msgspec
from aiohttp import web
from msgspec import inspect

from claimstream.streams.desk.queries import Refused

Q = TypeVar("Q", bound=msgspec.Struct)


def parameters(request: web.Request, kind: type[Q]) -> Q:
    lists = {field.name for field in _fields(kind) if isinstance(field.type, inspect.VarTupleType)}
    given = {name: request.query.getall(name) if name in lists else value for name, value in request.query.items()}
    return _converted(given, kind, "parameter")


async def body(request: web.Request, kind: type[Q]) -> Q:
    try:
        given = msgspec.json.decode(await request.read())
    except (msgspec.DecodeError, UnicodeError, RecursionError, web.RequestPayloadError):
        raise Refused(400, "The body is not whole JSON in UTF-8.") from None
    if not isinstance(given, dict):
        raise Refused(400, "The body must be a JSON object.")
    return _converted(given, kind, "field")


@cache
def _fields(kind: type) -> tuple[inspect.Field, ...]:
    return cast(inspect.StructType, inspect.type_info(kind)).fields


def _converted(given: Mapping[str, Any], kind: type[Q], noun: str) -> Q:
    fields = {field.name: field for field in _fields(kind)}
    types = {field.name: field.type for field in msgspec.structs.fields(kind)}
    for name in given.keys() - fields.keys():
        raise Refused(400, f"There is no {noun} `{name[:40]}` here. It takes {', '.join(fields)}.")
    values = {}
    for name, field in fields.items():
        if name in given:
            try:
                values[name] = msgspec.convert(given[name], types[name], strict=noun == "field")
            except msgspec.ValidationError:
                raise Refused(400, f"`{name}` must be {_described(field.type)}.") from None
            if _has_nul(given[name]):
                raise Refused(400, f"`{name}` may not hold a NUL character.")
        elif field.required:
            raise Refused(400, f"The {noun} `{name}` is missing.")
    return kind(**values)


def _has_nul(value: object) -> bool:
    return any(map(_has_nul, value)) if isinstance(value, list) else isinstance(value, str) and "\0" in value


def _described(kind: inspect.Type) -> str:
    match kind:
        case inspect.UnionType():
            return _described(kind.types[0])
        case inspect.LiteralType():
            return "one of " + ", ".join(f'"{value}"' for value in kind.values)
        case inspect.IntType():
            return "a whole number" + (f" from {kind.ge} to {kind.le:,}" if kind.le else "")
        case inspect.BoolType():
            return "true or false"
        case inspect.VarTupleType():
            return f"a list of at most {kind.max_length:,} ids" if kind.max_length else _described(kind.item_type)
        case inspect.StructType():
            return "an object with " + "; ".join(f"`{field.name}`, {_described(field.type)}" for field in kind.fields)
    most = getattr(kind, "max_length", None)
    return f"text of at most {most:,} characters" if most else "text"
