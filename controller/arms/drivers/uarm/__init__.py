"""The uArm Swift Pro, written from the source of uArm-Developer/SwiftProForArduino.

Under emulation, firmware V4.10.0 has followed paths of this driver's lines, but played whole games
only with plain ones; 3.2.0 has been sent single lines. Neither has met physical hardware.
Firmware 4 is stopped by a feed hold and a reset, firmware 3 by M410. Both leave the pump and the
gripper as they are, and take the pose from the encoders afterwards.
"""

from controller.arms.driver import Driver
from controller.arms.drivers.uarm.arm import Uarm, UarmSettings
from controller.arms.drivers.uarm.motion import SwiftPro
from controller.rig.model import Tool


def _problems(arm: UarmSettings, tool: Tool) -> list[str]:
    if tool.type == "magnet":
        return ["the uArm has a pump and a gripper but no magnet: set tool.type to suction or jaws"]
    if tool.approach == "side":
        return ["the uArm's gripper points down: set tool.approach to top"]
    return []


DRIVER = Driver(
    settings=UarmSettings,
    create=Uarm,
    mechanism=lambda arm, tool: SwiftPro(arm, arm.firmware),
    simulator="uarm",
    problems=_problems,
    usb_ids=((0x2341, 0x0042),),
)
