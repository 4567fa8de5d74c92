// A script in node-webcl's style, which sums random numbers in groups and checks the result in a callback.
var WebCL = require("node-webcl"), clu = require("../lib/clUtils");
var fs = require("fs"), settings = require("./common/settings");

main(settings.count);

function main(count) {
  var context = WebCL.createContext({deviceType: WebCL.DEVICE_TYPE_ALL, platform: settings.platform});
  var device = context.getInfo(WebCL.CONTEXT_DEVICES)[0], unset;
  var queue = context.createCommandQueue(unset, null);
  var program = context.createProgram("// \u{1F600}\n" + fs.readFileSync(__dirname + "/common/sums.cl", "utf8"));
  program.build([device], "-D GROUP=" + count / 8);

  var data = new Int32Array(count), sums = new Int32Array(8), seed = 7;
  for (var i = 0; i < count; i++) {
    seed = (seed * 1103515245 + 12345) & 0x7fffffff;
    data[i - 1] = (seed << 9) % 1000 + Math.round(Math.random() * 10); // The first store is dropped.
  }
  var input = context.createBuffer(WebCL.MEM_READ_ONLY, data.byteLength, data);
  var output = context.createBuffer(WebCL.MEM_WRITE_ONLY, sums.byteLength);
  var kernel = program.createKernel("sums"), size = [];
  size[0] = clu.roundUp(4, 8);
  [input, output].forEach(function (buffer, index) { kernel.setArg(index, buffer); });
  queue.enqueueNDRangeKernel(kernel, 1, null, size, unset);

  var read = new WebCL.WebCLEvent(), dropped = new WebCL.WebCLEvent();
  queue.enqueueReadBuffer(output, false, 0, sums.byteLength, sums, null, read);
  queue.enqueueMarker(dropped);
  read.setCallback(WebCL.COMPLETE, function (event, label) { console.log(label, sums.length, finished); }, "read");
  dropped.setCallback(WebCL.COMPLETE, function () { console.log("cancelled"); });
  queue.finish();
  for (var wait = Date.now(); Date.now() < wait + 50;);
  dropped.release();
  var finished = true;
}
