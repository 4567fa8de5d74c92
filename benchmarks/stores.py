"""What one store in a typed array costs, for each kind of number, beside NumPy's own: `python -m benchmarks.stores`."""

import timeit

import numpy as np

import webcl
from webcl import js

VALUES = {
    "int": 7,
    "large int": 2**31 + 5,
    "float": 7.5,
    "bool": True,
    "np.float32": np.float32(7.5),
    "np.int64": np.int64(7),
}


def nanoseconds(array, value):
    times = timeit.repeat(
        "array[3] = value", globals={"array": array, "value": value}, number=200, repeat=500
    )
    return min(times) / 200 * 1e9


def main():
    print(f"NumPy: {nanoseconds(np.zeros(8, np.float32), 7.5):.0f} ns")
    print(" " * 26 + "".join(f"{name:>12}" for name in VALUES))
    for module in (webcl, js):
        for name in ("Float32Array", "Int32Array", "Uint8ClampedArray"):
            times = (nanoseconds(getattr(module, name)(8), value) for value in VALUES.values())
            print(f"{module.__name__ + '.' + name:26}" + "".join(f"{time:12.0f}" for time in times))


if __name__ == "__main__":
    main()
