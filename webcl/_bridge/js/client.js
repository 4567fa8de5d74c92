// WebCL for JavaScript. Every call goes to the Python library, so this file holds no rule of WebCL: it makes the
// classes that the table names, and moves values. protocol.py and values.py describe the messages.
"use strict";

// Defines WebCL's names on `scope`. The host gives:
//   table, limits     from the Python side
//   exchange(text, arrays, size)   sends a request, and returns the reply as {text, read(bytes)}
//   postpone(text, arrays, size)   puts a request ahead of the next, if the host batches them
//   isLeaving()                    whether the page is being left, when it cannot make a blocking request
//   webgl                          what webgl.js returns, in a page
//   later(task, milliseconds)      a timer
//   picture(value, type)           {facts, pixels(), painter()} for a canvas or the like, if there are any
function installWebCL(scope, host) {
  const { table, limits: [textLimit, byteLimit] } = host;
  const BYTES = Symbol.for("webcl.bytes"); // What stands for an image of node-webgl.
  const classes = {};
  const states = new WeakMap(); // For each WebCL object: its id, and the object that it came from.
  const objects = new Map(); // Weakly, by id.
  const permanent = []; // Those with no `release`, so that they keep whatever properties they are given.
  const calls = new Map(); // The arguments of each call whose callback may still come.
  const reads = new Map(); // Where each read that has not ended will put its bytes.
  const views = new WeakMap(); // The number of each array that came from mapping a buffer.
  const shapes = new Set(); // Of the calls that are sure to succeed: see repeats.py.
  const freePlaces = new Map(); // For each method, the argument that some of its shapes leave free.
  let dropped = [];
  let serial = 0;
  let inCallback = false;
  let due = 0;

  const collector = new FinalizationRegistry((id) => {
    if (objects.has(id) && !objects.get(id).deref()) {
      objects.delete(id);
      dropped.push(id);
    }
  });

  class WebCLException extends Error {
    constructor(message, name, code) {
      super(message);
      Object.assign(this, { name, code });
    }

    get description() { return this.message; } // As node-webcl had it.
    set description(value) { define(this, "description", value); }
  }

  // Values

  const typeOf = (value) => Object.prototype.toString.call(value).slice(8, -1);
  const bytesOf = (view) =>
    view.buffer ? new Uint8Array(view.buffer, view.byteOffset, view.byteLength) : new Uint8Array(view);

  // Adds bytes to the request, at a multiple of 8, and returns that place.
  function attach(request, bytes) {
    const padding = -request.size & 7;
    if (padding) request.arrays.push(new Uint8Array(padding));
    request.arrays.push(bytes);
    request.size += padding + bytes.length;
    return request.size - bytes.length;
  }

  // `index` is the argument's position, or the enclosing one's. WebCL nests values two deep at most.
  function encode(value, request, index, depth) {
    if (typeof value === "number") {
      if (Object.is(value, -0)) return { kind: "number", text: "-0" };
      return Number.isFinite(value) ? value : { kind: "number", text: String(value) };
    }
    if (value === null || value === undefined) return null;
    if (typeof value === "string" || typeof value === "boolean") return value;
    if (ArrayBuffer.isView(value)) return encodeArray(value, value[Symbol.toStringTag], request, index, depth);
    const state = states.get(value);
    if (state) {
      state.source ??= request.target;
      return state.gl && request.method.gl ? { id: state.id, gl: encodeGL(state.gl, request) } : { id: state.id };
    }
    const type = typeOf(value);
    if (typeof value === "function" && depth === 0) return { kind: "function", call: request.number, index };
    if (type === "ArrayBuffer") return encodeArray(value, type, request, index, depth);
    if (host.webgl && /^WebGL(2?RenderingContext|Buffer|Renderbuffer|Texture)$/.test(type)) {
      const part = request.method.part?.map((at) => Math.trunc(request.args[at])).join() ?? "";
      return encodeGL((request.gl = { object: value, type, part }), request);
    }
    if (depth > 1) return { kind: "other", type };
    if (type === "Array") return Array.from(value, (element) => encode(element, request, index, depth + 1));
    if (type === "Object") {
      const members = Object.create(null);
      for (const key in value) {
        if (value[key] !== undefined) members[key] = encode(value[key], request, index, depth + 1);
      }
      return { kind: "dictionary", members };
    }
    const picture = depth === 0 && !request.method.callback && host.picture?.(value, type);
    return picture ? encodePicture(picture, request, index) : { kind: "other", type };
  }

  // A buffer's bytes go when it is first shared, and any object's when it is acquired.
  function encodeGL({ object, type, part }, request) {
    const isRead = request.method.gl ? request.method.gl === "read" : type === "WebGLBuffer";
    return host.webgl.encode(object, type, isRead ? part : undefined, (bytes) => attach(request, bytes));
  }

  function encodeArray(array, type, request, index, depth) {
    const { method, args } = request;
    const bytes = array.byteLength ? bytesOf(array) : new Uint8Array(0); // It may be detached.
    const encoded = { array: type, length: array.length ?? bytes.length, at: 0 };
    if (depth === 0 && index >= method.fills && !request.destination) {
      request.destination = destinationIn(bytes);
      return { ...encoded, sent: 0, read: request.number };
    }
    if (method.callback) return { ...encoded, sent: 0 }; // It is user data, and stays here.
    const count = depth === 0 && index > method.count ? Math.trunc(Number(args[method.count])) : NaN;
    const part = count >= 0 && count < bytes.length;
    encoded.at = attach(request, part ? bytes.subarray(0, count) : bytes);
    if (part) encoded.sent = count;
    if (method.memory === "unmap") encoded.view = views.get(array);
    if (method.memory === "write") {
      for (const [number, { bytes: unread }] of reads) {
        if (unread?.buffer === bytes.buffer) encoded.within = [number, bytes.byteOffset - unread.byteOffset];
      }
    }
    return encoded;
  }

  function destinationIn(bytes) {
    return { bytes, update: (change) => change(bytes) };
  }

  function encodePicture({ facts, pixels, painter }, request, index) {
    const encoded = { kind: "picture", ...facts, at: 0, sent: 0 };
    const size = facts.size[0] * facts.size[1] * 4;
    const paint = index >= request.method.fills && !request.destination && painter();
    if (paint) {
      request.destination = { update: paint };
      encoded.read = request.number;
    } else if (facts.loaded && size && size <= byteLimit) {
      const bytes = bytesOf(pixels());
      Object.assign(encoded, { at: attach(request, bytes), sent: bytes.length });
    }
    return encoded;
  }

  function decode(value, source, args) {
    if (value === null || typeof value !== "object") return value;
    if (Array.isArray(value)) return value.map((element) => decode(element, source, args));
    if (value.kind === "number") return Number(value.text);
    if (value.kind === "gl") return host.webgl.find(value.number);
    if (value.kind === "view") return value.array;
    if (value.kind === "argument") return args[value.index];
    if (value.kind === "dictionary") {
      return Object.fromEntries(Object.entries(value.members).map(([key, member]) => [key, decode(member, source)]));
    }
    return objects.get(value.id)?.deref() ?? adopt(Object.create(classes[value.interface].prototype), value.id, source);
  }

  function adopt(object, id, source) {
    states.set(object, { id, source });
    objects.set(id, new WeakRef(object));
    if (object.release) collector.register(object, id);
    else permanent.push(object);
    return object;
  }

  // Requests

  // A call's shape, in which the argument at `free` has lost its numbers. Null if it is too long to be worth keeping.
  function shapeOf({ id, name, args, encoded }, free) {
    const parts = [id, name, free];
    for (const [index, value] of encoded.entries()) {
      const array = value?.array;
      if (index === free) parts.push(array ? value : Array.isArray(value) ? value.map(blank) : blank(value));
      else if (array && value.length > 16) return null;
      else parts.push(array ? [value, Array.from(bytesOf(args[index]))] : value);
    }
    return JSON.stringify(parts);
  }

  const blank = (value) => (typeof value === "number" ? 0 : value);

  function canWait(request) {
    if (!host.postpone || request.destination) return false;
    if (request.method.void && host.isLeaving()) return true;
    const free = freePlaces.get(request.name);
    return shapes.size > 0 && ((free !== undefined && shapes.has(shapeOf(request, free))) || shapes.has(shapeOf(request, -1)));
  }

  function learn({ forget, free }, request) {
    if (forget || shapes.size > 10000) shapes.clear();
    if (free === undefined) return;
    if (free >= 0) freePlaces.set(request.name, free);
    const shape = shapeOf(request, free);
    if (shape) shapes.add(shape);
  }

  // `request` is that of a call.
  function send(verb, id, name, request) {
    const { encoded = [], arrays = [], size = 0 } = request ?? {};
    const text = JSON.stringify([verb, id, name, encoded, inCallback, dropped]);
    if (size > byteLimit || text.length * 3 > textLimit) {
      const rule = `a call may carry ${byteLimit} bytes of arrays and ${Math.floor(textLimit / 3)} characters`;
      const message = `${name}: ${rule}, got ${size} and ${text.length}; split it into several`;
      throw new WebCLException(message, "OUT_OF_HOST_MEMORY", table.constants.OUT_OF_HOST_MEMORY);
    }
    if (dropped.length) dropped = [];
    if (request && canWait(request)) {
      if (host.isLeaving()) shapes.clear(); // It may be a `release`, whose news will not come.
      if (host.postpone(text, arrays, size)) send("more", 0, "");
      return null;
    }
    const reply = host.exchange(text, arrays, size);
    const [result, news] = JSON.parse(reply.text);
    due = news?.due ?? 0;
    if (result?.kind === "view") {
      result.array = viewOf(request.args[0], result);
      views.set(result.array, result.read);
      reads.set(result.read, destinationIn(result.array));
    }
    if (!news) return result;
    learn(news, request);
    for (const place of news.landed ?? []) land(reply, ...place);
    for (const [number, part, length] of news.painted ?? []) {
      const bytes = new Uint8Array(length);
      reply.read(bytes);
      host.webgl.write(number, part, bytes);
    }
    for (const number of news.forgotten ?? []) if (verb !== "poll" || number !== result?.[0]) calls.delete(number);
    for (const finding of news.findings ?? []) console.warn(`webcl: warning: ${finding}`);
    if (news.more) send("more", 0, "");
    if (!news.error) return result;
    const { type, message, name: errorName, code } = news.error;
    if (type === "WebCLException") throw new WebCLException(message, errorName, code);
    throw type === "TypeError" ? new TypeError(message) : new Error(message);
  }

  // A mapped range is part of the array that its buffer uses, for as long as the program has that.
  function viewOf(buffer, { start, size }) {
    const { memory, offset } = states.get(buffer);
    const whole = start !== null && memory?.deref();
    return whole?.byteLength ? new Uint8Array(whole, offset + start, size) : new Uint8Array(size);
  }

  // Puts the bytes of a read that has ended in their place. The array may have been detached since.
  function land(reply, number, start, width, rows, slices, rowPitch, slicePitch) {
    const destination = reads.get(number);
    reads.delete(number);
    if (!width) return;
    destination.update((bytes) => {
      for (let slice = 0; slice < slices; slice++) {
        for (let row = 0; row < rows; row++) {
          const at = start + slice * slicePitch + row * rowPitch;
          reply.read(at + width <= bytes.length ? bytes.subarray(at, at + width) : new Uint8Array(width));
        }
      }
    });
  }

  function idOf(target) {
    const state = states.get(target);
    if (!state) throw new TypeError("Illegal invocation");
    return state.id;
  }

  function call(target, name, method, args) {
    args = host.webgl ? args.map((value) => value?.[BYTES] ?? value) : args;
    while (args.length > method.required && args[args.length - 1] === undefined) args.pop();
    const number = ++serial;
    const request = { target, id: idOf(target), name, method, args, number, arrays: [], size: 0, destination: null };
    request.encoded = args.map((value, index) => encode(value, request, index, 0));
    if (args.some((value) => typeof value === "function")) calls.set(number, { target, args });
    if (request.destination) reads.set(number, request.destination);
    try {
      const result = decode(send("call", request.id, name, request), target);
      if (request.gl && states.has(result)) states.get(result).gl = request.gl;
      const array = states.has(result) && args.find(ArrayBuffer.isView);
      if (array) Object.assign(states.get(result), { memory: new WeakRef(array.buffer), offset: array.byteOffset });
      return result === null && method.void ? undefined : result;
    } catch (error) {
      calls.delete(number);
      reads.delete(number);
      Error.captureStackTrace?.(Object(error), target?.[name]); // It then starts at the program's own line.
      throw error;
    } finally {
      if (calls.size || reads.size) watch(0);
    }
  }

  // Callbacks. Python cannot interrupt JavaScript, so while any may come, a timer asks: often at first.

  let timer = { pause: Infinity };

  function watch(pause) {
    if (timer.pause <= pause) return;
    const own = (timer = { pause });
    host.later(() => {
      if (timer !== own) return;
      timer = { pause: Infinity };
      try {
        runCallbacks();
      } finally {
        if (calls.size || reads.size) watch(due ? 0 : Math.min(pause + 1, 50));
      }
    }, pause);
  }

  // Runs those that are due now. Any that they bring about wait for another turn of the event loop.
  function runCallbacks() {
    for (let left = Infinity; left > 0; left--) {
      const next = send("poll", 0, "");
      if (!next) return;
      left = Math.min(left, due + 1);
      const [number, index, values] = next;
      const record = calls.get(number);
      calls.delete(number);
      inCallback = true;
      try {
        record?.args[index].apply(undefined, decode(values, record.target, record.args));
      } finally {
        inCallback = false;
      }
    }
  }

  // Waits for the work in flight until a callback is due, and runs it. Returns false if none will come.
  function settle() {
    if (!(calls.size || reads.size) || !send("settle", 0, "")) return false;
    runCallbacks();
    return true;
  }

  // Interfaces

  function define(target, name, value) {
    Object.defineProperty(target, name, { value, writable: true, configurable: true });
  }

  function makeClass(name, { inherits, constructible, methods, attributes }) {
    const Class = function () {
      if (new.target && name === "WebCL" && !table.strict) return webcl; // The first drafts had to make it.
      if (!new.target || !constructible) throw new TypeError("Illegal constructor");
      adopt(this, send("new", 0, name).id);
    };
    Object.defineProperty(Class, "name", { value: name });
    if (inherits) Object.setPrototypeOf(Class.prototype, classes[inherits].prototype);
    define(Class.prototype, Symbol.toStringTag, name);
    for (const [member, method] of Object.entries(methods)) {
      Object.assign(Class.prototype, { [member](...args) { return call(this, member, method, args); } });
    }
    for (const member of attributes) {
      Object.defineProperty(Class.prototype, member, {
        get() { return decode(send("get", idOf(this), member), this); },
        set(value) { define(this, member, value); },
        configurable: true,
      });
    }
    return Class;
  }

  for (const [name, row] of Object.entries(table.interfaces)) classes[name] = makeClass(name, row);
  const { WebCL } = classes;
  const webcl = decode({ id: 0, interface: "WebCL" });
  for (const [name, value] of Object.entries(table.constants)) {
    for (const holder of [WebCL, WebCL.prototype]) Object.defineProperty(holder, name, { value, enumerable: true });
  }
  const globals = { WebCLException };
  for (const [name, { hidden }] of Object.entries(table.interfaces)) if (!hidden) globals[name] = classes[name];
  if (!table.strict) { // Before 1.0, `WebCL` was the object itself, and held the classes.
    for (const name of Object.keys(table.interfaces.WebCL.methods)) WebCL[name] = webcl[name].bind(webcl);
    const held = { ...globals };
    for (const [path, group] of Object.entries(table.groups)) {
      (path.includes(".") ? held : globals)[path.split(".").pop()] = group;
    }
    for (const holder of [WebCL, WebCL.prototype]) Object.assign(holder, held);
  }
  for (const [name, value] of Object.entries({ ...globals, webcl })) define(scope, name, value);
  if (!table.strict) { // After `WebCL = require("node-webcl")` it must still serve as both the object and its class.
    const set = (value) => value === webcl || define(scope, "WebCL", value);
    Object.defineProperty(scope, "WebCL", { get: () => WebCL, set });
  }
  return { webcl, decode, settle, flush: () => send("more", 0, "") };
}

if (typeof module === "object") module.exports = installWebCL;
