"""Launches that WEBCL_TIMEOUT has stopped. Their results are incomplete, so none may go untold.

The first wait that follows one raises. A program that does not wait is warned, before a callback or at exit.
"""

from collections.abc import Callable
from dataclasses import dataclass

from webcl._idl.errors import WebCLException, warn
from webcl._runtime.interrupts import locked
from webcl._runtime.lanes import Command


@dataclass(eq=False)
class Overrun:
    launch: Command
    describe: Callable[[], str]
    warned: bool = False


#: Those that no wait has met yet.
pending: list[Overrun] = []


def refuse(call: str, command: Command) -> None:
    """Raises, once, for the stopped launches that an ended `command` follows."""
    if pending and (met := _take(command)):
        others = f" ({len(met) - 1} more launches were stopped after it)" if len(met) > 1 else ""
        raise WebCLException("OUT_OF_RESOURCES", f"{call}: {met[0].describe()}{others}")


@locked
def _take(command: Command) -> list[Overrun]:
    met = [each for each in pending[:] if each.launch.status() < 0 and _follows(command, each.launch)]
    for each in met:
        pending.remove(each)
    return met


def _follows(command: Command, launch: Command) -> bool:
    if command.lane is None or launch.lane is None:
        return False
    if command.lane is launch.lane:
        return command.serial >= launch.serial or command.status() < 0
    return command.lane.upstream.get(launch.lane, -1) >= launch.serial


def warn_of_untold() -> None:
    for each in pending[:]:
        if not each.warned and each.launch.status() < 0:
            each.warned = True
            warn(each.describe(), RuntimeWarning)
