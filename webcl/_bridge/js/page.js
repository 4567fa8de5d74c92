// The client's host in a browser. server.py puts this, with client.js, ahead of a page's own scripts.

const BATCH = 1 << 17; // Bytes.
const KEPT = 1 << 25; // The most bytes that are kept for the next message.
const STOPPED = "webcl: the Python side has stopped; start `webcl run` again";

function startPage(settings) {
  const { XMLHttpRequest, fetch, queueMicrotask, setInterval } = window; // Taken now, since a page may replace them.
  const later = window.setTimeout.bind(window);
  const videos = new WeakMap();
  const encoder = new TextEncoder();
  let videoCount = 0;
  let session;
  let leaving = false;
  let outgoing = new Uint8Array(BATCH * 2);
  let incoming = new Uint8Array(BATCH); // Both are reused, since fresh memory costs more than filling it.
  let length = 0;
  document.currentScript.remove(); // Pages find their kernels by counting scripts.

  function post(path, body) {
    const request = new XMLHttpRequest();
    request.open("POST", `${settings.address}/${path}`, false);
    try {
      request.send(body);
    } catch {
      if (leaving) throw new Error("webcl: while a page is being left, the browser lets no call wait for a result");
      showNotice();
      throw new Error(STOPPED);
    }
    if (request.status !== 200) throw new Error(`webcl: ${request.responseText}`);
    return request.responseText;
  }

  function append(text, arrays, size) {
    const room = length + 8 + text.length * 3 + size;
    if (room > outgoing.length) {
      const earlier = outgoing.subarray(0, length);
      (outgoing = new Uint8Array(room + BATCH)).set(earlier);
    }
    const { written } = encoder.encodeInto(text, outgoing.subarray(length + 8));
    const header = new DataView(outgoing.buffer, length);
    header.setUint32(0, written);
    header.setUint32(4, size);
    length += 8 + written;
    for (const array of arrays) {
      outgoing.set(array, length);
      length += array.length;
    }
  }

  // Returns whether the batch is full. At the latest, it goes once the script that made it has returned.
  function postpone(text, arrays, size) {
    if (!length && !leaving) queueMicrotask(flushBatch);
    append(text, arrays, size);
    return length > BATCH && !leaving;
  }

  function flushBatch() {
    if (length && !leaving) client.flush();
  }

  function exchange(text, arrays, size) {
    session ??= post("open");
    const before = length;
    append(text, arrays, size);
    const body = outgoing.subarray(0, length);
    length = leaving ? before : 0; // If the page stays after all, its batch is still to be sent.
    const reply = fromBase64(post(`call/${session}`, body));
    length = 0;
    if (outgoing.length > KEPT) outgoing = new Uint8Array(BATCH * 2);
    if (incoming.length > KEPT) incoming = new Uint8Array(BATCH);
    let at = 8 + new DataView(reply.buffer).getUint32(0);
    const read = (bytes) => bytes.set(reply.subarray(at, (at += bytes.length)));
    return { text: new TextDecoder().decode(reply.subarray(8, at)), read };
  }

  function fromBase64(text) {
    if (incoming.length < text.length) incoming = new Uint8Array(text.length);
    if (incoming.setFromBase64) return incoming.subarray(0, incoming.setFromBase64(text).written);
    const characters = atob(text);
    for (let index = 0; index < characters.length; index++) incoming[index] = characters.charCodeAt(index);
    return incoming.subarray(0, characters.length);
  }

  function showNotice() {
    if (window !== top || document.getElementById("webcl-stopped")) return;
    const notice = document.createElementNS("http://www.w3.org/1999/xhtml", "div");
    Object.assign(notice, { id: "webcl-stopped", role: "alert", textContent: STOPPED });
    notice.style.cssText = `all: initial; position: fixed; inset: 0 0 auto; z-index: 2147483647; padding: 1em;
      background: #8b0000; color: white; font: 16px sans-serif; text-align: center`;
    document.documentElement.append(notice);
  }

  // A page that makes no call, or catches every error, would never show that its server has gone.
  // It is an interval, so that whoever waits for a page's timeouts to run out does not wait for this.
  function watchServer() {
    setInterval(() => fetch(`${settings.address}/alive`).catch(() => leaving || showNotice()), 1000);
  }

  // The terminal gets each uncaught error once, and all that a script logs, as it would from Node.
  function echoConsole() {
    const print = (text) => leaving || post("print", text.slice(0, 1 << 20));
    const seen = new Set();
    const uncaught = (text) => seen.size < 100 && !seen.has(text) && seen.add(text) && print(text);
    addEventListener("error", (event) => {
      const place = `${event.filename.replace(/^.*?\/\/.*?\/.*?(?=\/)/, "")}:${event.lineno}`; // Within the folder.
      later(() => event.defaultPrevented || uncaught(`${event.message} (${place})`));
    });
    addEventListener("unhandledrejection", (event) => uncaught(`Uncaught (in promise) ${event.reason}`));
    for (const name of settings.script ? ["log", "info", "warn", "error"] : []) {
      const original = console[name];
      console[name] = (...values) => {
        original(...values);
        print(values.map(String).join(" "));
      };
    }
  }

  // The browser throws a SecurityError here for a picture from another origin, as the extensions require.
  function drawn(source, width, height) {
    const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
    context.drawImage(source, 0, 0, width, height);
    return context.getImageData(0, 0, width, height).data;
  }

  function painter(canvas) {
    const context = canvas.getContext("2d");
    return context && ((change) => {
      if (!canvas.width || !canvas.height) return change(new Uint8Array(0));
      const image = context.createImageData(canvas.width, canvas.height);
      try {
        image.data.set(context.getImageData(0, 0, canvas.width, canvas.height).data);
      } catch {
        // A canvas that has shown another origin's picture can be written, but not read.
      }
      change(new Uint8Array(image.data.buffer));
      context.putImageData(image, 0, 0);
    });
  }

  function picture(value, type) {
    let { width, height } = value;
    let loaded = true;
    let video;
    if (type === "HTMLImageElement") {
      loaded = value.complete && value.naturalWidth > 0;
    } else if (type === "HTMLVideoElement") {
      loaded = value.readyState >= value.HAVE_CURRENT_DATA;
      width ||= value.videoWidth;
      height ||= value.videoHeight;
      if (!videos.has(value)) videos.set(value, ++videoCount);
      video = videos.get(value);
    } else if (type !== "ImageData" && type !== "HTMLCanvasElement") {
      return null;
    }
    return {
      facts: { type, size: [width, height], loaded, video },
      pixels: () => (type === "ImageData" ? value.data : drawn(value, width, height)),
      painter: () => type === "HTMLCanvasElement" && painter(value),
    };
  }

  const { address, code, entry, script, tracing } = settings;
  const send = tracing ? startTracing(window, tracing, exchange, (file) => file.startsWith(address)) : exchange;
  const timers = tracing && watchTimers();
  const noting = (...request) => {
    const reply = send(...request);
    timers.note();
    return reply;
  };
  const host = { exchange: timers ? noting : send, later, picture, webgl: watchWebGL(), isLeaving: () => leaving };
  host.postpone = (text, ...rest) => postpone(tracing ? send.marked(text) : text, ...rest);
  const client = installWebCL(window, { ...settings, ...host });
  if (settings.echo) echoConsole();
  if (script) {
    addEventListener("load", () => runScript(script, address, code, client));
  } else if (code !== null && window === top && decodeURIComponent(location.pathname) === entry) {
    addEventListener("load", () => later(`${code}\n//# sourceURL=--eval`)); // After the page's own handlers.
  }
  // For whoever drives a browser without a window.
  window[Symbol.for("webcl.settle")] = () => client.settle() || timers?.isDue();
  if (window === top) watchServer();
  for (const type of ["beforeunload", "pagehide"]) {
    addEventListener(type, (event) => {
      leaving = true;
      later(() => { // The page has stayed, or come back.
        leaving = false;
        flushBatch();
      });
      const isFinal = type === "pagehide" && !event.persisted;
      if (session && isFinal) navigator.sendBeacon(`${settings.address}/close/${session}`);
    }, { capture: true });
  }
}
