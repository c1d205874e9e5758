"""The uArm simulators: firmware 4 against its recordings, and the traps of both firmwares."""

import math
import re

import pytest

from firmware_sim.devices.uarm.kinematics import CALIBRATION_POSE
from firmware_sim.devices.uarm.version3 import Version3
from firmware_sim.devices.uarm.version4 import Version4
from firmware_sim.table import Peg, Table, Tool
from firmware_sim.world import World
from tests.support import transcripts
from tests.support.transcripts import Terminal


def terminal_to(firmware, **options):
    table = Table(
        pegs=(Peg("A", -500, 0, 0),),
        disk_diameters_mm=(30,),
        disk_thicknesses_mm=(5,),
        peg_height_mm=0,
        peg_diameter_mm=0,
        hole_diameter_mm=0,
    )
    world = World(table, Tool(kind="suction", engage_s=0.1, let_go_s=0.1, give_mm=1), {})
    return Terminal(firmware(world, **options), b"\n")


def booted(firmware):
    terminal = terminal_to(firmware)
    while terminal.read_line(0.1) is not None:
        pass
    return terminal


def ask(terminal, line):
    terminal.write(line.encode() + b"\n")
    return terminal.read_line().strip()


def tip(terminal):
    terminal.wire.sync()
    return terminal.device.world.pose[1:4]


def without_places(line):
    """The recordings' encoders were stuck, and they do not say when a bare byte was sent."""
    return re.sub(r"-?\d+\.\d+", "#", line) if re.search("MPos|ok X", line) else line


def follow_note(terminal, note):
    if timed := re.match(r"reply after ([\d.]+) s", note):
        seconds = terminal.wire.now_s - terminal.sent_at_s
        assert seconds == pytest.approx(float(timed[1]), rel=0.1, abs=0.01)
    elif pins := re.search(r"PORTF&8=(\d).*PORTC&0x80=(\w+)", note):
        device = terminal.device
        assert (device.pump_on, device.gripper_closed) == (pins[1] == "8", pins[2] == "0x00")
        if not device.pump_on:
            terminal.wait(1.0)
    elif note.startswith("no reply"):
        assert terminal.read_line(2.0) is None


@pytest.mark.parametrize("session", [slice(0, 4), slice(4, 5)], ids=["01-04", "05"])
def test_firmware_4_says_what_the_real_one_said_and_takes_as_long(session):
    names = transcripts.names("uarm_")
    assert len(names) == 5
    terminal = terminal_to(Version4, rest=CALIBRATION_POSE)
    terminal.device.has_power = False
    for name in names[session]:
        for entry in transcripts.read(name):
            print(name, entry.number, entry.text)
            if entry.kind == "note":
                follow_note(terminal, entry.text)
            elif entry.kind == "received":
                assert without_places(terminal.read_line()) == without_places(entry.text)
            elif entry.data.endswith(b"\n"):
                # The encoders of the recording did not follow the arm across its reset.
                if entry.text.startswith("#9 G1"):
                    terminal.device.carry_to_rest()
                terminal.write(entry.data)
            else:
                terminal.wait(0.5)
                # The recorder timed a move that had been held from its resumption.
                (terminal if entry.data == b"~" else terminal.wire).write(entry.data)


@pytest.mark.parametrize(("resets", "strays"), [(1, True), (2, False)])
def test_one_reset_in_a_long_line_throws_the_next_move_off(resets, strays):
    terminal = booted(Version4)
    ask(terminal, "G1 X200 Y0 Z50 F100")
    terminal.write(b"G1 X200 Y120 Z50 F50\n")
    terminal.wait(0.5)
    for byte in b"!" + b"\x18" * resets:
        terminal.write(bytes([byte]))
        terminal.wait(0.5)
    terminal.write(b"G1 X200 Y0 Z50 F50\n")
    farthest_mm = 0.0
    for _ in range(100):
        terminal.wait(0.05)
        x, _, z = tip(terminal)
        farthest_mm = max(farthest_mm, math.hypot(x - 200, z - 50))
    assert farthest_mm > 20 if strays else farthest_mm < 0.5


def test_lines_behind_a_damaged_one_run_before_it_is_refused():
    terminal = booted(Version4)
    terminal.write(b"#1 G1 X200 Y0 Z60 F50\n#2 G1 X200 Y4,5 Z60\n#3 G1 X220 Y0 Z60\n")
    assert [terminal.read_line() for _ in range(2)] == ["$1 ok", "$2"]
    assert tip(terminal) == pytest.approx((220, 0, 60), abs=0.3)


def test_a_relative_move_counts_from_a_target_that_was_refused():
    terminal = booted(Version4)
    assert ask(terminal, "G1G53G91X-3000Y-3000Z-3000F50") == "E22"
    assert ask(terminal, "#1 X3200Y3010Z3050") == "$1 ok"
    assert tip(terminal) == pytest.approx((200, 10, 50), abs=0.3)


@pytest.mark.parametrize(
    ("line", "said", "end_z"),
    [
        ("N1 G1 Z60*85", "ok", 60),
        ("N1 G1 Z6*85", "Error:checksum mismatch, Last Line: 0", 120),
        ("N2 G1 Z60*86", "Error:Line Number is not Last Line Number+1, Last Line: 0", 120),
        ("N1 G1 Z6085", "Error:No Checksum with line number, Last Line: 0", 120),
        ("1 G1 Z60*85", "Error:No Line Number with checksum, Last Line: 0", 120),
    ],
)
def test_firmware_3_runs_a_numbered_line_only_if_it_is_whole(line, said, end_z):
    terminal = booted(Version3)
    assert ask(terminal, line) == said
    terminal.wait(10)
    assert tip(terminal) == pytest.approx((200, 0, end_z), abs=0.3)


def test_a_move_while_the_valve_pulses_is_acknowledged_early():
    terminal = booted(Version4)
    ask(terminal, "M2231 V1")
    ask(terminal, "M2231 V0")
    assert ask(terminal, "#1 G1 X200 Y0 Z50 F100") == "$1 ok"
    assert tip(terminal)[2] > 55


def test_the_pump_s_current_is_printed_before_its_state():
    terminal = booted(Version4)
    ask(terminal, "M2231 V1")
    assert re.fullmatch(r"value:\d+ +value2:\d+\$5 ok V1", ask(terminal, "#5 P2231"))


@pytest.mark.parametrize("firmware", [Version3, Version4])
def test_a_line_may_come_byte_by_byte(firmware):
    terminal = booted(firmware)
    for byte in b"#1 G1 X210 Y20 Z90 F1500\n":
        terminal.write(bytes([byte]))
    assert terminal.read_line().strip() == "$1 ok"
    terminal.wait(5)
    assert tip(terminal) == pytest.approx((210, 20, 90), abs=0.3)


def test_the_same_feed_is_eighty_times_slower_on_firmware_3():
    seconds = []
    for firmware, feed in ((Version4, 2), (Version3, 160)):
        terminal = booted(firmware)
        terminal.write(b"G1 X200 Y0 Z100 F%d\n" % feed)
        terminal.wait(60)
        world = terminal.device.world
        seconds.append(world.last_motion_s - world.first_motion_s)
    assert seconds[1] == pytest.approx(seconds[0], rel=0.2)


def test_firmware_3_says_ok_to_a_refused_move_and_loses_its_pose_at_a_stop():
    terminal = booted(Version3)
    assert ask(terminal, "#1 G1 X500 Y0 Z50") == "$1 ok E22 unreachable"
    terminal.read_line()
    ask(terminal, "M410")
    assert not ask(terminal, "P2220").startswith("ok X200")
    ask(terminal, "M17")
    reported = [float(word[1:]) for word in ask(terminal, "P2220").split()[1:]]
    assert reported == pytest.approx(tip(terminal), abs=0.3)
