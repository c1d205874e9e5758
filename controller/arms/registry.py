"""The drivers by name. Each is imported when first asked for."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

from controller.arms.driver import Driver
from controller.motion.mechanism import Mechanism
from controller.rig.model import ArmSettings, Rig

# `arm.driver` in a rig file, and its module in `controller.arms.drivers`.
DRIVERS = {
    "grbl": "grbl",
    "marlin": "marlin",
    "klipper": "klipper",
    "dexarm": "dexarm",
    "uarm": "uarm",
    "dobot": "dobot",
    "modbus-plc": "modbus_plc",
    "niryo": "niryo",
    "servo": "servo",
    "so101": "so101",
    "custom": "custom",
}


def driver_named(name: str) -> Driver[Any]:
    driver: Driver[Any] = import_module(f"controller.arms.drivers.{DRIVERS[name]}").DRIVER
    return driver


def mechanism_of(rig: Rig) -> Mechanism:
    return driver_named(rig.arm.driver).mechanism(rig.arm, rig.tool)


def lacks_adapter(rig: Rig) -> bool:
    """Tells whether each command that moves this rig's arm must be given an adapter."""
    return driver_named(rig.arm.driver).needs_adapter and not getattr(rig.arm, "adapter", None)


class _ArmModels(Mapping[str, type[ArmSettings]]):
    def __getitem__(self, name: str) -> type[ArmSettings]:
        settings: type[ArmSettings] = driver_named(name).settings
        return settings

    def __iter__(self) -> Iterator[str]:
        return iter(DRIVERS)

    def __len__(self) -> int:
        return len(DRIVERS)


ARM_MODELS = _ArmModels()
