// Stands in for node-webgl, in a browser. That imitates a browser itself, so this only maps its ways onto the real one.

function nodeWebGL(exit) {
  const canvas = document.createElement("canvas");
  canvas.style.display = "block";
  let gl;

  // AntTweakBar's panel is not drawn: any member is there, and does nothing.
  const nothing = new Proxy(function () {}, {
    get: (target, name) => (name === Symbol.toPrimitive ? () => 0 : nothing),
    apply: () => nothing,
    construct: () => nothing,
  });

  // Its rows run upwards, and the image itself may be given wherever its bytes are wanted.
  class NodeImage {
    #source = "";

    get src() { return this.#source; }

    set src(file) {
      this.#source = file;
      const element = Object.assign(new Image(), { src: urlOf(file) });
      element.onerror = () => {
        throw new Error(`node-webgl: cannot load ${file}`);
      };
      element.onload = () => {
        const { naturalWidth: width, naturalHeight: height } = element;
        const context = new OffscreenCanvas(width, height).getContext("2d");
        context.setTransform(1, 0, 0, -1, 0, height);
        context.drawImage(element, 0, 0);
        const data = new Uint8Array(context.getImageData(0, 0, width, height).data.buffer);
        Object.assign(this, { width, height, pitch: width * 4, data, [Symbol.for("webcl.bytes")]: data });
        this.onload?.(file);
      };
    }

    on(name, listener) { this[`on${name}`] = listener; }
  }

  // Where desktop OpenGL, which node-webgl passed its calls to, allows more than WebGL does.
  const amendments = {
    shaderSource(shader, source) {
      const isVertex = gl.getShaderParameter(shader, gl.SHADER_TYPE) === gl.VERTEX_SHADER;
      if (isVertex) return [shader, source.replace(/\bvoid\s+main\s*\([^)]*\)\s*\{/, "$& gl_PointSize = 1.0;")];
      return [shader, /\bprecision\b/.test(source) ? source : `precision highp float;\n${source}`];
    },
    texImage2D(...args) {
      const image = args.at(-1);
      if (!(image instanceof NodeImage)) return args;
      return [...args.slice(0, 3), image.width, image.height, 0, ...args.slice(-3, -1), image.data];
    },
    texSubImage2D: (...args) =>
      args[8] === null && gl.getParameter(gl.PIXEL_UNPACK_BUFFER_BINDING) ? [...args.slice(0, 8), 0] : args,
  };

  function getContext() {
    if (gl) return gl;
    gl = canvas.getContext("webgl2", { alpha: false, antialias: false, preserveDrawingBuffer: true });
    if (!gl) throw new Error("node-webgl: this browser has no WebGL 2");
    for (const [name, amend] of Object.entries(amendments)) {
      const original = gl[name].bind(gl);
      gl[name] = (...args) => original(...amend(...args));
    }
    return gl;
  }

  // The canvas keeps its size, so there is no `resize`.
  const listen = (name, listener) => name !== "resize" && addEventListener(name, listener);

  // In node-webgl the document is also the canvas.
  const platform = {
    AntTweakBar: nothing,
    ratio: 1,
    get width() { return canvas.width; },
    get height() { return canvas.height; },
    set width(width) { canvas.width = width; },
    set height(height) { canvas.height = height; },
    set onkeydown(listener) { listen("keydown", listener); },
    set onkeyup(listener) { listen("keyup", listener); },
    setTitle: (title) => void (document.title = title),
    setIcon() {},
    flip() {},
    getContext,
    on: listen,
    addEventListener: listen,
    removeEventListener: (name, listener) => removeEventListener(name, listener),
    requestAnimationFrame: (draw) => requestAnimationFrame(draw),
    getElementById: (name) => platform.createElement(name),
    createElement(name, width, height) {
      if (!/canvas/i.test(name)) return null;
      document.body.append(Object.assign(canvas, { width: width || 800, height: height || 800 }));
      return platform;
    },
  };
  addEventListener("keydown", (event) => event.key === "Escape" && exit(0));
  return { document: () => platform, Image: NodeImage };
}
