"""What WEBCL_DEBUG costs: the kernels of `benchmarks.kernels` with it, without it, and on Oclgrind.

Run `python -m benchmarks.debugging [--oclgrind LIBRARY]`. Each time is the least, by the clock, from a launch to the
end of the wait for it, so it includes clearing the shadow and reading the report. A finding ends the run.
"""

import argparse
import os
import time
import warnings
from collections.abc import Callable

import numpy as np
import pyopencl as cl

import webcl
from benchmarks.kernels import Case, make_cases, on_pyopencl, on_webcl
from conformance.differential.races import oclgrind


def least_seconds(launch: Callable[[], object], rounds: int) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        launch()
        times.append(time.perf_counter() - start)
    return min(times)


def with_webcl(case: Case, debugging: bool) -> tuple[float, np.ndarray]:
    os.environ["WEBCL_DEBUG"] = str(int(debugging))
    launch, output = on_webcl(webcl.createContext(), case)
    return least_seconds(launch, 3 if debugging else 30), output


def with_oclgrind(case: Case) -> float:
    return least_seconds(on_pyopencl(cl.Context(cl.get_platforms()[0].get_devices()), case)[0], 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--oclgrind", metavar="LIBRARY", help="its ICD, such as liboclgrind-rt-icd.so")
    options = parser.parse_args()
    warnings.simplefilter("error", RuntimeWarning)
    (device,) = webcl.createContext().getInfo(webcl.CONTEXT_DEVICES)
    child = oclgrind(600, options.oclgrind) if options.oclgrind else None
    print(device.getInfo(webcl.DEVICE_NAME))
    print(
        f"{'kernel':12}{'plain ms':>10}{'debug ms':>10}{'ratio':>7}"
        + f"{'Oclgrind ms':>13}{'ratio':>7}" * bool(child)
    )
    for case in make_cases(gpu=bool(device.getInfo(webcl.DEVICE_TYPE) & webcl.DEVICE_TYPE_GPU)):
        (plain, expected), (checked, output) = with_webcl(case, False), with_webcl(case, True)
        row = f"{case.name:12}{plain * 1e3:10.2f}{checked * 1e3:10.2f}{checked / plain:7.0f}"
        if child:
            interpreted = child.call(with_oclgrind, case)
            row += f"{interpreted * 1e3:13.0f}{interpreted / checked:7.0f}"
        differing = np.count_nonzero(output != expected)
        print(row + f"  {differing} outputs differ" * bool(differing), flush=True)
    if child:
        child.stop()


if __name__ == "__main__":
    main()
