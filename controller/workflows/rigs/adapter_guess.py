"""Guesses which adapter drives a rig's arm, for a command that is suggested. It imports none."""

import re
from contextlib import suppress
from pathlib import Path

from controller.arms.registry import lacks_adapter
from controller.rig.model import Rig

_UNKNOWN = "MODULE:CLASS"


def guess_adapter(rig: Rig, rig_file: Path) -> str | None:
    """Returns the adapter that must be named to move this rig's arm, or None if it needs none.

    It looks for the file that was written with the rig: beside that, and in the present folder.
    """
    if not lacks_adapter(rig):
        return None
    # Imported late, so that no other arm's commands wait for it.
    from controller.workflows.rigs.own_arms import TEMPLATES, template_rigs

    text = _text_of(rig_file)
    for preset, (module, class_name) in TEMPLATES.items():
        if _text_of(template_rigs()[preset]).splitlines()[1] not in text:
            continue
        for file in (rig_file.with_name(f"{module}.py"), Path(f"{module}.py")):
            classes = re.findall(r"(?m)^class (\w+)", _text_of(file))
            if class_name in classes or len(classes) == 1:
                where = module if file.parent == Path() else file
                return f"{where}:{class_name if class_name in classes else classes[0]}"
    return _UNKNOWN


def _text_of(file: Path) -> str:
    # A pipe has been read once already, and opening it again would wait for ever.
    with suppress(OSError):
        return file.read_text("utf-8", "replace") if file.is_file() else ""
    return ""
