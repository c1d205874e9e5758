"""Save values into a rig file by changing them in the user's own text, and nothing else."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from controller.errors import RigError
from controller.files import replace_atomically, replace_keeping_copy
from controller.rig.fields import ArmModels, ValueType, axes_of, forms_of, keys_of
from controller.rig.model import ArmSettings, Peg, Point, Rig
from controller.rig.problems import Problems, either, escaped, quoted
from controller.rig.secrets import HIDDEN, looks_secret
from controller.rig.taught import NOTE, relied_on, untaught_pegs
from controller.rig.text import scalars
from controller.rig.text.edits import Edit, Edits, Route, applied, expand_aliases_of, flow_text
from controller.rig.text.loader import parse
from controller.rig.text.nodes import Entry, Items, Node, Pairs, Scalar, compose
from controller.rig.text.source import Source, decode, read_file, split_lines

Values = Mapping[tuple[str, ...], object]
"""Keys as in the file, such as `("arm", "speed")`, and their values in the model's units.

A list or a mapping stands for the whole value of its key. None removes a key.
"""

_MOST_EDITS = 500


def save_values(
    path: Path, values: Values, arm_models: ArmModels, note: str = "", keep_old: bool = False
) -> Path | None:
    """Sets `values`, with `note` above the first that changes. A `RigError` changes nothing.

    With `keep_old` it returns a copy of the file as it was.
    """
    data = read_file(path)
    edited = with_values(data, values, arm_models, note, str(path))
    try:
        if keep_old:
            return replace_keeping_copy(path, edited)
        if edited != data:
            replace_atomically(path, edited)
    except OSError as error:
        raise RigError([_not_saved(str(path), values, f" ({error.strerror})")]) from None
    return None


def with_values(
    data: bytes, values: Values, arm_models: ArmModels, note: str = "", name: str = "rig.yaml"
) -> bytes:
    """As `save_values`, for a file that is not written yet. Only the result must be sound."""
    source, root = _sections(data, name, arm_models)
    kind = _Kind([ValueType(Rig)], None, _arm_model(root, values, arm_models))
    wanted, first_changed = _as_typed(root, kind), None
    for keys, value in values.items():
        _put(wanted, keys, value, kind)
        if (
            first_changed is None
            and note.strip()
            and any(_Steps(source.text).towards([], root, wanted, kind))
        ):
            first_changed = keys
    try:
        text, new_root = _rewritten(source.text, root, wanted, kind, name)
        if note.strip() and first_changed:
            key = _nearest_key(new_root, first_changed, kind)
            text = applied(text, Edits(text).comment_above(key, note))
            new_root = _root(text, name)
        edited = Source(text, source.encoding).encode()
        parse(edited, name, arm_models)
    except RigError as error:
        raise RigError([_not_saved(name, values), *error.details]) from None
    if any(_Steps(text).towards([], new_root, wanted, kind)):
        raise RigError([_not_saved(name, values, ", as it would read back as something else")])
    return edited


def typed_values(data: bytes, arm_models: ArmModels, name: str) -> dict[str, Any]:
    """Dictionaries and lists of `Scalar`s, as typed: also those that the reader would refuse."""
    root = _sections(data, name, arm_models)[1]
    tree: dict[str, Any] = _as_typed(
        root, _Kind([ValueType(Rig)], None, _arm_model(root, {}, arm_models))
    )
    return tree


def _sections(data: bytes, name: str, arm_models: ArmModels) -> tuple[Source, Pairs]:
    source = decode(data, Problems(name))
    root = compose(source.text, Problems(name))
    if not isinstance(root, Pairs):
        parse(data, name, arm_models)
    assert isinstance(root, Pairs)
    return source, root


def save_peg(
    path: Path, name: str, peg: Peg, arm_models: ArmModels, taught_on: Rig | None = None
) -> None:
    """Writes `peg` as taught, rounded to 0.01 mm. On a `RigError` the file is as it was.

    `taught_on` is the rig that teaching used. The file may have been edited since that was read.
    """
    stored = parse(read_file(path), str(path), arm_models)
    pegs, taught_on = stored.pegs, taught_on or stored
    if name not in pegs:
        known = either([escaped(other) for other in pegs])
        raise RigError([f"{path}: pegs: there is no peg {quoted(name)}; choose {known}"])
    value = peg.model_dump(exclude_defaults=True, exclude={"taught"}) | _rounded(peg, pegs[name])
    if peg.top:
        value["top"] = _rounded(peg.top, pegs[name].top)
    values: dict[tuple[str, ...], object] = {("taught_with",): relied_on(taught_on)}
    # The new `taught_with` must not vouch for the other pegs.
    others = {*untaught_pegs(stored), *untaught_pegs(taught_on)} - {name}
    values |= {("pegs", other, "taught"): False for other in pegs if other in others}
    values["pegs", name] = value
    save_values(path, values, arm_models, "" if stored.taught_with else NOTE)


def _rounded(point: Point, old: Point | None) -> dict[str, float]:
    """A coordinate that rounds to the same as before keeps all its typed digits."""
    values = {}
    for axis in "xyz":
        value = round(getattr(point, axis), 2) + 0.0
        same = old is not None and round(getattr(old, axis), 2) == value
        values[axis] = getattr(old, axis) if same else value
    return values


def _not_saved(name: str, values: Values, why: str = "") -> str:
    def said(keys: tuple[str, ...], value: object) -> str:
        if value is None:
            return "removed"
        return HIDDEN if any(map(looks_secret, keys)) else flow_text(_plain(value, _ANY))

    listed = (f"{'.'.join(keys)}: {said(keys, value)}" for keys, value in values.items())
    shown = "".join(c if c.isprintable() else escaped(c) for c in "; ".join(listed))
    return f"{name}: not saved{why}; the file is unchanged, and was to get {shown}"


class _Kind(NamedTuple):
    """What the model expects at one place in the file."""

    forms: list[ValueType]
    unit: str | None
    arm_model: type[ArmSettings]

    @property
    def fold(self) -> Callable[[str], str]:
        """Names that the user chose, such as those of pegs, keep their case."""
        return str if any(form.is_table for form in self.forms) else scalars.fold

    def axes(self, count: int) -> list[str]:
        """The keys that a list of `count` numbers stands for, if this is a position."""
        positions = (axes_of(form.type) for form in self.forms if form.is_section)
        return next((axes for axes in positions if len(axes) == count), [])

    def inside(self, key: str) -> "_Kind":
        for form in self.forms:
            if form.type is Rig and key == "arm":
                return self._replace(forms=[ValueType(self.arm_model)])
            if form.is_section and (known := keys_of(form.type).get(key)):
                return self._replace(forms=known.forms, unit=known.unit)
            if form.is_table or form.is_list:
                return self._replace(forms=forms_of(form.arguments[form.is_table]))
        return _ANY


_ANY = _Kind([], None, ArmSettings)


def _arm_model(root: Pairs, values: Values, arm_models: ArmModels) -> type[ArmSettings]:
    arm = _as_typed(root, _ANY).get("arm")
    driver = values.get(("arm", "driver")) or (isinstance(arm, dict) and arm.get("driver"))
    name = scalars.fold(driver.text if isinstance(driver, Scalar) else str(driver))
    return arm_models[name] if name in [*arm_models] else ArmSettings


def _entries(node: Node, kind: _Kind) -> dict[str, Entry] | None:
    if isinstance(node, Items) and (axes := kind.axes(len(node.items))):
        node = node.named(axes)
    return node.merged(kind.fold) if isinstance(node, Pairs) else None


def _as_typed(node: Node, kind: _Kind) -> Any:
    """Dictionaries and lists of `Scalar`s, in which nothing is shared any more."""
    if (entries := _entries(node, kind)) is not None:
        return {key: _as_typed(entry.value, kind.inside(key)) for key, entry in entries.items()}
    if isinstance(node, Items):
        return [_as_typed(item, kind.inside("")) for item in node.items]
    return node


def _plain(value: object, kind: _Kind) -> object:
    if isinstance(value, BaseModel):
        value = value.model_dump(exclude_defaults=True)
    if isinstance(value, list | tuple):
        if not (axes := kind.axes(len(value))):
            return [_plain(item, kind.inside("")) for item in value]
        value = dict(zip(axes, value, strict=True))
    if isinstance(value, Mapping):
        parts = {kind.fold(str(key)): part for key, part in value.items() if part is not None}
        return {key: _plain(part, kind.inside(key)) for key, part in parts.items()}
    return value


def _put(tree: dict[str, Any], keys: tuple[str, ...], value: object, kind: _Kind) -> None:
    key = kind.fold(keys[0])
    if len(keys) == 1 and value is None:
        tree.pop(key, None)
    elif len(keys) == 1:
        tree[key] = _plain(value, kind.inside(key))
    elif isinstance(tree.get(key), dict):
        _put(tree[key], keys[1:], value, kind.inside(key))
    elif value is not None:
        tree[key] = {}
        _put(tree[key], keys[1:], value, kind.inside(key))


def _root(text: str, name: str) -> Node:
    root = compose(text, Problems(name))
    assert root is not None
    return root


def _rewritten(
    text: str, root: Node, wanted: dict[str, Any], kind: _Kind, name: str
) -> tuple[str, Node]:
    """Makes small edits until the text says what `wanted` says. Returns it, and its tree.

    Every value is compared. If peg C copies a value from peg B and B changes, C keeps the old one.
    """
    seen: set[str] = set()
    while text not in seen and len(seen) < _MOST_EDITS:
        seen.add(text)
        steps = _Steps(text).towards([], root, wanted, kind)
        edits = next(steps, [])
        # With nothing shared, the text need not be read again after each small step.
        if "&" not in text:
            edits = _independent(text, [edits, *steps]) or edits
        if edits:
            text = applied(text, edits)
            root = _root(text, name)
    return text, root


def _independent(text: str, steps: list[list[Edit]]) -> list[Edit]:
    """Returns the steps that write within one line, and touch no other of those."""
    taken: list[Edit] = []
    for start, end, new in (step[0] for step in steps if len(step) == 1):
        apart = all(end < other[0] or other[1] < start for other in taken)
        if apart and new and len(split_lines(text[start:end] + new)) == 1:
            taken.append((start, end, new))
    return taken


def _nearest_key(root: Node, keys: tuple[str, ...], kind: _Kind) -> Scalar:
    """The key itself or, if that is gone or comes by an alias, the last one on the way to it."""
    assert isinstance(root, Pairs)
    node: Node = root
    nearest = root.entries[0].key
    for key in keys:
        if not isinstance(node, Pairs) or node.is_alias:
            break
        entry = node.merged(kind.fold).get(kind.fold(key))
        if entry is None or entry not in node.entries:
            break
        nearest, node, kind = entry.key, entry.value, kind.inside(kind.fold(key))
    return nearest


class _Steps:
    def __init__(self, text: str) -> None:
        self._edits = Edits(text)

    def towards(self, route: Route, node: Node, wanted: Any, kind: _Kind) -> Iterator[list[Edit]]:
        """Edits that each bring `node`, which is at the end of `route`, nearer to `wanted`."""
        entries = _entries(node, kind)
        if isinstance(wanted, dict) and entries is not None:
            for key, part in wanted.items():
                if entry := entries.get(key):
                    inner = [*route, (node, entry)]
                    yield from self.towards(inner, entry.value, part, kind.inside(key))
                else:
                    yield self._edits.unshare(route) or self._add(route, node, key, part, kind)
            for key, entry in entries.items():
                if key not in wanted:
                    kept = [entries[name] for name in entries if name in wanted]
                    yield self._edits.unshare(route) or self._remove(route, node, entry, kept, kind)
        elif (
            isinstance(wanted, list) and isinstance(node, Items) and len(wanted) == len(node.items)
        ):
            for item, part in zip(node.named([""] * len(wanted)).entries, wanted, strict=True):
                yield from self.towards([*route, (node, item)], item.value, part, kind.inside(""))
        elif not _says(node, wanted, kind.unit):
            yield self._edits.unshare(route) or self._replace(route, wanted, kind)
        elif (
            node.anchor
            and not node.aliases
            and ValueType(str) in [ValueType(f.type) for f in kind.forms]
        ):
            # The reader refuses an unused anchor on text, as it may be the text's first word.
            yield self._edits.drop_anchor(node)

    def _replace(self, route: Route, wanted: object, kind: _Kind) -> list[Edit]:
        parent, entry = route[-1]
        return expand_aliases_of(entry.value) or self._edits.replace(
            parent, entry, wanted, kind.unit
        )

    def _add(self, route: Route, node: Node, key: str, value: object, kind: _Kind) -> list[Edit]:
        if isinstance(node, Pairs):
            return self._edits.append(node, key, value, as_section=not route)
        return self._edits.name_items(route[-1][1], list(_entries(node, kind) or ()))

    def _remove(
        self, route: Route, node: Node, entry: Entry, kept: list[Entry], kind: _Kind
    ) -> list[Edit]:
        if not isinstance(node, Pairs):
            return self._edits.name_items(route[-1][1], list(_entries(node, kind) or ()))
        if entry not in node.entries:
            return self._edits.unmerge(node, kept)
        if len(node.entries) == 1:
            return self._replace(route, {}, kind) if route else []
        return expand_aliases_of(entry.value) or self._edits.remove(node, entry)


def _says(node: Node, wanted: object, unit: str | None) -> bool:
    if not isinstance(node, Scalar) or isinstance(wanted, dict | list):
        return False
    if isinstance(wanted, Scalar):
        return (node.text.rstrip("\n"), node.is_null) == (wanted.text.rstrip("\n"), wanted.is_null)
    if node.is_null or wanted is None:
        return node.is_null and wanted is None
    try:
        if isinstance(wanted, bool):
            return scalars.boolean(node) is wanted
        if isinstance(wanted, int | float):
            return scalars.quantity(node, unit).value == wanted
    except scalars.UnreadableError:
        return False
    return node.text == str(wanted)
