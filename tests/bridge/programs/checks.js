// What must hold in both hosts. Each check prints one line of JSON, which test_programs.py reads.

var checks = [];
var check = (name, body) => checks.push([name, body]);

function equal(actual, expected) {
  const text = (value) => JSON.stringify(ArrayBuffer.isView(value) ? [...value] : value);
  if (text(actual) !== text(expected)) throw new Error(`expected ${text(expected)}, got ${text(actual)}`);
}

function thrown(action) {
  try {
    action();
  } catch (error) {
    return error;
  }
  throw new Error(`${action} did not throw`);
}

async function runChecks() {
  for (const [name, body] of checks) {
    let error = null;
    const context = webcl.createContext();
    try {
      await body(context, context.createCommandQueue());
    } catch (caught) {
      error = String(caught.stack ?? caught);
    }
    context.releaseAll();
    console.log(JSON.stringify({ name, error }));
  }
}

var pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
var finished = (queue) => new Promise((resolve) => queue.finish(resolve));
var counting = (length) => Uint8Array.from({ length }, (_, index) => index + 1);
var bufferOf = (context, array) => context.createBuffer(webcl.MEM_READ_WRITE, array.byteLength, array);

function contents(queue, buffer, Type = Uint8Array) {
  const array = new Type(buffer.getInfo(webcl.MEM_SIZE) / Type.BYTES_PER_ELEMENT);
  queue.enqueueReadBuffer(buffer, true, 0, array.byteLength, array);
  return array;
}

function scaler(context) {
  const program = context.createProgram("// π\nkernel void scale(global float* a, float k) { a[get_global_id(0)] *= k; }");
  program.build();
  return program.createKernel("scale");
}

check("numbers are converted as Web IDL converts them", (context, queue) => {
  const buffer = bufferOf(context, counting(8));
  for (const [offset, count] of [[[], 2], [null, "2"], ["", [2]], [[0], ["2"]]]) {
    const array = new Uint8Array(3);
    queue.enqueueReadBuffer(buffer, true, offset, count, array);
    equal(array, [1, 2, 0]);
  }
  equal(thrown(() => queue.enqueueReadBuffer(buffer, true, "one", 1, counting(1))).name, "INVALID_VALUE");
  equal(context.createBuffer(undefined, 4).getInfo(webcl.MEM_FLAGS), webcl.MEM_READ_WRITE);
  const [kernel, floats] = [scaler(context), bufferOf(context, new Float32Array([1, 2, 3]))];
  kernel.setArg(0, floats);
  kernel.setArg(1, "1.5", WebCL.type.FLOAT);
  queue.enqueueNDRangeKernel(kernel, "1", null, ["2"]);
  equal([[...contents(queue, floats, Float32Array)], new WebCL() === webcl], [[1.5, 3, 3], true]);
});

check("mapping updates the array that a buffer uses", (context, queue) => {
  const used = new Uint8Array(6);
  const buffer = context.createBuffer(webcl.MEM_READ_WRITE | webcl.MEM_USE_HOST_PTR, 4, used.subarray(2));
  queue.enqueueWriteBuffer(buffer, true, 0, 4, counting(4));
  const view = queue.enqueueMapBuffer(buffer, true, webcl.MAP_READ | webcl.MAP_WRITE, 1, 2);
  equal(used, [0, 0, 0, 2, 3, 0]);
  used[3] = 9;
  queue.enqueueUnmapMemObject(buffer, view);
  equal(contents(queue, buffer), [1, 9, 3, 4]);
});

check("a call that has often succeeded still throws its own error", (context, queue) => {
  const program = context.createProgram(`kernel void add(global int* a, int k, local int* room) {
    room[0] = k;
    a[0] += a[1] * room[0];
  }`);
  program.build();
  const [kernel, buffer] = [program.createKernel("add"), bufferOf(context, new Int32Array(2))];
  const launch = () => queue.enqueueNDRangeKernel(kernel, 1, null, [1]);
  const setRoom = (bytes) => kernel.setArg(2, new Uint32Array([bytes]));
  const factor = new Int32Array(1);
  for (let k = 1; k <= 1000; k++) {
    factor[0] = k % 2 ? 1 : 2;
    queue.enqueueWriteBuffer(buffer, false, 4, 4, factor);
    kernel.setArg(0, buffer);
    kernel.setArg(1, k % 3 ? k : new Int32Array([k]));
    setRoom(4);
    launch();
  }
  equal(contents(queue, buffer, Int32Array), [500 * 500 + 2 * 500 * 501, 2]);
  equal(thrown(() => setRoom(0)).name, "INVALID_ARG_SIZE");
  equal(thrown(() => kernel.setArg(1, new Float32Array(1))).name, "INVALID_ARG_VALUE");
  equal(thrown(() => queue.enqueueWriteBuffer(buffer, false, 8, 4, factor)).name, "INVALID_VALUE");
  for (let round = 0; round < 2; round++) {
    setRoom(2 ** 31);
    equal(thrown(launch).name, "OUT_OF_RESOURCES");
    setRoom(4);
    launch();
    launch();
  }
  buffer.release();
  equal(thrown(launch).name, "INVALID_KERNEL_ARGS");
});

check("a kernel runs", (context, queue) => {
  const buffer = bufferOf(context, new Float32Array([1, 2, 3, 4]));
  const kernel = scaler(context);
  kernel.setArg(0, buffer);
  kernel.setArg(1, new Float32Array([2.5]));
  equal(queue.enqueueNDRangeKernel(kernel, 1, null, new Int32Array([4]), undefined) === undefined, true);
  equal(contents(queue, buffer, Float32Array), [2.5, 5, 7.5, 10]);
  equal(kernel.getInfo(webcl.KERNEL_PROGRAM).getInfo(webcl.PROGRAM_SOURCE).slice(0, 4), "// π");
  equal(kernel.getArgInfo(1).typeName, "float");
});

check("objects keep their identity and properties", (context, queue) => {
  context.label = "mine";
  equal(queue.getInfo(webcl.QUEUE_CONTEXT) === context, true);
  equal(queue.getInfo(webcl.QUEUE_CONTEXT).label, "mine");
  equal(webcl.getPlatforms()[0] === webcl.getPlatforms()[0], true);
});

check("the classes are those of the IDL", (context) => {
  const buffer = context.createBuffer(webcl.MEM_READ_ONLY, 4);
  equal([WebCLBuffer, WebCLMemoryObject, WebCLImage].map((Class) => buffer instanceof Class), [true, true, false]);
  equal([context.createUserEvent() instanceof WebCLEvent, webcl instanceof WebCL], [true, true]);
  equal([String(buffer), WebCL.MEM_READ_ONLY], ["[object WebCLBuffer]", 4]);
  equal(buffer.getInfo(webcl.MEM_ASSOCIATED_MEMOBJECT) === null, true);
  equal(Array.isArray(webcl.getPlatforms()), true);
  equal(thrown(() => new WebCLBuffer()) instanceof TypeError, true);
  equal(thrown(() => buffer.getInfo.call({}, webcl.MEM_SIZE)) instanceof TypeError, true);
  equal(buffer.getInfo(webcl.MEM_SIZE, "a spare argument"), 4);
});

check("errors are the library's", (context, queue) => {
  const error = thrown(() => context.createBuffer(webcl.MEM_READ_ONLY, 0));
  equal([error instanceof WebCLException, error instanceof Error], [true, true]);
  equal([error.name, error.code], ["INVALID_BUFFER_SIZE", webcl.INVALID_BUFFER_SIZE]);
  equal(error.message.startsWith("createBuffer: "), true);
  equal(thrown(() => queue.finish(5)) instanceof TypeError, true);
  const cycle = {};
  cycle.self = cycle;
  for (const odd of [NaN, Infinity, undefined, cycle, Symbol(), 1n, new Map(), () => {}]) {
    equal(thrown(() => context.getInfo(odd)).name, "INVALID_VALUE");
  }
});

check("subarrays are read and written in place", (context, queue) => {
  const buffer = bufferOf(context, counting(8).subarray(2, 6));
  queue.enqueueWriteBuffer(buffer, false, 2, 2, new DataView(counting(16).buffer, 9));
  const array = new Uint8Array(8).fill(9);
  queue.enqueueReadBuffer(buffer, true, 1, 3, array.subarray(2, 7));
  equal(array, [9, 9, 4, 10, 11, 9, 9, 9]);
});

check("a spare argument costs an array nothing", (context, queue) => {
  equal(contents(queue, context.createBuffer(webcl.MEM_READ_ONLY, 2, counting(2), () => {})), [1, 2]);
});

check("messages of every length arrive whole", (context, queue) => {
  for (const length of [1, 300, 360, 390, 420, 5000, 70000]) {
    const source = `// ${"é".repeat(length)}`;
    equal(context.createProgram(source).getInfo(webcl.PROGRAM_SOURCE) === source, true);
    equal(contents(queue, bufferOf(context, counting(length))), counting(length));
  }
});

check("a rectangle leaves the rest of the array alone", (context, queue) => {
  const buffer = bufferOf(context, counting(8));
  const array = new Uint8Array(12);
  queue.enqueueReadBufferRect(buffer, false, [0, 0, 0], [0, 0, 0], [1, 2, 2], 0, 0, 3, 6, array);
  queue.enqueueReadBufferRect(buffer, false, [4, 0, 0], [2, 0, 0], [1, 4, 1], 0, 0, 3, 0, array);
  array[1] = 99;
  queue.finish();
  equal(array, [1, 99, 5, 2, 0, 6, 3, 0, 7, 4, 0, 8]);
});

check("an image is read with its pitch", (context, queue) => {
  const image = context.createImage(webcl.MEM_READ_ONLY, { width: 1, height: 2 }, counting(8));
  const array = new Uint8Array(12).fill(9);
  queue.enqueueReadImage(image, true, [0, 0], [1, 2], 8, array);
  equal(array, [1, 2, 3, 4, 9, 9, 9, 9, 5, 6, 7, 8]);
});

check("a held read lands when it ends and not before", async (context, queue) => {
  const [gate, event, array] = [context.createUserEvent(), new WebCLEvent(), new Uint8Array(4)];
  queue.enqueueReadBuffer(bufferOf(context, counting(4)), false, 0, 4, array, [gate], event);
  event.release();
  await pause(30);
  equal(array, [0, 0, 0, 0]);
  gate.setStatus(webcl.COMPLETE);
  while (!array[0]) await pause(5); // With no WebCL call to carry the bytes.
  equal(array, [1, 2, 3, 4]);
});

check("a failed read leaves the array alone", (context, queue) => {
  const [gate, array] = [context.createUserEvent(), new Uint8Array([7, 7])];
  queue.enqueueReadBuffer(bufferOf(context, counting(2)), false, 0, 2, array, [gate]);
  gate.setStatus(-1);
  queue.finish();
  equal(array, [7, 7]);
});

check("a write sees the read that is queued before it", (context, queue) => {
  const [gate, array, target] = [context.createUserEvent(), new Uint8Array(4), bufferOf(context, new Uint8Array(2))];
  queue.enqueueReadBuffer(bufferOf(context, counting(4)), false, 0, 4, array, [gate]);
  queue.enqueueWriteBuffer(target, false, 0, 2, array.subarray(1));
  gate.setStatus(webcl.COMPLETE);
  equal(contents(queue, target), [2, 3]);
});

check("large arrays in flight together stay apart", (context, queue) => {
  const length = (3 << 18) + 1;
  const gate = context.createUserEvent();
  const arrays = [1, 2].map((seed) => Int32Array.from({ length }, (_, index) => Math.imul(index, 2654435761) + seed));
  const buffers = arrays.map(() => context.createBuffer(webcl.MEM_READ_WRITE, length * 4));
  buffers.forEach((buffer, at) => queue.enqueueWriteBuffer(buffer, false, 0, length * 4, arrays[at], [gate]));
  gate.setStatus(webcl.COMPLETE);
  const same = (buffer, at) => contents(queue, buffer, Int32Array).every((value, index) => value === arrays[at][index]);
  equal(buffers.map(same), [true, true]);
});

check("callbacks run on the event loop in order", async (context, queue) => {
  const [event, array, order] = [new WebCLEvent(), new Uint8Array(2), []];
  queue.enqueueReadBuffer(bufferOf(context, counting(2)), false, 0, 2, array, null, event);
  event.setCallback(webcl.COMPLETE, (given) => order.push(given === event, ...array));
  queue.finish();
  order.push("script");
  await finished(queue);
  equal(order, ["script", true, 1, 2]);
});

check("releasing cancels a callback that is already due", async (context, queue) => {
  const event = context.createUserEvent();
  let called = false;
  event.setCallback(webcl.COMPLETE, () => (called = true));
  event.setStatus(webcl.COMPLETE);
  for (const until = Date.now() + 100; Date.now() < until; );
  event.release();
  await finished(queue);
  equal(called, false);
});

check("a callback may block, as in node-webcl", async (context, queue) => {
  const buffer = bufferOf(context, counting(2));
  equal(await new Promise((resolve) => queue.finish(() => resolve(contents(queue, buffer)))), [1, 2]);
});

check("a wait that nothing can end is refused", async (context, queue) => {
  const [gate, other] = [context.createUserEvent(), context.createUserEvent()];
  queue.enqueueWaitForEvents([gate]);
  other.setCallback(webcl.COMPLETE, () => gate.setStatus(webcl.COMPLETE)); // It cannot run while we block.
  other.setStatus(webcl.COMPLETE);
  equal(thrown(() => queue.finish()).name, "INVALID_OPERATION");
  await finished(queue);
});

check("native OpenCL and GL sharing cannot be had", () => {
  const [platform] = webcl.getPlatforms();
  const [device] = platform.getDevices();
  for (const name of ["WEBCL_native", "webcl_native", "WEBCL_NATIVE", ...(globalThis.window ? [] : ["KHR_gl_sharing", "KHR_GL_SHARING"])]) {
    equal([webcl, platform, device].map((each) => each.enableExtension(name)), [false, false, false]);
    equal(webcl.getExtension(name), null);
    equal([...webcl.getSupportedExtensions(), ...device.getInfo(webcl.DEVICE_EXTENSIONS).split(" ")].includes(name), false);
  }
  const context = webcl.createContext();
  equal(context.createProgramWithBinaries === undefined, true);
  const program = context.createProgram("kernel void jump(global int* a) { goto end; end: a[0] = 1; }");
  equal(thrown(() => program.build()).name, "BUILD_PROGRAM_FAILURE");
});

check("the older dialects work", async (context, queue) => {
  const buffer = bufferOf(context, new Float32Array([1, 2]));
  const [kernel, array, data] = [scaler(context), new Float32Array(2), { own: new Float32Array(1) }];
  kernel.setKernelArg(0, buffer);
  kernel.setArg(1, 3, WebCL.type.FLOAT);
  queue.enqueueNDRangeKernel(kernel, null, [2], null);
  const event = queue.enqueueReadBuffer(buffer, false, 0, 8, array, []);
  const given = await new Promise((resolve) => event.setCallback(WebCL.CL_COMPLETE, (...all) => resolve(all), data));
  equal([given[0].status, given[1] === data, ...array], [0, true, 3, 6]);
  equal(WebCL.createContext({ platform: WebCL.getPlatformIDs()[0] }) instanceof WebCLContext, true);
  equal(new WebCL.WebCLEvent() instanceof WebCLEvent, true);
});

check("a mapped view is written back", (context, queue) => {
  const buffer = bufferOf(context, counting(4));
  const view = queue.enqueueMapBuffer(buffer, true, webcl.MAP_READ | webcl.MAP_WRITE, 1, 2);
  view[0] += 10;
  queue.enqueueUnmapMemObject(buffer, view);
  queue.enqueueUnmapMemObject(buffer, queue.enqueueMapBuffer(buffer, true, webcl.MAP_READ, 0, 4));
  equal(contents(queue, buffer), [1, 12, 3, 4]);
});

if (typeof window === "undefined") runChecks();
