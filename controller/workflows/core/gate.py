"""Every command that moves a real arm passes this gate, whichever front end gave it.

The gate alone decides whether the pegs are trusted, where the disks are, whether the tool is free,
and whether a person must be asked. A front end only shows the question and sends back the answer.
The command holds the robot and the journal while its question is open, so an answer is always about
the table that the question showed.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from typing import Any, Protocol

from controller.errors import InputError
from controller.events import UncertaintyKind
from controller.puzzle.position import Position
from controller.puzzle.solution import Solution
from controller.questions import (
    PUT_BACK,
    Ask,
    ConfirmStart,
    DiscardGame,
    DiskTakenOff,
    FreeTheTool,
    MindTheDisk,
    Question,
    ReleaseTool,
    StepAside,
    WhereAreTheDisks,
)
from controller.rig.model import Rig
from controller.rig.taught import require_taught
from controller.runner.mover import Mover
from controller.runner.player import PositionSensor
from controller.runner.recovery import OrphanGame, Recovery, adopt_first_sight
from controller.runner.state import GameState
from controller.workflows.core.connection import Connection
from controller.workflows.core.journals import doubt_after, find_later_game, find_orphan

_TAKEN_OFF = "the disk was taken off the tool by hand"
_ELSEWHERE = "somebody has said that the disks are elsewhere"


class Basis(Enum):
    """A basis says why a game would start where it does."""

    TOLD = auto()
    """The caller has stated it, which is their word that the disks stand so."""
    RECKONED = auto()
    """The journal has it, and is certain."""
    SEEN = auto()
    """The camera is to say. Until it has looked, the usual start stands in."""
    DEALT = auto()
    """The program has chosen it: a new scramble, or the lower tower of somebody's list."""
    DEFAULT = auto()
    """Nobody has said, so it must not overrule anything that is known."""


@dataclass(frozen=True)
class ProposedGame:
    """This game has been checked, and has yet to pass the gate."""

    game: GameState
    basis: Basis
    from_found: Callable[[Position], GameState]
    """Chooses the game again, from where a camera or a person has found the disks."""


@dataclass(frozen=True)
class Consent:
    """This is what the caller has said in advance."""

    confirm: bool = False
    """The call alone is no consent to move: a person is to be shown the start, and asked."""
    discard: bool = False
    freed: bool = False


class Eyes(PositionSensor, Protocol):
    """The gate needs this much of the camera that watches a game."""

    def before_moving(self, expected: Position | None) -> Position | None:
        """Returns where the disks are, or None if the arm may be what hides them."""


class RigRules(Protocol):
    """These rules stand above the gate, because they rehearse games on a `Connection`."""

    def check_rig(self, rig: Rig, warn: Callable[[str], None]) -> None: ...
    def forecast(self, rig: Rig, solution: Solution, speed_share: float = ...) -> float: ...


class Gate:
    def __init__(self, connection: Connection, ask: Ask, rules: RigRules) -> None:
        self.ask = ask
        self.table_agreed = False
        """A command of this robot has settled where the disks are, so single moves may follow."""
        self.taught_with: Mover | None = None
        """Teaching has just ended with this mover, so verifying need not home again."""
        self._connection = connection
        self._journal = connection.journal
        self._rules = rules
        self._checked: Rig | None = None
        self._tool_declared_free = False

    # These refuse at once, and ask nothing.

    def plan_for(self, disks: int, speed_share: float, rig: Rig | None = None) -> None:
        """Refuses a rig on which this many disks cannot play safely."""
        connection = self._connection
        if (rig := (rig or connection.rig).with_smallest(disks)) != self._checked:
            self._rules.check_rig(rig, connection.warn)
            self._checked = rig
        connection.plan_with(rig, speed_share)

    def require_taught(self) -> None:
        if not self._connection.dry_run:
            require_taught(self._connection.rig)

    def catch_up(self) -> None:
        """Makes the journal uncertain if another rig file has played on this table since."""
        last = self._journal.last
        if last and not last.uncertain and (later := self._later_game()):
            adopted = last.done and self.fits(later.position)
            if adopted:
                # So that the question suggests the later position.
                self._journal.note_position(self._connection.rig, later.position, last.parked)
            doubt = doubt_after(None if adopted else later)
            self._journal.note_uncertain(doubt.kind, doubt.text)

    def doubt_position(self, why: str | None) -> None:
        """Makes the journal uncertain. With no reason, that is on a person's word."""
        doubt = self._journal.last and self._journal.last.uncertain
        # A camera settles its own doubt with no question, but the person may be reaching in.
        if why is None and (not doubt or doubt.kind is UncertaintyKind.DISKS_AMISS):
            self._journal.note_uncertain(UncertaintyKind.REPORTED, _ELSEWHERE)
        elif why is not None and not doubt:
            self._journal.note_uncertain(UncertaintyKind.UNATTENDED, why)

    def require_spare_port(self, to_open: bool) -> None:
        """Refuses to close the port, or to open it for other work, in the middle of a game.

        Either restarts many boards, which then drop the disk and lose their zero.
        """
        connection, game = self._connection, self._journal.last
        if to_open and (orphan := self._orphan_with_disk()):
            game = orphan.state
        if connection.dry_run or not (game and (game.holds_disk or game.under_way)):
            return
        if to_open or connection.holds_port():
            raise InputError(
                f"that may restart the arm, but a game is unfinished: {game.describe()}",
                remedy="finish that game first, or give it up",
                code="port-in-use",
            )

    # These may ask.

    def admit(self, proposal: ProposedGame, consent: Consent, eyes: Eyes | None) -> GameState:
        """Returns the game once it is clear that it may start, and from where."""
        connection, last, game = self._connection, self._journal.last, proposal.game
        begun = last and (last.left_unparked or last.step or last.position != game.start)
        if last and begun and not last.done:
            text = f"the last game is unfinished: {last.describe()}"
            self._asker(consent)(DiscardGame(text, last.holds_disk))
            if last.holds_disk:
                # They were asked to take it, whatever becomes of the new game.
                self._journal.note_uncertain(UncertaintyKind.BY_HAND, _TAKEN_OFF)
        if not self.mind_orphan() and last is None and (orphan := self._orphan()):
            connection.warn(
                f"The journal {orphan.journal} has an unfinished game for the same arm and pegs, "
                f"in which {orphan.state.describe()}. Resume that, if the rig file was renamed."
            )
        tidy = last is None or last.done or not last.left_unparked
        if eyes:
            return self._admit_by_sight(proposal, consent, eyes, tidy)
        if (found := self.find_disks(game.start, proposal.basis)) != game.start:
            game = proposal.from_found(found)
        if tidy:
            connection.lay_table(game.start)
        self.confirm(game, consent, proposal.basis)
        self.note_stated(game.start, proposal.basis)
        return game

    def mind_orphan(self, steering: bool = False) -> bool:
        """Asks about a disk that another journal has in the tool. Tells whether there was one.

        The rig file may have been renamed, and many arms cannot tell that their tool is on.
        Call this before the port opens, as that alone makes some boards let go.
        """
        self._tool_declared_free = False
        if not (orphan := self._orphan_with_disk()):
            return False
        text = f"the journal {orphan.journal} has an unfinished game: {orphan.state.describe()}"
        if steering:
            self.ask(DiskTakenOff(text))
        else:
            self._tool_declared_free = self.ask(ReleaseTool(text, True, orphan.journal))
        orphan.give_up()
        return True

    def find_disks(self, start: Position, basis: Basis) -> Position:
        """Returns where the disks are. It asks if only a default speaks for `start`."""
        connection, known = self._connection, self._known_game()
        reported = known and known.uncertain and known.uncertain.kind is UncertaintyKind.REPORTED
        if (connection.dry_run and not reported) or basis not in (Basis.TOLD, Basis.DEFAULT):
            return start
        if basis is Basis.TOLD:
            if known and known.done and not known.uncertain and known.position != start:
                connection.warn(
                    f"The last game left the disks at {known.position}, not at {start}."
                )
            return start
        if known and known.uncertain:
            text = f"{known.uncertain}; {known.describe()}"
        elif known and (known.carrying or known.position != start):
            text = f"the game would start from {start}, but by the journal {known.describe()}"
        elif connection.options.unattended and self._journal.last is None:
            text = "no game has been played here yet, and no camera says where the disks are"
        else:
            return start
        likely = known.position if known and self.fits(known.position) else start
        question = WhereAreTheDisks(
            text, likely.as_dict(), start.as_dict(), connection.rig.toy.disks
        )
        found: Position = self.ask(question)
        self._note_told(found)
        return found

    def confirm(
        self, game: GameState, consent: Consent, basis: Basis, eyes: Eyes | None = None
    ) -> None:
        """Shows the start to a person, if the caller wants that or if nobody can know it yet."""
        connection, known, start = self._connection, self._known_game(), game.start
        standing = known.known_position if known and known.done else None
        elsewhere = standing if standing != start and basis is not Basis.SEEN else None
        needs_hands = basis is Basis.DEALT and standing != start
        if connection.dry_run or not (consent.confirm or needs_hands):
            return
        on_table = (
            known.position if known and self.fits(known.position) else connection.rig.toy
        ).disks
        take_off = tuple(range(start.disks + 1, on_table + 1))
        text = f"The disks must stand like this ({start})"
        if take_off:
            larger = "larger disks" if len(take_off) > 1 else "largest disk"
            text += f", with the {larger} taken off the table"
        solution, share = game.solution(), connection.controls.speed_share
        answer = self.ask(
            ConfirmStart(
                text,
                start.as_dict(),
                game.goal.as_dict(),
                solution.count,
                self._rules.forecast(connection.planner.rig, solution, share),
                game.games_left,
                game.seed is not None,
                elsewhere.as_dict() if elsewhere else None,
                take_off,
                needs_hands,
                bool(elsewhere and self.fits(elsewhere) and elsewhere.disks == start.disks),
            )
        )
        if answer is True:
            self._note_told(start)
        elif elsewhere and answer == PUT_BACK:
            way_back = replace(game.as_single().replanned(elsewhere, start), ready=False)
            self.begin(way_back, consent, None)
            connection.controls.step = False
            connection.player.play_unparked(eyes)
            connection.reset_counts()

    def note_stated(self, start: Position, basis: Basis) -> None:
        """Keeps the caller's word about the start, even if nobody was there to confirm it."""
        if basis is Basis.TOLD and not self._connection.dry_run:
            self._note_told(start, UncertaintyKind.STATED_OTHERWISE)

    def _note_told(
        self, position: Position, kind: UncertaintyKind = UncertaintyKind.BY_HAND
    ) -> None:
        """The command may yet fail, and the next must not trust what a person has contradicted."""
        if (last := self._journal.last) and last.known_position not in (None, position):
            why = f"somebody has since said that the disks stand at {position}"
            self._journal.note_uncertain(kind, why)

    def _admit_by_sight(
        self, proposal: ProposedGame, consent: Consent, eyes: Eyes, tidy: bool
    ) -> GameState:
        """The look is put off while the tool may hold a disk, or the arm hides the toy."""
        connection, last, game = self._connection, self._journal.last, proposal.game
        by_eye = proposal.basis is Basis.SEEN
        if tidy and not (by_eye and (last is None or last.position.disks == game.start.disks)):
            connection.lay_table(game.start)
        game_from = proposal.from_found if by_eye else partial(_require_seen, game)

        def on_first_sight(seen: Position) -> None:
            eyes.on_first_sight = None
            adopt_first_sight(self._journal, seen, game_from)

        if not by_eye:
            self.confirm(game, consent, proposal.basis, eyes)
        if tidy and (seen := eyes.before_moving(None if by_eye else game.start)):
            game = game_from(seen)
            if by_eye:
                self.confirm(game, consent, Basis.SEEN)
            return game
        if by_eye and consent.confirm and not connection.dry_run:
            text = "the arm will step aside if it hides the toy, and play from what the camera sees"
            self.ask(StepAside(text))
        eyes.on_first_sight = on_first_sight
        return game

    def begin(
        self, game: GameState, consent: Consent, eyes: Eyes | None, basis: Basis = Basis.TOLD
    ) -> None:
        """Connects for a game that has been admitted, sees to the tool, and journals the game."""
        self._connection.forget_checks()
        by_eye = basis is Basis.SEEN and bool(eyes and eyes.on_first_sight)
        self.recovery(consent).begin(game, by_eye)
        state = self._journal.state
        # Where a game was given up, this is the first chance to look before anything moves.
        waiting = eyes.on_first_sight if eyes and state.uncertain else None
        if eyes and waiting and (seen := eyes.before_moving(state.position)):
            waiting(seen)
        self.table_agreed, self._tool_declared_free = True, False

    def admit_resume(self, consent: Consent) -> None:
        """Warns before the port opens with a disk in the tool."""
        connection, game = self._connection, self._journal.last
        if (
            connection.opens_a_port
            and game
            and game.carrying
            and game.holds_disk
            and not consent.freed
        ):
            text = (
                f"Disk {game.carrying.disk} is in the tool. Some boards restart when their port "
                "is opened, and then drop it: keep a hand under it."
            )
            connection.warn(text)
            if consent.confirm:
                self.ask(MindTheDisk(text))

    def admit_steering(self) -> None:
        """Has any disk taken off the tool, before the port opens for a person to steer."""
        game = self._journal.last
        if game and game.holds_disk:
            self.ask(DiskTakenOff(f"a game is unfinished: {game.describe()}"))
            self._journal.note_uncertain(UncertaintyKind.BY_HAND, _TAKEN_OFF)
        self.mind_orphan(steering=True)

    def recovery(self, consent: Consent, eyes: Eyes | None = None) -> Recovery:
        def look(last: Position) -> Position:
            assert eyes
            return eyes.before_moving(last) or last

        connect, ask = self._connection.connect, self._asker(consent)
        return Recovery(self._journal, connect, ask, self._orphan, look if eyes else None)

    def _asker(self, consent: Consent) -> Ask:
        """Returns a way to ask that skips what the caller has said in advance."""
        connection = self._connection

        def ask(question: Question) -> Any:
            if isinstance(question, DiscardGame | ReleaseTool):
                agreed = consent.discard or (
                    self._tool_declared_free and isinstance(question, ReleaseTool)
                )
                return (agreed and not question.holding) or self.ask(question)
            if not isinstance(question, FreeTheTool):
                return self.ask(question)
            if (consent.discard or consent.freed) and not consent.confirm:
                connection.warn(f"Taken as done: {question.text}")
            else:
                self.ask(question)
            connection.forget_checks()
            connection.tidy_table(Position.from_dict(question.position), question.pose_lost)
            return True

        return ask

    # What is known.

    def _known_game(self) -> GameState | None:
        return self._journal.last or self._later_game()

    def _later_game(self) -> GameState | None:
        connection = self._connection
        later = None if connection.dry_run else find_later_game(connection.rig, self._journal)
        return later.state if later else None

    def _orphan(self) -> OrphanGame | None:
        connection = self._connection
        return None if connection.dry_run else find_orphan(connection.rig, self._journal)

    def _orphan_with_disk(self) -> OrphanGame | None:
        orphan = self._orphan()
        return orphan if orphan and orphan.state.holds_disk else None

    def fits(self, position: Position) -> bool:
        """Tells whether the rig still has the pegs and the disks of a journal's position."""
        rig = self._connection.rig
        return set(position.pegs) == set(rig.pegs) and position.disks <= rig.toy.disks


def _require_seen(game: GameState, seen: Position) -> GameState:
    if seen != game.start:
        raise InputError(
            f"the camera sees {seen}, but the game starts from {game.start}",
            remedy='stand the disks like that, or pass start="camera"',
            code="start-differs",
        )
    return game
