"""Under -cl-fast-relaxed-math, each inline function is within the error that OpenCL allows."""

import numpy as np
import pytest

import webcl

COUNT = 48 * 4096
RANDOM = np.random.default_rng(0)
TYPES = ["float", "float3", "float16"]

pytestmark = pytest.mark.skipif(
    not webcl.createContext().getInfo(webcl.CONTEXT_DEVICES)[0]._state.facts.has_slow_math,
    reason="needs PoCL's CPU device, since other drivers keep their own functions",
)


def evaluate(name, word, *columns):
    width = word.removeprefix("float")
    loads = ", ".join(f"vload{width}(i, {each})" if width else f"{each}[i]" for each in "xy"[: len(columns)])
    store = f"vstore{width}({name}({loads}), i, x)" if width else f"x[i] = {name}({loads})"
    context = webcl.createContext()
    program = context.createProgram(
        f"kernel void k(global float* x, global float* y) {{ size_t i = get_global_id(0); {store}; }}"
    )
    program.build(None, "-cl-fast-relaxed-math")
    kernel, queue, result = program.createKernel("k"), context.createCommandQueue(), columns[0].copy()
    x, y = (context.createBuffer(webcl.MEM_READ_WRITE, each.nbytes, each) for each in (result, columns[-1]))
    kernel.setArg(0, x)
    kernel.setArg(1, y)
    queue.enqueueNDRangeKernel(kernel, 1, None, [result.size // int(width or 1)])
    queue.enqueueReadBuffer(x, True, 0, result.nbytes, result)
    return result


def between(low, high):
    return RANDOM.uniform(low, high, COUNT).astype(np.float32)


def ulps(found, exact):
    return np.abs(found - exact) / np.spacing(np.abs(exact).astype(np.float32))


@pytest.mark.parametrize("word", TYPES)
@pytest.mark.parametrize("name", ["sin", "cos"])
def test_waves(name, word):
    x = np.concatenate([between(-np.pi, np.pi), between(1.56, 1.58), between(-1500, 1500)])
    found = evaluate(name, word, x)
    assert np.abs(found - getattr(np, name)(x.astype(float))).max() <= 2**-11
    assert np.abs(found).max() <= 1


@pytest.mark.parametrize("word", TYPES)
def test_exp(word):
    x = np.concatenate([between(-87, 88), between(-1, 1)])
    assert (ulps(evaluate("exp", word, x), np.exp(x.astype(float))) <= 3 + np.floor(np.abs(2 * x))).all()


@pytest.mark.parametrize("word", TYPES)
def test_log(word):
    x = np.concatenate([np.exp(between(-87, 88)), between(0.25, 4)])
    found, exact, near_one = evaluate("log", word, x), np.log(x.astype(float)), (x >= 0.5) & (x <= 2)
    assert np.abs(found - exact)[near_one].max() <= 2**-21
    assert ulps(found, exact)[~near_one].max() <= 3


@pytest.mark.parametrize("word", TYPES)
def test_pow(word):
    x = np.concatenate([between(0.01, 100), between(0.999, 1.001), -between(0.1, 9)])
    y = np.concatenate([between(-18, 18), between(-8e4, 8e4), np.rint(between(-9, 9))])
    assert ulps(evaluate("pow", word, x, y), x.astype(float) ** y).max() <= 8192


def test_what_lies_outside_the_series():
    assert evaluate("exp", "float", np.float32([-200, 0])).tolist() == [0, 1]
    assert evaluate("pow", "float", np.float32([0, 0.5, 1]), np.float32([2, 900, 7])).tolist() == [0, 0, 1]


@pytest.mark.parametrize("options", ["", "-cl-fast-relaxed-math"])
def test_only_that_option_inlines(options):
    root = type(webcl.WebCL)()
    root.enableExtension("WEBCL_validation_info")
    context = root.createContext()
    program = context.createProgram("kernel void k(global float* a) { *a = sin(*a); }")
    program.build(None, options)
    assert ("wcl_relaxed_sin" in program.getValidatedSource()) == bool(options)
