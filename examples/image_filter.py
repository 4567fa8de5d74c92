"""Filter a picture on the best OpenCL device: python examples/image_filter.py photo.jpg out.png --filter edges"""

import argparse
import sys
from pathlib import Path

from PIL import Image, ImageOps

import webcl

#: The weights of a pixel and its eight neighbours, row by row.
FILTERS: dict[str, list[float]] = {
    "blur": [weight / 16 for weight in (1, 2, 1, 2, 4, 2, 1, 2, 1)],
    "sharpen": [0, -1, 0, -1, 5, -1, 0, -1, 0],
    "edges": [-1, -1, -1, -1, 8, -1, -1, -1, -1],
    "emboss": [-2, -1, 0, -1, 1, 1, 0, 1, 2],
}

SOURCE = """
kernel void convolve(global const uchar4* input, global uchar4* output, constant float* weights) {
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
    uchar4 centre = input[y * width + x];
    float3 sum = 0;
    for (int i = 0; i < 9; i++) {
        uchar4 pixel = input[clamp(y + i / 3 - 1, 0, height - 1) * width + clamp(x + i % 3 - 1, 0, width - 1)];
        sum += weights[i] * convert_float3(pixel.w ? pixel.xyz : centre.xyz);  // An invisible pixel has no colour.
    }
    output[y * width + x] = (uchar4)(convert_uchar3_sat_rte(sum), centre.w);
}
"""


def convolve(picture: Image.Image, weights: list[float]) -> Image.Image:
    """Return a filtered RGBA copy of a picture in any mode."""
    webcl.enableExtension("WEBCL_html_image")  # A Pillow image can now stand for an <img> or a <canvas>.
    context = webcl.createContext()
    queue = context.createCommandQueue()
    program = context.createProgram(SOURCE)
    program.build()

    size = picture.width * picture.height * 4
    output = context.createBuffer(webcl.MEM_WRITE_ONLY, size)
    kernel = program.createKernel("convolve")
    kernel.setArg(0, context.createBuffer(webcl.MEM_READ_ONLY, picture))
    kernel.setArg(1, output)
    kernel.setArg(2, context.createBuffer(webcl.MEM_READ_ONLY, 9 * 4, webcl.Float32Array(weights)))
    queue.enqueueNDRangeKernel(kernel, 2, None, picture.size)

    canvas = Image.new("RGBA", picture.size)
    queue.enqueueReadBuffer(output, True, 0, size, canvas)
    return canvas


def filter_file(source: Path, target: Path, weights: list[float]) -> None:
    """Write `source`, upright and filtered, to `target`, in the format that its suffix names."""
    kind = Image.registered_extensions().get(target.suffix.lower())
    if kind not in Image.SAVE:
        raise ValueError(f"cannot tell a format to write from the name {target}; end it with .png or .jpg")
    if target.exists() and target.samefile(source):
        raise ValueError(f"{target} is the picture itself; name another file for the result")
    with Image.open(source) as picture:
        result = convolve(ImageOps.exif_transpose(picture), weights)
        profile = picture.info.get("icc_profile") if picture.mode in ("RGB", "RGBA", "P") else None
    if kind == "JPEG" or result.getchannel("A").getextrema()[0] == 255:
        result = Image.alpha_composite(Image.new("RGBA", result.size, "white"), result).convert("RGB")
    result.save(target, icc_profile=profile)


def main() -> None:
    parser = argparse.ArgumentParser(description="Filter a picture with WebCL.")
    parser.add_argument("picture", type=Path, help="any file that Pillow reads")
    parser.add_argument("result", type=Path, help="the file to write, with 8 bits a channel")
    parser.add_argument("--filter", choices=FILTERS, default="sharpen", help="default: %(default)s")
    arguments = parser.parse_args()
    try:
        filter_file(arguments.picture, arguments.result, FILTERS[arguments.filter])
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError, webcl.WebCLException) as error:
        sys.exit(f"cannot filter {arguments.picture}: {error}")  # Pillow has all of these for a broken file.
    print(f"wrote {arguments.result}")


if __name__ == "__main__":
    main()
