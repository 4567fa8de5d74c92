"""Which calls a page may send later, in a batch, because they are sure to succeed.

A call's *shape* is its object, its method and its arguments, less the numbers in one argument that is *free*. Once a
call that returns nothing has succeeded, the client is told whether every call of that shape will. It is told to forget
all shapes when something happens on which their success depends. So an error is still thrown by the call that causes
it, and the client knows no rule. Only a failure of the device itself comes late, as it may in OpenCL.
"""

from weakref import WeakKeyDictionary

from webcl._api.resource import unwrap
from webcl._bridge.pictures import Picture, Video
from webcl._bridge.reads import Decoded
from webcl._kernels.arguments import LocalSlot, Slot, ValueSlot
from webcl._kernels.kernels import Kernel
from webcl._runtime.events import Event
from webcl._runtime.queues import Queue

#: In place of a free argument's position.
EXACT = -1

_COMMANDS = ("enqueueNDRangeKernel", "enqueueTask", "enqueueCopy", "enqueueBarrier", "flush")
_HOST_POINTER = 4


class Repeats:
    def __init__(self) -> None:
        #: The launches that are known to succeed have these sizes of local memory.
        self._local_sizes: WeakKeyDictionary[Slot, object] = WeakKeyDictionary()

    def news(self, target: object, name: str, arguments: Decoded) -> dict[str, object]:
        """For a call that has succeeded and returned nothing: `forget`, and the `free` argument of its shape."""
        state = unwrap(target)
        if name.startswith("release"):
            return {} if isinstance(state, Event) else {"forget": True}
        if isinstance(state, Kernel) and name.startswith(("setArg", "setKernelArg")):
            return self._for_argument(state.slot(name, arguments[0]))
        # With several devices, whether a launch succeeds depends on its images.
        if (
            not isinstance(state, Queue)
            or len(state.context.devices) > 1
            or any(map(_is_changeable, arguments))
        ):
            return {}
        if name.startswith(_COMMANDS):
            return {"free": EXACT}
        return {"free": _HOST_POINTER} if name == "enqueueWriteBuffer" and not _blocks(arguments[1]) else {}

    def _for_argument(self, slot: Slot) -> dict[str, object]:
        if not isinstance(slot, LocalSlot):
            return {"free": 1 if isinstance(slot, ValueSlot) else EXACT}
        before, self._local_sizes[slot] = self._local_sizes.get(slot, slot.fact), slot.fact
        return {"free": EXACT} | ({} if before == slot.fact else {"forget": True})


def _blocks(flag: object) -> bool:
    return not (flag is None or (isinstance(flag, int) and not flag))


def _is_changeable(value: object) -> bool:
    if isinstance(value, list):
        return any(map(_is_changeable, value))
    return isinstance(value, Picture | Video) or isinstance(unwrap(value), Event)
