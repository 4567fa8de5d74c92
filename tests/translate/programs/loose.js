// What JavaScript lets a program get away with in its WebCL calls.
var cl = new WebCL(), Image = require("node-image").Image;
var image = Image.load(__dirname + "/picture.png").convertTo32Bits();
var count = "" + image.width * image.height, sizes = [count];

// Both sides must count the same readings of the clock.
var times = new Float64Array(30);
console.time("unread");
for (var i = 0; i < 30; i += 3) times.set([Date.now(), performance.now(), process.hrtime()[1]], i);

var context = cl.createContext(), queue = context.createCommandQueue();
var program = context.createProgram("kernel void add(global uint* a, uint n) { a[get_global_id(0)] += n; }");
program.build();
var kernel = program.createKernel("add", null);
var buffer = context.createBuffer(cl.MEM_READ_WRITE, count * 4 + "");
queue.enqueueWriteBuffer(buffer, true, [], count * 4, image.buffer);
queue.enqueueWriteBuffer(context.createBuffer(cl.MEM_READ_WRITE, 240), true, cl.NO_SUCH_NAME, 240, times);
kernel.setArg(0, buffer);
kernel.setArg(1, count, cl.type.UINT);
queue.enqueueNDRangeKernel(kernel, 1, null, sizes);
queue.enqueueNDRangeKernel(kernel, "1", null, [count], ["1"]);
queue.enqueueReadBuffer(buffer, true, null, count * 4, image.buffer);
Image.save(process.argv[2], image.buffer, image.width, image.height, image.pitch);

var mapped = queue.enqueueMapBuffer(buffer, true, cl.MAP_READ, 0, 4);
mapped[0] = 1;
console.log(mapped[0], mapped[1]);
queue.enqueueUnmapMemObject(buffer, mapped);
try {
  context.createBuffer(cl.MEM_READ_WRITE, 0);
} catch (error) {
  console.log(error.toString().split(":")[0], typeof WebCL);
}
