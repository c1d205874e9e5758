"""Rewrites the page's types from the server's models: python -m tests.page_types"""

import json
from pathlib import Path

from controller.panel import app
from controller.panel.http.address import Address
from controller.panel.http.auth import Access
from controller.panel.worker import RobotWorker

FILE = Path(app.__file__).parent / "static" / "shell" / "server.d.ts"

_HEAD = """\
// What the server sends and takes. Do not edit: `python -m tests.page_types` writes this file.

/** The value of each topic, by its name. */
export type Topics = { [M in Extract<StreamMessage, { type: "topic" }> as M["name"]]: M["value"] };
/** Each event, by its type. */
export type Events = { [M in Exclude<StreamMessage, { type: "topic" }> as M["type"]]: M };
"""
_PLAIN = {"integer": "number", "number": "number", "string": "string", "boolean": "boolean"}


def description():
    """Returns the panel's OpenAPI description, with no server running."""
    worker = RobotWorker(None, True, None, 1.0)
    return app.build(worker, Address("127.0.0.1", "127.0.0.1", 0), Access())[0].app.openapi()


def typescript(openapi):
    gets, posts = [], []
    for path, methods in sorted(openapi["paths"].items()):
        if path == "/api/openapi.json":
            continue
        if reply := _reply(methods.get("get")):
            gets.append(f'  "{path}": {reply};\n')
        if reply := _reply(post := methods.get("post")):
            body = _json(post.get("requestBody", {})) or "Record<string, never>"
            posts.append(f'  "{path}": {{ body: {body}; reply: {reply} }};\n')
    blocks = [
        _HEAD,
        f"export type Gets = {{\n{''.join(gets)}}};\n",
        f"export type Posts = {{\n{''.join(posts)}}};\n",
    ]
    for name, schema in sorted(openapi["components"]["schemas"].items()):
        # One alternative a line, so that two changes seldom meet in a merge.
        options = "".join(f"\n  | {_type(one)}" for one in schema.get("anyOf", ()))
        blocks.append(f"export type {_name(name)} ={options or ' ' + _type(schema)};\n")
    return "\n".join(blocks)


def _reply(operation):
    responses = operation["responses"] if operation else {}
    return next((_json(one) for status, one in responses.items() if status[0] == "2"), None)


def _json(message):
    content = message.get("content", {}).get("application/json")
    return content and _type(content["schema"])


def _name(reference):
    return reference.rpartition("/")[2].replace("-", "")


def _type(schema):
    kind = schema.get("type")
    if "$ref" in schema:
        return _name(schema["$ref"])
    if "const" in schema or "enum" in schema:
        return " | ".join(map(json.dumps, schema.get("enum") or [schema["const"]]))
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return " | ".join(dict.fromkeys(map(_type, options)))
    if "prefixItems" in schema:
        return f"[{', '.join(map(_type, schema['prefixItems']))}]"
    if kind == "array":
        item = _type(schema.get("items", {}))
        return f"({item})[]" if " | " in item else f"{item}[]"
    if kind == "object":
        return _object(schema)
    return "null" if kind == "null" else _PLAIN.get(kind, "any")


def _object(schema):
    if not schema.get("properties"):
        values = schema.get("additionalProperties", True)
        return (
            "any" if values is True else f"Record<string, {_type(values) if values else 'never'}>"
        )
    lines = (
        f"  {key if key.isidentifier() else json.dumps(key)}"
        f"{'' if key in schema.get('required', ()) else '?'}: {_type(value)};\n"
        for key, value in schema["properties"].items()
    )
    return f"{{\n{''.join(lines)}}}"


if __name__ == "__main__":
    FILE.write_bytes(typescript(description()).encode())
