"""Write page/replies.ts from the types of the page's Python, so that the script is checked against them.

python -m scripts.website.replies
"""

import inspect
from collections.abc import Iterator
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from loaders.host import write_bytes
from milenio.frontends.web import replies
from milenio.frontends.web.calls import Calls
from scripts.website.downloads import PAGE

PATH = PAGE / "replies.ts"
_HEAD = """// biome-ignore-all format: `python -m scripts.website.replies` writes this from replies.py and calls.py.

export type Bytes = Uint8Array<ArrayBuffer>;
"""
_PLAIN = {str: "string", int: "number", float: "number", bool: "boolean", bytes: "Bytes", object: "unknown"}
_ALIASES = "Use", "Stored"


def _spelled(kind: Any) -> str:
    """Return a type in TypeScript. Python's None arrives there as undefined, and JSON's null arrives here as None."""
    origin, parts = get_origin(kind), get_args(kind)
    if kind is NoneType:
        return "null | undefined"
    if origin is Annotated:
        return str(parts[1])
    if origin is Literal:
        return " | ".join(f'"{part}"' for part in parts)
    if origin in (Union, UnionType):
        return " | ".join(map(_named, parts))
    if origin is list:
        return f"Array<{_named(parts[0])}>"
    if origin is tuple:
        return f"[{', '.join(map(_named, parts))}]"
    if origin is dict:
        return f"Record<string, {_named(parts[1])}>"
    return str(kind.__name__) if is_typeddict(kind) else _PLAIN[kind]


def _named(kind: Any) -> str:
    return next((name for name in _ALIASES if getattr(replies, name) == kind), "") or _spelled(kind)


def _lines() -> Iterator[str]:
    yield _HEAD
    yield from (f"export type {name} = {_spelled(getattr(replies, name))};" for name in _ALIASES)
    for name, kind in vars(replies).items():
        if is_typeddict(kind):
            yield f"\nexport type {name} = {{"
            for field, hint in get_type_hints(kind).items():
                yield f"  {field}{'?' * (field in kind.__optional_keys__)}: {_named(hint)};"
            yield "};"
    yield "\n/** Each call, with what it takes and what it answers. */\nexport type Calls = {"
    for name, call in vars(Calls).items():
        if not name.startswith("_") and name != "answer":
            hints, (_, *parameters) = (
                get_type_hints(call, include_extras=True),
                inspect.signature(call).parameters.values(),
            )
            fields = (
                f"{each.name}{'?' * (each.default is not each.empty)}: {_named(hints[each.name])}"
                for each in parameters
            )
            takes = f"{{ {'; '.join(fields)} }}" if parameters else "object"
            yield f"  {name}: [{takes}, {_named(hints['return'])}];"
    yield "};"


def typescript() -> bytes:
    """Return what replies.ts must hold."""
    return "".join(f"{line}\n" for line in _lines()).encode()


if __name__ == "__main__":
    write_bytes(PATH, typescript(), overwrite=True)
