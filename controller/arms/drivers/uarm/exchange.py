"""Tagged commands and their replies: `#7 P2203` is answered by `$7 ok V4.10.0`."""

import re

from controller.arms.link.base import Link
from controller.arms.protocols.lines import Lines, fixed
from controller.errors import DeviceRestartedError, LineError
from controller.motion.geometry import Xyz

ANSWER_S = 1.0
_NUMBER = r"(-?\d+(?:\.\d+)?)"
XYZ = rf"X{_NUMBER}\s*Y{_NUMBER}\s*Z{_NUMBER}"
_LAST_TAG = 999
# Firmware 4 prints the pump's current before a reply, on the same line.
_REPLY = re.compile(r"\$(\d+)(?: (.*))?$")
_ERROR = re.compile(r"\bE(\d\d)\b")
_ERRORS = {
    "20": "it does not know the command",
    "21": "a parameter is wrong",
    "22": "the line came damaged, or its target is out of reach",
    "23": "its queue is full",
    "26": "an encoder has failed",
    "27": "its motors are off",
}


def xyz_words(point: Xyz) -> str:
    return f"X{fixed(point[0], 2)} Y{fixed(point[1], 2)} Z{fixed(point[2], 2)}"


def _refusal(command: str, said: str) -> LineError:
    """Any refusal may be of a line that was damaged on the way, so it is worth another try."""
    error = _ERROR.search(said)
    reason = _ERRORS.get(error[1] if error else "", f"it says {said!a}")
    return LineError(f"the uArm refused {command}: {reason}")


class Exchange:
    def __init__(self, link: Link) -> None:
        self.link = link
        self.lines = Lines(link)
        self.may_greet = True
        self._tag = 0
        self._unanswered: dict[int, str] = {}

    def send(self, command: str, untagged: str = "") -> int:
        """Returns the tag. `untagged` is a further line, to go in the same write."""
        self._tag = self._tag % _LAST_TAG + 1
        self._unanswered[self._tag] = command
        self.lines.send(f"#{self._tag} {command}" + (untagged and f"\n{untagged}"))
        return self._tag

    def ask(self, command: str, pattern: str = "", seconds: float = ANSWER_S) -> tuple[str, ...]:
        """The groups of `pattern` in the words after the reply's `ok`. Other words are ignored."""
        said = self.reply(self.send(command), self.link.now() + seconds)
        if not (match := re.search(rf"(?<!\S){pattern}(?!\S)" if pattern else "", said)):
            raise LineError(f"the uArm answered {command} with {said!a}")
        return match.groups()

    def reply(self, tag: int, deadline_s: float) -> str:
        while tag in self._unanswered:
            if (line := self.hear(deadline_s)) is None:
                raise LineError(f"the uArm did not answer {self._unanswered[tag]}")
            if tag not in self._unanswered:
                return line.rpartition(f"${tag} ok")[2].strip()
        return ""

    def untagged_reply(self, command: str, deadline_s: float) -> None:
        """Waits for firmware 3's `ok` to a line with no tag. An `ok` also follows a refusal."""
        while (line := self.hear(deadline_s)) is not None:
            if "Error:" in line or _ERROR.search(line):
                raise _refusal(command, line)
            if "ok" in line and not _REPLY.search(line):
                return
        raise LineError(f"the uArm did not answer {command}")

    def expect(self, pattern: re.Pattern[str], deadline_s: float) -> re.Match[str] | None:
        while (line := self.hear(deadline_s)) is not None:
            if match := pattern.search(line):
                return match
        return None

    def abandon(self) -> None:
        """Whatever still comes for the commands sent so far is passed over."""
        self._unanswered.clear()

    def hear(self, deadline_s: float) -> str | None:
        line = self.lines.next(deadline_s)
        if line is None:
            return None
        if reply := _REPLY.search(line):
            command, said = self._unanswered.pop(int(reply[1]), None), reply[2] or ""
            # Firmware 3 may put `ok` before an error.
            if command and (_ERROR.search(said) or not said.startswith("ok")):
                raise _refusal(command, said)
        elif not self.may_greet:
            if line.endswith(("device name : SwiftPro", "start")):
                raise DeviceRestartedError(
                    "the uArm restarted, which switches the tool off: check the power supply and "
                    "the cable"
                )
            if line == "@5 V0":
                raise DeviceRestartedError("the uArm lost its motor power: check its 12 V supply")
        return line
