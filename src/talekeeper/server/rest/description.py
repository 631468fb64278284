"""The OpenAPI description: FastAPI's account of the parameters, and msgspec's of the bodies."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import msgspec
from fastapi import Response
from fastapi.openapi.utils import get_openapi
from fastapi.routing import APIRoute

from talekeeper.server.rest.operations import Operation

_JSON = "application/json"
_FILE = {"schema": {"type": "string", "format": "binary"}}
_DOWNLOADS = {_JSON: {}, "application/x-ndjson": {}, "application/zip": _FILE}
_FAILURES = {
    400: "The request cannot be used. Nothing was stored.",
    401: "The server needs a token, and this request has no valid one.",
    403: "This token, Host or Origin may not do this.",
    404: "Nothing by that name or id is known to the viewer.",
    409: "It clashes with what is recorded. Nothing was stored.",
    413: "It is past a limit. Nothing was stored.",
    422: "A field or parameter is missing, unknown, or of the wrong type.",
    503: "The store cannot be used, or a model is needed and there is none that answers.",
}


@dataclass(frozen=True)
class Problem:
    message: str
    type: str
    param: None
    code: str


@dataclass(frozen=True)
class Error:
    error: Problem


def describe(routes: Sequence[APIRoute], operations: Sequence[Operation]) -> bytes:
    document = get_openapi(
        title="Talekeeper",
        version=version("talekeeper"),
        description="An operation's `x-role` is the least token that may call it: "
        "player, gm or owner.",
        routes=routes,
    )
    used = (shape for each in operations for shape in (each.body, each.result))
    shapes = [Error, *(shape for shape in dict.fromkeys(used) if shape not in (None, Response))]
    listed, named = msgspec.json.schema_components(
        shapes, ref_template="#/components/schemas/{name}", schema_hook=lambda _: {"title": "Any"}
    )
    content = {
        shape: {_JSON: {"schema": schema}} for shape, schema in zip(shapes, listed, strict=True)
    }
    for operation in operations:
        _complete(document["paths"][operation.path][operation.method.lower()], operation, content)
    document["servers"] = [{"url": "/api"}]
    document["security"] = [{"token": []}, {}]
    document["components"] = {
        "schemas": named,
        "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        "responses": {
            str(status): {"description": meaning, "content": content[Error]}
            for status, meaning in _FAILURES.items()
        },
    }
    return _with_short_names(document)


def _complete(described: dict[str, Any], operation: Operation, content: dict[Any, Any]) -> None:
    success: dict[str, Any] = {"description": "Done."}
    if operation.result is not None:
        success["content"] = content.get(operation.result, _DOWNLOADS)
    failures = {str(each): {"$ref": f"#/components/responses/{each}"} for each in _FAILURES}
    described["responses"] = {str(operation.status): success, **failures}
    if (body := operation.body) is not None:
        is_struct = isinstance(body, type) and issubclass(body, msgspec.Struct)
        required = not is_struct or any(each.required for each in msgspec.structs.fields(body))
        described["requestBody"] = {"required": required, "content": content[body]}
    elif "file" in operation.function.__annotations__:
        upload = {"application/octet-stream": _FILE}
        described["requestBody"] = {"required": True, "content": upload}
    for parameter in described.get("parameters", ()):
        # A query has no way to write null: an optional parameter is simply left out.
        schema = parameter["schema"]
        if choices := [each for each in schema.pop("anyOf", ()) if each != {"type": "null"}]:
            schema |= choices[0]


def _with_short_names(document: dict[str, Any]) -> bytes:
    """Client generators name their classes after schemas, so these must not hold module paths."""
    text = msgspec.json.encode(document).decode()
    for name, schema in document["components"]["schemas"].items():
        is_page = schema.get("required") == ["items", "next"]
        item = schema["properties"]["items"]["items"]["$ref"] if is_page else name
        short = re.sub(
            r"talekeeper\.(\w+)[\w.]*\.", lambda m: m[1].title(), item.rpartition("/")[2]
        )
        if (short := short + "Page" * is_page) != name:
            text = text.replace(f'"{name}"', f'"{short}"').replace(f'/{name}"', f'/{short}"')
    return text.encode()
