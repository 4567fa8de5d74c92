"""Times kernels whose source is in a benchmark itself, through webcl and on plain pyopencl."""

import argparse
import os
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyopencl as cl

import webcl
from benchmarks.kernels import Case, least_times, on_pyopencl, on_webcl, same_device
from benchmarks.timing import Row


@dataclass
class WrittenCase(Case):
    """A case whose source is given, and is in no file."""

    text: str

    @property
    def source(self) -> str:
        return self.text


def compare_all(description: str | None, target: float, cases: Callable[[bool], dict[str, Case]]) -> None:
    """Prints a row for each of the `cases`, which are told whether the device is a GPU."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seconds", type=float, default=1, help="how long to time each kernel (default 1)")
    seconds = parser.parse_args().seconds
    os.environ.setdefault("POCL_MAX_PTHREAD_COUNT", "1")
    context = webcl.createContext()
    device = same_device(context.getInfo(webcl.CONTEXT_DEVICES)[0])
    print(f"{device.name.strip()}, driver {device.driver_version}")
    for what, case in cases(bool(device.type & cl.device_type.GPU)).items():
        (plain, expected), (safe, output) = on_pyopencl(cl.Context([device]), case), on_webcl(context, case)
        if not np.array_equal(output, expected):
            raise SystemExit(f"{what}: the outputs differ")
        plain_time, safe_time = least_times([plain, safe], seconds)
        print(Row(what, safe_time / 1e9, "pyopencl", plain_time / 1e9, target), flush=True)
