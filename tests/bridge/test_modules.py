"""What stands in for node-image and node-webgl."""

import json

import numpy as np
from PIL import Image

from tests.bridge.hosts import needs_chromium, needs_node, webcl_run

PIXELS = np.arange(18, dtype=np.uint8).reshape(2, 3, 3) * 10


@needs_node
def test_node_image_has_freeimages_layout(tmp_path):
    pictures = {mode: Image.fromarray(PIXELS).convert(mode) for mode in ("RGB", "RGBA", "P", "L", "1")}
    for mode, picture in pictures.items():
        picture.save(tmp_path / f"{mode}.png")
    (tmp_path / "a.js").write_text("""
        const { Image } = require("node-image");
        for (const name of process.argv.slice(2)) {
          const { buffer, width, height, pitch, bpp } = Image.load(`${name}.png`).convertTo32Bits();
          Image.save(`out-${name}.png`, buffer, width, height, pitch, bpp, 0xFF0000, 0xFF00, 0xFF);
        }
        const { pitch, buffer } = Image.load("RGB.png");
        const failures = [Image.load("a.js"), Image.load("absent.png"), Image.save("short.png", buffer, 9, 9)];
        console.log(JSON.stringify([pitch, [...buffer.subarray(0, 3)], failures]));""")
    result = webcl_run("a.js", *pictures, cwd=tmp_path)
    assert json.loads(result.stdout) == [12, [110, 100, 90], [None, None, False]]
    for mode, picture in pictures.items():
        assert np.array_equal(Image.open(tmp_path / f"out-{mode}.png"), picture.convert("RGBA")), mode


@needs_chromium
def test_a_node_webgl_script_runs_in_the_browser(tmp_path):
    Image.fromarray(PIXELS).save(tmp_path / "my picture.png")
    (tmp_path / "invert.cl").write_text("kernel void invert(global uchar* a) { a[get_global_id(0)] ^= 255; }")
    (tmp_path / "shade.js").write_text("""module.exports = () => {
        const program = gl.createProgram();
        for (const [kind, source] of [
          [gl.VERTEX_SHADER, `attribute vec2 p; varying vec2 at;
            void main() { at = p; gl_Position = vec4(2. * p - 1., 0, 1); }`],
          [gl.FRAGMENT_SHADER, `uniform sampler2D s; varying vec2 at;
            void main() { gl_FragColor = texture2D(s, at); }`],
        ]) {
          const shader = gl.createShader(kind);
          gl.shaderSource(shader, source), gl.compileShader(shader), gl.attachShader(program, shader);
        }
        gl.linkProgram(program), gl.useProgram(program);
        gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
        gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([0, 0, 2, 0, 0, 2]), gl.STATIC_DRAW);
        gl.enableVertexAttribArray(0), gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
        gl.drawArrays(gl.TRIANGLES, 0, 3);
    };""")
    (tmp_path / "main.js").write_text("""
        if (typeof window === "undefined") {
          webcl = require("../webcl"), clu = require("../lib/clUtils"), WebGL = require("node-webgl");
          document = WebGL.document(), Image = WebGL.Image, argv = require("optimist").argv;
        }
        gl = document.createElement("my-canvas", argv.width, 2).getContext("experimental-webgl");
        new document.AntTweakBar.NewBar("bar").AddVar("x", document.AntTweakBar.TYPE_FLOAT);
        webcl.enableExtension("KHR_gl_sharing");
        const context = webcl.createContext(gl), queue = context.createCommandQueue(), image = new Image();
        const program = context.createProgram(require("fs").readFileSync(__dirname + "/invert.cl", "ascii"));
        program.build();
        image.onload = () => {
          const [pixels, kernel] = [gl.createBuffer(), program.createKernel("invert")];
          gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
          gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
          gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
          gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
          gl.bindBuffer(gl.PIXEL_UNPACK_BUFFER, pixels);
          gl.bufferData(gl.PIXEL_UNPACK_BUFFER, image.pitch * image.height, gl.DYNAMIC_DRAW);
          const buffer = context.createFromGLBuffer(webcl.MEM_READ_WRITE, pixels);
          queue.enqueueAcquireGLObjects(buffer);
          queue.enqueueWriteBuffer(buffer, true, 0, 24, image);
          kernel.setArg(0, buffer);
          queue.enqueueNDRangeKernel(kernel, null, [clu.DivUp(48, 2)]);
          queue.enqueueReleaseGLObjects(buffer);
          gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 3, 2, gl.RGBA, gl.UNSIGNED_BYTE, null);
          require("./shade")();
          document.requestAnimationFrame(() => process.exit(0));
        };
        image.src = __dirname + "/my picture.png";""")
    result = webcl_run("main.js", "--width=3", "--headless", "--screenshot", "shot.png", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert np.array_equal(np.asarray(Image.open(tmp_path / "shot.png").convert("RGB"))[:2, :3], 255 - PIXELS)
