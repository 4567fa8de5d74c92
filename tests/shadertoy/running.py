"""Running the example as its users do."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

EXAMPLE = Path(__file__).parents[2] / "examples" / "shadertoy"


def kernel(colour, more=""):
    """Return a kernel that paints the `float3` expression `colour`, in which `uv` runs from 0 to 1."""
    return f"""kernel void compute(write_only image2d_t picture, float time{more}) {{
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float2 uv = (convert_float2(pixel) + 0.5f) / (float2)(get_global_size(0), get_global_size(1));
    write_imagef(picture, pixel, (float4)((float3)({colour}), 1.0f));
}}
"""


def command(*arguments):
    return [sys.executable, "-u", str(EXAMPLE), *map(str, arguments)]


def environment(**changes):
    """Return our environment with no display."""
    return {name: value for name, value in os.environ.items() if not name.endswith("DISPLAY")} | changes


def run(folder, *arguments, **variables):
    return subprocess.run(
        command(*arguments),
        cwd=folder,
        env=environment(**variables),
        capture_output=True,
        text=True,
        timeout=300,
    )


def succeeded(result):
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def pixels(path):
    with Image.open(path) as picture:
        return np.asarray(picture.convert("RGB")).astype(int)
