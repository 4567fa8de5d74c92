// The steps that bridge.py runs both in Node and in a page. It prints the median seconds that each took, as JSON.
"use strict";

const [ROUNDS, LAUNCHES, SIZE] = [11, 1000, 4 << 20];

const context = webcl.createContext();
const queue = context.createCommandQueue();
const written = new Uint8Array(SIZE).map((_, index) => index % 251);
const read = new Uint8Array(SIZE);
const large = context.createBuffer(webcl.MEM_READ_WRITE, SIZE, written);
const total = context.createBuffer(webcl.MEM_READ_WRITE, 4);
const program = context.createProgram("kernel void add(global float* total, float k) { *total += k; }");
program.build();
const kernel = program.createKernel("add");
kernel.setArg(0, total);

const steps = {
  loop() {
    for (let launch = 0; launch < LAUNCHES; launch++) {
      kernel.setArg(1, new Float32Array([launch]));
      queue.enqueueNDRangeKernel(kernel, 1, null, [1]);
    }
    queue.finish();
  },
  read: () => queue.enqueueReadBuffer(large, true, 0, SIZE, read),
};
if (typeof window === "object") {
  steps.bare = () => { // The usual way to get bytes from a blocking request: one character for each.
    const [request, bytes] = [new XMLHttpRequest(), new Uint8Array(SIZE)];
    request.open("GET", "bytes", false);
    request.overrideMimeType("text/plain; charset=x-user-defined");
    request.send();
    const text = request.responseText;
    for (let at = 0; at < SIZE; at++) bytes[at] = text.charCodeAt(at);
  };
}

const times = Object.fromEntries(Object.keys(steps).map((name) => [name, []]));
for (let round = 0; round <= ROUNDS; round++) {
  for (const [name, step] of Object.entries(steps)) {
    const start = performance.now();
    step();
    if (round) times[name].push((performance.now() - start) / 1000 / (name === "loop" ? LAUNCHES : 1));
  }
}

const sum = new Float32Array(1);
queue.enqueueReadBuffer(total, true, 0, 4, sum);
if (sum[0] !== ((ROUNDS + 1) * LAUNCHES * (LAUNCHES - 1)) / 2) throw new Error("a launch was lost");
if (read.some((byte, at) => byte !== written[at])) throw new Error("the bytes that were read are wrong");
console.log(JSON.stringify(times, (name, value) => (name ? value.sort((a, b) => a - b)[ROUNDS >> 1] : value)));
globalThis.close?.();
