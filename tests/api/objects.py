"""An object of each interface."""

import inspect

import webcl


def instances(rig):
    """They are new, where a call could change them."""
    buffer, queue, event = rig.buffer(range(16)), rig.context.createCommandQueue(), rig.api.WebCLEvent()
    queue.enqueueMarker(event)
    queue.finish()
    return {
        "root": rig.root,
        "platform": rig.platform,
        "device": rig.device,
        "context": rig.context,
        "queue": queue,
        "buffer": buffer,
        "other buffer": rig.buffer([0] * 16),
        "image": rig.image(bytes(range(24))),
        "other image": rig.image(),
        "sampler": rig.context.createSampler(False, webcl.ADDRESS_CLAMP, webcl.FILTER_NEAREST),
        "program": rig.context.createProgram("kernel void f(global int* a) {}"),
        "kernel": rig.kernel("place", buffer),
        "event": event,
        "user event": rig.context.createUserEvent(),
    }


def methods_of(thing):
    """Its public methods, bound, by name."""
    functions = inspect.getmembers(type(thing), inspect.isfunction)
    return {name: getattr(thing, name) for name, _ in functions if not name.startswith("_")}
