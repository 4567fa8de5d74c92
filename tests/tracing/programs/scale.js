var WebCL = require("node-webcl");
var n = 64;
var context = WebCL.createContext();
var queue = context.createCommandQueue();
var program = context.createProgram(
  "kernel void scale(global float* out, global const int* in, float by) {\n" +
  "  int i = get_global_id(0);\n" +
  "  out[i] = in[i] * by + SHIFT;\n" +
  "}");
program.build(null, "-D SHIFT=" + n / 8);
var kernel = program.createKernel("scale");
var input = context.createBuffer(WebCL.MEM_READ_ONLY, 4 * n);
var output = context.createBuffer(WebCL.MEM_WRITE_ONLY, 4 * n);
var numbers = new Int32Array(n), results = new Float32Array(n);
var start = Date.now();
for (var frame = 0; frame < 2; frame++) {
  for (var i = 0; i < n; i++) numbers[i] = (Math.random() * 1000 << 24) >> 20;
  queue.enqueueWriteBuffer(input, false, 0, 4 * n, numbers);
  kernel.setArg(0, output);
  kernel.setArg(1, input);
  kernel.setArg(2, Math.sin(new Date() - start), WebCL.type.FLOAT);
  queue.enqueueNDRangeKernel(kernel, null, [n], null);
  queue.enqueueReadBuffer(output, false, 0, 4 * n, results);
  queue.finish();
}
