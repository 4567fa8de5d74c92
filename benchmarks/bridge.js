// The Node side of bridge.py, which times these steps.
"use strict";

const fs = require("fs");

const [requests, replies] = JSON.parse(process.env.WEBCL_PIPES);
const [rounds, calls, smallSize, largeSize] = process.argv.slice(3).map(Number);
require(process.argv[2]);

const context = webcl.createContext();
const queue = context.createCommandQueue();
const buffer = context.createBuffer(webcl.MEM_READ_WRITE, largeSize);
const program = context.createProgram("kernel void set(global float* a, float k) { a[0] = k; }");
program.build();
const kernel = program.createKernel("set");

const small = new Uint8Array(smallSize);
const written = new Uint8Array(largeSize).map((_, index) => index % 251);
const read = new Uint8Array(largeSize);

function bare(request, reply) {
  for (let at = 0; at < request.length; ) at += fs.writeSync(requests, request, at, request.length - at);
  for (let at = 0; at < reply.length; ) at += fs.readSync(replies, reply, at, reply.length - at, null);
}

for (let round = 0; round < rounds; round++) {
  for (let call = 0; call < calls; call++) bare(small, small);
  for (let call = 0; call < calls; call++) buffer.getInfo(webcl.MEM_SIZE);
  for (let call = 0; call < calls; call++) kernel.setArg(1, new Float32Array([call]));
  for (let call = 0; call < calls; call++) kernel.setArg(1, round * calls + call);
}
for (let round = 0; round < rounds; round++) {
  bare(written, small);
  queue.enqueueWriteBuffer(buffer, true, 0, largeSize, written);
  bare(small, read);
  queue.enqueueReadBuffer(buffer, true, 0, largeSize, read);
}
process.exit(Buffer.compare(written, read) ? 1 : 0);
