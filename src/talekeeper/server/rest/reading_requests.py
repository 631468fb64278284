"""Reading a request's path, query and body. What is not understood is refused, never ignored.

A misspelt `viewer` would otherwise be answered as the GM, and a misspelt `to` would tell everyone.
"""

import codecs
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any, get_args, get_origin
from urllib.parse import quote, unquote

import msgspec
from fastapi import Depends, HTTPException, Path, Query, Request
from fastapi.dependencies.models import Dependant
from starlette.convertors import Convertor, register_url_convertor
from starlette.types import ASGIApp, Receive, Scope, Send

from talekeeper.errors import InvalidInputError, suggestion
from talekeeper.formats.json_text import Document
from talekeeper.formats.source import Source
from talekeeper.inputs import MAX_JSON_DEPTH, checked_name

LARGEST = 2**31 - 1
Id = Annotated[int, msgspec.Meta(ge=1, le=LARGEST)]
Count = Annotated[int, msgspec.Meta(ge=0, le=LARGEST)]
Name = Annotated[str, msgspec.Meta(min_length=1)]
Time = Annotated[
    str, msgspec.Meta(description="ISO 8601. With no zone, UTC.", examples=["2027-01-04T08:00:00Z"])
]
To = Annotated[
    list[Name] | None,
    msgspec.Meta(description="The characters or groups who alone learn it. [] is the GM alone."),
]
TurnId = Annotated[int, Path(ge=1, le=LARGEST)]
Number = Annotated[int | None, Query(ge=0, le=LARGEST)]


class Body(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Told(Body, frozen=True):
    """The characters or groups who learn it."""

    to: Annotated[list[Name], msgspec.Meta(min_length=1)]


class _Segment(Convertor[str]):
    regex = "[^/]+"

    def convert(self, value: str) -> str:
        return unquote(value)

    def to_string(self, value: str) -> str:
        return quote(value, safe="")


register_url_convertor("segment", _Segment())


def on_the_raw_path(app: ASGIApp) -> ASGIApp:
    """Servers decode `%2F` before routing, which would split a name that holds a slash."""

    async def routed(scope: Scope, receive: Receive, send: Send) -> None:
        if raw := scope.get("raw_path"):
            scope = {**scope, "path": raw.decode(errors="replace")}
        await app(scope, receive, send)

    return routed


async def refuse_unknown_parameters(request: Request) -> None:
    known = dict(_query_parameters(request.scope["route"].dependant))
    for name in request.query_params:
        if name not in known:
            raise HTTPException(422, f'There is no parameter "{name}".{suggestion(name, known)}')
        if len(request.query_params.getlist(name)) > 1 and not _is_list(known[name]):
            raise HTTPException(422, f'The parameter "{name}" is given more than once.')


def _query_parameters(dependant: Dependant) -> Iterator[tuple[str, Any]]:
    yield from ((each.alias, each.field_info.annotation) for each in dependant.query_params)
    for inner in dependant.dependencies:
        yield from _query_parameters(inner)


def _is_list(annotation: Any) -> bool:
    return any(get_origin(each) is list for each in (annotation, *get_args(annotation)))


async def _bytes(request: Request) -> bytes:
    return await request.body()


Bytes = Annotated[bytes, Depends(_bytes)]


def _number(text: str) -> float:
    """JSON has one kind of number, and some game engines write 3 as 3.0."""
    if not math.isfinite(number := float(text)):
        raise msgspec.ValidationError(f"The number {text:.20} is out of range")
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


_DECODER = msgspec.json.Decoder(float_hook=_number)


def json_body(shape: Any) -> Callable[[bytes], Any]:
    def read(raw: Bytes) -> Any:
        if raw.count(b"[") + raw.count(b"{") > MAX_JSON_DEPTH:
            Document(Source("body", raw))  # It measures the nesting, before a parser recurses.
        try:
            return msgspec.convert(
                _DECODER.decode(raw.removeprefix(codecs.BOM_UTF8) or b"{}"), shape
            )
        except msgspec.ValidationError as error:
            raise HTTPException(422, f"body: {error}") from None
        except (msgspec.DecodeError, UnicodeError) as error:
            raise InvalidInputError(f"The request's body is not JSON in UTF-8: {error}.") from None

    return read


def _upload(
    raw: Bytes,
    filename: Annotated[
        str, Query(description="What the body was called. It is a label, and is never opened.")
    ],
    encoding: Annotated[str | None, Query(description="Default: UTF-8.")] = None,
) -> Source:
    return Source(checked_name(filename, "A file's name"), raw, encoding=encoding)


Upload = Annotated[Source, Depends(_upload)]
"""The type of a parameter called `file`, which receives the body as it is."""


def choice_of(choices: Iterable[str]) -> Any:
    """A parameter whose choices are described here, and checked by the library."""
    return Query(json_schema_extra={"enum": [str(each) for each in choices]})
