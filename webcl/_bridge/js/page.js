// The client's host in a browser. server.py puts this, with client.js, ahead of a page's own scripts.

function startPage(settings) {
  const { XMLHttpRequest } = window; // Taken now, since a page may replace them.
  const later = window.setTimeout.bind(window);
  const videos = new WeakMap();
  let videoCount = 0;
  let session;
  document.currentScript.remove(); // Pages find their kernels by counting scripts.

  function post(path, body) {
    const request = new XMLHttpRequest();
    request.open("POST", `${settings.address}/${path}`, false);
    request.overrideMimeType("text/plain; charset=x-user-defined"); // A blocking request can only give text.
    try {
      request.send(body);
    } catch {
      throw new Error("webcl: the Python side has stopped; start `webcl run` again");
    }
    if (request.status !== 200) throw new Error(`webcl: ${request.responseText}`);
    return request.responseText;
  }

  function exchange(text, arrays, size) {
    session ??= post("open");
    const encoded = new TextEncoder().encode(text);
    const message = new Uint8Array(8 + encoded.length + size);
    new DataView(message.buffer).setUint32(0, encoded.length);
    new DataView(message.buffer).setUint32(4, size);
    let at = 8;
    for (const piece of [encoded, ...arrays]) {
      message.set(piece, at);
      at += piece.length;
    }
    return replyIn(post(`call/${session}`, message));
  }

  // The low byte of each character is a byte of the message.
  function replyIn(characters) {
    let at = 0;
    const read = (bytes) => {
      const from = at;
      for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(from + index);
      at += bytes.length;
      return bytes;
    };
    at = 8 + new DataView(read(new Uint8Array(8)).buffer).getUint32(0);
    return { text: characters.slice(8, at), read };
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

  const { address, code, entry, tracing } = settings;
  const send = tracing ? startTracing(window, tracing, exchange, (file) => file.startsWith(address)) : exchange;
  const timers = tracing && watchTimers();
  const noting = (...request) => {
    const reply = send(...request);
    timers.note();
    return reply;
  };
  const { settle } = installWebCL(window, { ...settings, exchange: timers ? noting : send, later, picture });
  if (code !== null && window === top && decodeURIComponent(location.pathname) === entry) {
    addEventListener("load", () => later(`${code}\n//# sourceURL=--eval`)); // After the page's own handlers.
  }
  window[Symbol.for("webcl.settle")] = () => settle() || timers?.isDue(); // For whoever drives a browser without a window.
  addEventListener("pagehide", (event) => {
    if (session && !event.persisted) navigator.sendBeacon(`${settings.address}/close/${session}`);
  });
}
