"""Finds an adapter's class.

Only the person who starts the program can name a module. A rig file, which may come from anybody,
names no more than one of the arms that installed packages offer.
"""

import sys
from collections.abc import Callable
from importlib import import_module, metadata, util
from pathlib import Path
from types import ModuleType
from typing import Any

from controller.arms.adapters.blame import described
from controller.errors import InputError, shown

GROUP = "hanoi_arm.arms"

_METHODS = ("connect", "home", "move", "grip", "release", "halt", "status", "close")


def require_methods(arm: object, name: str = "arm") -> None:
    if missing := [method for method in _METHODS if not hasattr(arm, method)]:
        raise InputError(f"{name} lacks the methods {', '.join(missing)}: add them")


def installed_arms() -> dict[str, metadata.EntryPoint]:
    """Returns the arms that packages offer, by name. It imports none of them."""
    return {entry.name: entry for entry in metadata.entry_points(group=GROUP)}


def installed_adapter(name: str) -> type[Any]:
    if not (entry := (offered := installed_arms()).get(name)):
        raise InputError(
            f"no installed package offers an arm named {shown(name)}",
            remedy=f"choose from {', '.join(offered)}" if offered else "install its package",
        )
    return _loaded(name, entry.load, entry.module)


def named_adapter(spec: str) -> type[Any]:
    """`spec` is `MODULE:CLASS`, `FILE.py:CLASS`, or the name of an installed arm."""
    if spec in installed_arms():
        return installed_adapter(spec)
    where, _, name = spec.strip().rpartition(":")
    if not where or not name.isidentifier():
        raise InputError(
            f"{shown(spec)} names no adapter",
            remedy="write MODULE:CLASS, such as my_arm:MyArm for the class MyArm in my_arm.py",
        )
    file = _file_of(where)

    def load() -> object:
        module = _module_in(file.resolve()) if file.is_file() else _installed_module(where, file)
        if not hasattr(module, name):
            own = [key for key, value in vars(module).items() if hasattr(value, "halt")]
            remedy = f"did you mean {where}:{own[-1]}?" if own else "check its spelling"
            raise InputError(f"{where} has no class {name}", remedy=remedy)
        return getattr(module, name)

    return _loaded(spec, load, str(file.resolve()))


def adapter_file(spec: str) -> Path | None:
    """Returns the file that `named_adapter` would read, or None for what is installed."""
    file = _file_of(spec.strip().rpartition(":")[0])
    return file.resolve() if spec not in installed_arms() and file.is_file() else None


def _file_of(where: str) -> Path:
    return Path(where if where.endswith(".py") else f"{where.replace('.', '/')}.py")


def _loaded(name: str, load: Callable[[], object], file: str) -> type[Any]:
    try:
        found = load()
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        remedy = "install that package" if isinstance(error, ModuleNotFoundError) else "mend that"
        cause = f"the adapter {name} cannot be loaded. It raised {described(error, {file})}"
        raise InputError(f"{cause}\n{remedy.capitalize()}, and try again") from error
    if not isinstance(found, type):
        raise InputError(f"{name} is no class: name the adapter's class itself")
    require_methods(found, name)
    return found


def _installed_module(name: str, file: Path) -> ModuleType:
    parts = name.split(".")
    if (
        name.endswith(".py")
        or not all(map(str.isidentifier, parts))
        or not util.find_spec(parts[0])
    ):
        raise InputError(
            f"there is no {file} here, and no installed module {name.removesuffix('.py')}",
            remedy="go to the adapter's folder, or give its path, as in arms/my_arm.py:MyArm",
        )
    return import_module(name)


def _module_in(file: Path) -> ModuleType:
    # Last, so that it can import its neighbours, and none of them can stand in for a library.
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    # Under a name of our own, since an adapter is often named after the library that it uses.
    spec = util.spec_from_file_location(f"hanoi_adapter_{file.stem}", file)
    assert spec and spec.loader
    sys.modules[spec.name] = module = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
