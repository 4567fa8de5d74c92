"""CL.js: fills a megabyte with random bytes on every device, and finds its resources again by name."""

from pathlib import Path

import webcl.ports.cljs as CL
from webcl import Uint8Array

CL.setup({"debug": True})

src = CL.loadSource(Path(__file__).with_name("random.cl"))
for d in range(CL.devices.length):
    ctx = CL.createContext({"device": CL.devices[d], "name": f"device{d}"})
    buffer1M = ctx.createBuffer({"size": 1024 * 1024, "name": "results"})
    kernel = ctx.buildKernel({"source": src})
    kernel.setArgs(buffer1M)
    ctx.createCommandQueue({"name": "theQueue"})

for d in range(CL.devices.length):
    randomNumbers = Uint8Array(1024 * 1024)
    ctx = CL.getContext(f"device{d}")
    queue = ctx.getQueue("theQueue")
    queue.enqueueKernel(ctx.getKernel("generateRandomNumbers"), [randomNumbers.length])
    queue.enqueueReadBuffer(ctx.getBuffer("results"), randomNumbers)
    queue.finish()
    print(f"{ctx.device.id} ({ctx.device.name}): mean {randomNumbers.mean():.2f}")
