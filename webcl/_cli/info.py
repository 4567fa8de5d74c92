"""`webcl info`: the devices, their extensions, and whether each one runs a kernel."""

import argparse
import json
import sys
from typing import Any

import webcl.strict as webcl
from webcl import _driver as driver
from webcl._api.devices import device_state

_TYPES = {
    webcl.DEVICE_TYPE_CPU: "CPU",
    webcl.DEVICE_TYPE_GPU: "GPU",
    webcl.DEVICE_TYPE_ACCELERATOR: "accelerator",
}
_SQUARES = "kernel void squares(global int* a) { int i = get_global_id(0); a[i] = i * i; }"


def add_parser(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "list the devices and their extensions, and run a small kernel on each"
    parser = commands.add_parser("info", help=summary, description=f"{summary}. Exits with 1 if none works.")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    devices = [_describe(device) for platform in webcl.getPlatforms() for device in platform.getDevices()]
    if arguments.json:
        print(json.dumps({"version": webcl.__version__, "devices": devices}, indent=2))
    elif devices:
        print("\n\n".join([f"webcl {webcl.__version__}", *map(_as_text, devices)]))
        if advice := driver.advice_on_speed():
            print(f"\n{advice}")
    if not devices:
        print(f"webcl: {driver.why_no_device()}", file=sys.stderr)
    return 0 if any(device["works"] for device in devices) else 1


def _describe(device: webcl.WebCLDevice) -> dict[str, Any]:
    error = _try_kernel(device)
    return {
        "index": device_state(device).facts.number,
        "name": device.getInfo(webcl.DEVICE_NAME),
        "type": _TYPES.get(device.getInfo(webcl.DEVICE_TYPE), "other"),
        "platform": device.getInfo(webcl.DEVICE_PLATFORM).getInfo(webcl.PLATFORM_NAME),
        "driver": device.getInfo(webcl.DRIVER_VERSION),
        "computeUnits": device.getInfo(webcl.DEVICE_MAX_COMPUTE_UNITS),
        "globalMemory": device.getInfo(webcl.DEVICE_GLOBAL_MEM_SIZE),
        "extensions": device.getSupportedExtensions(),
        "works": error is None,
        "error": error,
    }


def _try_kernel(device: webcl.WebCLDevice) -> str | None:
    """What went wrong in running a kernel on `device`, if anything did."""
    result = webcl.Int32Array(16)
    try:
        context = webcl.createContext(device)
        program = context.createProgram(_SQUARES)
        program.build()
        kernel = program.createKernel("squares")
        buffer = context.createBuffer(webcl.MEM_WRITE_ONLY, result.byteLength)
        kernel.setArg(0, buffer)
        queue = context.createCommandQueue()
        queue.enqueueNDRangeKernel(kernel, 1, None, [result.length])
        queue.enqueueReadBuffer(buffer, True, 0, result.byteLength, result)
    except webcl.WebCLException as error:
        return str(error)
    return None if list(result) == [i * i for i in range(result.length)] else f"wrong result: {result}"


def _as_text(device: dict[str, Any]) -> str:
    return (
        f"{device['index']}: {device['name']} ({device['type']})\n"
        f"   platform    {device['platform']}, driver {device['driver']}\n"
        f"   size        {device['computeUnits']} compute units, {device['globalMemory'] / 2**30:.1f} GiB\n"
        f"   extensions  {' '.join(device['extensions'])}\n"
        f"   test kernel {'ran correctly' if device['works'] else 'FAILED: ' + device['error']}"
    )
