// Blocking messages on the two pipes that node.py hands to Node.
"use strict";

const fs = require("fs");
const { Worker } = require("worker_threads");

const DIED = "webcl: the Python side has died, so the script cannot go on\n";
const parent = process.ppid;
const [requests, replies] = JSON.parse(process.env.WEBCL_PIPES);
const outgoing = Buffer.allocUnsafeSlow(1 << 16);
const incoming = Buffer.allocUnsafeSlow(1 << 16);
let start = 0;
let end = 0;

function die() {
  fs.writeSync(2, DIED);
  process.removeAllListeners("exit"); // They may well call WebCL.
  process.exit(1);
}

// On a thread of its own, since the script may be busy, or blocked on its input, and never make another call.
function dieWithParent() {
  const watch = (parent, message) => setInterval(() => {
    if (process.ppid === parent) return;
    try {
      require("fs").writeSync(2, message);
    } finally {
      process.kill(process.pid, "SIGKILL");
    }
  }, 500);
  new Worker(`(${watch})(${parent}, ${JSON.stringify(DIED)})`, { eval: true, execArgv: [] }).unref();
}

// Reads or writes some of a range, and returns how many bytes that was.
function move(operation, pipe, bytes, from, to) {
  for (;;) {
    try {
      return operation(pipe, bytes, from, Math.min(to - from, 1 << 30), null) || die();
    } catch (error) {
      if (error.code === "EPIPE") die();
      if (error.code !== "EINTR") throw error;
    }
  }
}

function write(bytes, length) {
  for (let done = 0; done < length; ) done += move(fs.writeSync, requests, bytes, done, length);
}

// Fills `bytes` from the reply.
function read(bytes) {
  let done = incoming.copy(bytes, 0, start, end);
  start += done;
  while (done < bytes.length) done += move(fs.readSync, replies, bytes, done, bytes.length);
  return bytes;
}

function receive() {
  for (end = 0; end < 8; ) end += move(fs.readSync, replies, incoming, end, incoming.length);
  const length = incoming.readUInt32BE(0);
  start = 8;
  if (start + length > end) return { text: read(Buffer.allocUnsafe(length)).toString(), read };
  start += length;
  return { text: incoming.latin1Slice(8, start), read }; // Python writes its JSON in ASCII.
}

function exchange(text, arrays, size) {
  const room = 8 + text.length * 3;
  const message = room <= outgoing.length ? outgoing : Buffer.allocUnsafe(room);
  let length = 8 + message.write(text, 8);
  message.writeUInt32BE(length - 8, 0);
  message.writeUInt32BE(size, 4);
  const together = length + size <= message.length;
  if (together) {
    for (const array of arrays) {
      message.set(array, length);
      length += array.length;
    }
  }
  write(message, length);
  if (!together) for (const array of arrays) write(array, array.length);
  return receive();
}

module.exports = { exchange, receive, dieWithParent };
