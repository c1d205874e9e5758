"""The base classes of what goes over HTTP. The page's types are generated from these models.

A route's reply is its function's return annotation, and so is a topic's value. Either is a `Reply`,
a `Record[...]`, or a list, dict or union of those and of plain values.
"""

import dataclasses
import operator
import types
import typing
from functools import cache, reduce
from typing import Annotated, Any, ClassVar, Literal, TypeVar, get_args, get_origin

from pydantic import (
    BaseModel,
    ConfigDict,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    PlainSerializer,
    TypeAdapter,
    create_model,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, core_schema

from controller.records import JsonRecord, plain

T = TypeVar("T")

_TAGS = ("type", "kind")


class Body(BaseModel):
    """A request's body. It refuses a key that it does not know, and a number given as text."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class Reply(BaseModel):
    """A route's reply, or a topic's value. Every field is always sent."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        defer_build=True,
        json_schema_serialization_defaults_required=True,
    )


class Done(Reply):
    """The reply of a route that has nothing to report."""


class _AsRecord:
    def __get_pydantic_core_schema__(self, of: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        sent: Any = Annotated[Any, PlainSerializer(plain), _DescribedAs(of)]
        return handler.generate_schema(sent)


class _DescribedAs:
    """Makes a record's model only once the description is asked for, so the panel starts sooner."""

    def __init__(self, hint: Any) -> None:
        self._hint = hint

    def __get_pydantic_json_schema__(
        self, sent: CoreSchema, describe: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        model = TypeAdapter(_model_of(self._hint)).core_schema
        # A model that is inside another schema keeps its name.
        return describe(core_schema.json_or_python_schema(model, sent))


Record = Annotated[T, _AsRecord()]
"""Sends a type of the core as it is, with no second model: `Record[Move]`, `Record[list[Step]]`.

It takes a `JsonRecord`, a dataclass, a NamedTuple or a TypedDict, and each becomes a JSON object.
"""


@cache
def _model_of(hint: Any) -> Any:
    """Returns the type that describes `plain(value)` for a value of the type `hint`."""
    origin, inner = get_origin(hint), get_args(hint)
    if origin in (typing.Union, types.UnionType):
        return reduce(operator.or_, map(_model_of, inner))
    if origin and origin is not Literal:
        return origin[tuple(map(_model_of, inner))]
    if not isinstance(hint, type) or not _has_fields(hint):
        return hint
    hints = typing.get_type_hints(hint)
    tags = [name for name in _TAGS if get_origin(hints.get(name)) is ClassVar]
    if not all(hasattr(hint, name) for name in tags):
        # A base class, such as Question, stands for any of its kinds.
        kinds = [one for one in _subclasses(hint) if one.__module__.startswith("controller.")]
        return reduce(operator.or_, map(_model_of, kinds))
    fields: dict[str, Any] = {name: Literal[getattr(hint, name)] for name in tags}
    for name, field in hints.items():
        if get_origin(field) is not ClassVar:
            fields[name] = _model_of(field)
    return create_model(hint.__name__, __base__=Reply, __module__=hint.__module__, **fields)


def _has_fields(kind: type) -> bool:
    if issubclass(kind, JsonRecord) or dataclasses.is_dataclass(kind):
        return True
    return hasattr(kind, "_asdict") or typing.is_typeddict(kind)


def _subclasses(base: type) -> list[type]:
    children: list[type] = base.__subclasses__()
    below = {one for child in children for one in (child, *_subclasses(child))}
    return sorted(below, key=lambda one: one.__name__)
