// Copying to and from a page's WebGL objects, for KHR_gl_sharing. webgl.py describes what is sent.
//
// WebGL tells neither a texture's size nor, before version 2, a buffer's bytes. So the calls that give an object its
// storage are watched from the start. Every copy leaves the context's state as it found it.

function watchWebGL() {
  const numbers = new WeakMap();
  const byNumber = new Map();
  const facts = new WeakMap(); // For each object: its `gl` and `storage`, and a buffer's `point` and `bytes`.
  const collector = new FinalizationRegistry((number) => byNumber.delete(number));
  const painters = new WeakMap();
  let count = 0;

  const isSecond = (gl) => "texStorage2D" in gl;
  const isFace = (gl, target) => target !== gl.TEXTURE_2D;
  const pointOf = (gl, target) => (isFace(gl, target) ? gl.TEXTURE_CUBE_MAP : gl.TEXTURE_2D);
  const textureAt = (gl, target) => gl.getParameter(isFace(gl, target) ? gl.TEXTURE_BINDING_CUBE_MAP : gl.TEXTURE_BINDING_2D);
  const facesOf = (gl, point) => (isFace(gl, point) ? [0, 1, 2, 3, 4, 5].map((n) => gl.TEXTURE_CUBE_MAP_POSITIVE_X + n) : [point]);

  function factsOf(gl, object) {
    if (object && !facts.has(object)) facts.set(object, { gl, storage: {} });
    return facts.get(object) ?? { storage: {} };
  }

  function formatOf(gl, internal, type) {
    if (internal === gl.RGBA && type === gl.FLOAT) return "floats";
    if (internal === gl.RGBA) return type === gl.UNSIGNED_BYTE ? "bytes" : "other";
    return { 0x8058: "bytes", 0x8814: "floats" }[internal] ?? "other"; // RGBA8 and RGBA32F.
  }

  // Watching

  const shadowAt = (gl, target) =>
    factsOf(gl, gl.getParameter(target === gl.ARRAY_BUFFER ? gl.ARRAY_BUFFER_BINDING : gl.ELEMENT_ARRAY_BUFFER_BINDING));
  const bytesIn = (data) => new Uint8Array(data.buffer ?? data, data.byteOffset ?? 0, data.byteLength);
  const setLevel = (gl, target, level, layout) => (factsOf(gl, textureAt(gl, target)).storage[[target, level]] = layout);
  const halved = ([width, height, format], level) => [width >> level || 1, height >> level || 1, format];

  const watchers = {
    bindBuffer: (gl, target, buffer) => (factsOf(gl, buffer).point ??= target),
    bindRenderbuffer: (gl, target, renderbuffer) => factsOf(gl, renderbuffer),
    bufferData(gl, target, data) {
      if (isSecond(gl) || data === null) return;
      shadowAt(gl, target).bytes = typeof data === "object" ? bytesIn(data).slice() : new Uint8Array(Math.max(0, data));
    },
    bufferSubData(gl, target, offset, data) {
      const bytes = !isSecond(gl) && shadowAt(gl, target).bytes;
      if (bytes && offset >= 0 && offset + data.byteLength <= bytes.length) bytes.set(bytesIn(data), offset);
    },
    texImage2D(gl, target, level, internal, ...rest) {
      const source = rest.length < 6 && rest[2];
      const width = source ? source.naturalWidth ?? source.videoWidth ?? source.width : rest[0];
      const height = source ? source.naturalHeight ?? source.videoHeight ?? source.height : rest[1];
      setLevel(gl, target, level, [width | 0, height | 0, formatOf(gl, internal, rest[source ? 1 : 4])]);
    },
    copyTexImage2D: (gl, target, level, internal, x, y, width, height) =>
      setLevel(gl, target, level, [width | 0, height | 0, formatOf(gl, internal, gl.UNSIGNED_BYTE)]),
    compressedTexImage2D: (gl, target, level, internal, width, height) =>
      setLevel(gl, target, level, [width | 0, height | 0, "other"]),
    texStorage2D(gl, point, levels, internal, width, height) {
      for (const face of facesOf(gl, point)) {
        for (let level = 0; level < Math.min(levels, 32); level++) {
          setLevel(gl, face, level, halved([width, height, formatOf(gl, internal)], level));
        }
      }
    },
    generateMipmap(gl, point) {
      if (point !== gl.TEXTURE_2D && point !== gl.TEXTURE_CUBE_MAP) return;
      for (const face of facesOf(gl, point)) {
        const base = factsOf(gl, textureAt(gl, face)).storage[[face, 0]];
        for (let level = 1; base && (base[0] | base[1]) >> level > 0; level++) setLevel(gl, face, level, halved(base, level));
      }
    },
  };

  for (const { prototype } of [window.WebGLRenderingContext, window.WebGL2RenderingContext].filter(Boolean)) {
    for (const [name, watcher] of Object.entries(watchers)) {
      const original = prototype[name];
      if (!original) continue;
      prototype[name] = function (...args) {
        original.apply(this, args);
        watcher(this, ...args);
      };
    }
  }

  // State

  // Runs `action(change, finish)`. Afterwards each `change(value, set, wanted)` is undone, and each `finish(step)` run.
  function keeping(action) {
    const undo = [];
    try {
      return action((value, set, wanted) => {
        undo.push(() => set(value));
        set(wanted);
      }, (step) => undo.push(step));
    } finally {
      while (undo.length) undo.pop()();
    }
  }

  function bind(gl, change, method, point, binding, object) {
    change(gl.getParameter(binding), (value) => gl[method](point, value), object);
  }

  function plainRows(gl, change) {
    const wanted = { PACK_ALIGNMENT: 4, UNPACK_ALIGNMENT: 4, UNPACK_FLIP_Y_WEBGL: 0, UNPACK_PREMULTIPLY_ALPHA_WEBGL: 0 };
    for (const way of isSecond(gl) ? ["PACK", "UNPACK"] : []) {
      for (const name of ["ROW_LENGTH", "SKIP_ROWS", "SKIP_PIXELS"]) wanted[`${way}_${name}`] = 0;
      bind(gl, change, "bindBuffer", gl[`PIXEL_${way}_BUFFER`], gl[`PIXEL_${way}_BUFFER_BINDING`], null);
    }
    for (const [name, value] of Object.entries(wanted)) {
      change(gl.getParameter(gl[name]), (each) => gl.pixelStorei(gl[name], each), value);
    }
  }

  // WebGL 1 lets a buffer be bound only to the target that it first had, which shows in no query.
  function bindBuffer(gl, change, buffer) {
    if (isSecond(gl)) bind(gl, change, "bindBuffer", gl.COPY_READ_BUFFER, gl.COPY_READ_BUFFER_BINDING, buffer);
    const point = isSecond(gl) ? gl.COPY_READ_BUFFER : facts.get(buffer).point;
    const binding = point === gl.ARRAY_BUFFER ? gl.ARRAY_BUFFER_BINDING : gl.ELEMENT_ARRAY_BUFFER_BINDING;
    if (!isSecond(gl)) bind(gl, change, "bindBuffer", point, binding, buffer);
    return point;
  }

  // Makes an image the framebuffer, and returns whether WebGL can use it as one.
  function frame(gl, change, finish, object, part) {
    const framebuffer = gl.createFramebuffer();
    finish(() => gl.deleteFramebuffer(framebuffer));
    for (const name of isSecond(gl) ? ["READ_FRAMEBUFFER", "DRAW_FRAMEBUFFER"] : ["FRAMEBUFFER"]) {
      bind(gl, change, "bindFramebuffer", gl[name], gl[`${name}_BINDING`], framebuffer);
    }
    const [target, level] = part.split(",").map(Number);
    if (!part) gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, object);
    else if (!level || isSecond(gl) || gl.getExtension("OES_fbo_render_mipmap")) {
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, target, object, level);
    }
    return gl.checkFramebufferStatus(gl.FRAMEBUFFER) === gl.FRAMEBUFFER_COMPLETE;
  }

  // Copying

  function storageOf(object) {
    const { gl, storage, bytes } = facts.get(object) ?? {};
    if (object instanceof WebGLTexture) return gl?.isTexture(object) ? storage : {};
    return keeping((change) => {
      if (object instanceof WebGLBuffer) {
        if (!gl?.isBuffer(object)) return {};
        const size = isSecond(gl) ? gl.getBufferParameter(bindBuffer(gl, change, object), gl.BUFFER_SIZE) : bytes?.length;
        return { "": [size ?? 0, 1, ""] };
      }
      if (!gl?.isRenderbuffer(object)) return {};
      bind(gl, change, "bindRenderbuffer", gl.RENDERBUFFER, gl.RENDERBUFFER_BINDING, object);
      const get = (name) => gl.getRenderbufferParameter(gl.RENDERBUFFER, gl[`RENDERBUFFER_${name}`]);
      const isPacked = [gl.RGBA4, gl.RGB5_A1, gl.RGB565].includes(get("INTERNAL_FORMAT")); // Shared as 8 bits.
      const format = isSecond(gl) && get("SAMPLES") ? "other" : isPacked ? "bytes" : formatOf(gl, get("INTERNAL_FORMAT"));
      return { "": [get("WIDTH"), get("HEIGHT"), format] };
    });
  }

  function read(object, part, [width, height, format]) {
    const { gl, bytes } = facts.get(object);
    return keeping((change, finish) => {
      if (object instanceof WebGLBuffer) {
        const contents = bytes ?? new Uint8Array(width);
        if (!bytes) gl.getBufferSubData(bindBuffer(gl, change, object), 0, contents);
        return contents;
      }
      if (format === "floats") gl.getExtension(isSecond(gl) ? "EXT_color_buffer_float" : "WEBGL_color_buffer_float");
      if (format === "other" || !frame(gl, change, finish, object, part)) return null;
      plainRows(gl, change);
      const pixels = new (format === "floats" ? Float32Array : Uint8Array)(width * height * 4);
      gl.readPixels(0, 0, width, height, gl.RGBA, format === "floats" ? gl.FLOAT : gl.UNSIGNED_BYTE, pixels);
      return bytesIn(pixels);
    });
  }

  function write(number, part, bytes) {
    const object = byNumber.get(number)?.deref();
    const [width, height, format] = (object && storageOf(object)[part]) ?? [];
    if (width * height * ({ bytes: 4, floats: 16 }[format] ?? 1) !== bytes.length) return; // It has changed since.
    const { gl } = facts.get(object);
    keeping((change, finish) => {
      if (object instanceof WebGLBuffer) return gl.bufferSubData(bindBuffer(gl, change, object), 0, bytes);
      plainRows(gl, change);
      const pixels = [gl.RGBA, ...(format === "floats" ? [gl.FLOAT, new Float32Array(bytes.buffer)] : [gl.UNSIGNED_BYTE, bytes])];
      const [target, level] = part ? part.split(",").map(Number) : [gl.TEXTURE_2D, 0];
      const texture = part ? object : gl.createTexture();
      if (!part) finish(() => gl.deleteTexture(texture));
      change(textureAt(gl, target), (each) => gl.bindTexture(pointOf(gl, target), each), texture);
      if (part) return gl.texSubImage2D(target, level, 0, 0, width, height, ...pixels);
      gl.texImage2D(target, 0, format === "floats" && isSecond(gl) ? gl.RGBA32F : gl.RGBA, width, height, 0, ...pixels);
      if (frame(gl, change, finish, object, part)) drawTexture(gl, change, width, height);
    });
  }

  // WebGL has no call that fills a renderbuffer.
  function drawTexture(gl, change, width, height) {
    for (const side of ["S", "T"]) gl.texParameteri(gl.TEXTURE_2D, gl[`TEXTURE_WRAP_${side}`], gl.CLAMP_TO_EDGE);
    for (const way of ["MIN", "MAG"]) gl.texParameteri(gl.TEXTURE_2D, gl[`TEXTURE_${way}_FILTER`], gl.NEAREST);
    for (const name of ["BLEND", "CULL_FACE", "DITHER", "SCISSOR_TEST", ...(isSecond(gl) ? ["RASTERIZER_DISCARD"] : [])]) {
      change(gl.isEnabled(gl[name]), (on) => gl[on ? "enable" : "disable"](gl[name]), false);
    }
    const unit = gl.getParameter(gl.ACTIVE_TEXTURE) - gl.TEXTURE0;
    if (isSecond(gl)) bind(gl, change, "bindSampler", unit, gl.SAMPLER_BINDING, null);
    const arrays = isSecond(gl) ? null : gl.getExtension("OES_vertex_array_object");
    if (!painters.has(gl)) {
      painters.set(gl, { program: copyingProgram(gl), array: arrays?.createVertexArrayOES() ?? gl.createVertexArray(), corners: gl.createBuffer() });
    }
    const { program, array, corners } = painters.get(gl);
    const bindArray = (each) => (arrays ? arrays.bindVertexArrayOES(each) : gl.bindVertexArray(each));
    change(gl.getParameter(arrays?.VERTEX_ARRAY_BINDING_OES ?? gl.VERTEX_ARRAY_BINDING), bindArray, array);
    change(gl.getParameter(gl.CURRENT_PROGRAM), (each) => gl.useProgram(each), program);
    change(gl.getParameter(gl.VIEWPORT), (each) => gl.viewport(...each), [0, 0, width, height]);
    change(gl.getParameter(gl.COLOR_WRITEMASK), (each) => gl.colorMask(...each), [true, true, true, true]);
    bind(gl, change, "bindBuffer", gl.ARRAY_BUFFER, gl.ARRAY_BUFFER_BINDING, corners);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([0, 0, 2, 0, 0, 2]), gl.STATIC_DRAW);
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
    gl.uniform1i(gl.getUniformLocation(program, "picture"), unit);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }

  function copyingProgram(gl) {
    const program = gl.createProgram();
    for (const [kind, source] of [
      [gl.VERTEX_SHADER, "attribute vec2 corner; void main() { at = corner; gl_Position = vec4(2. * corner - 1., 0, 1); }"],
      [gl.FRAGMENT_SHADER, "uniform highp sampler2D picture; void main() { gl_FragColor = texture2D(picture, at); }"],
    ]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, `precision highp float; varying vec2 at; ${source}`);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.bindAttribLocation(program, 0, "corner");
    gl.linkProgram(program);
    return program;
  }

  // For the client

  function numberOf(object) {
    if (!numbers.has(object)) {
      numbers.set(object, ++count);
      byNumber.set(count, new WeakRef(object));
      collector.register(object, count);
    }
    return numbers.get(object);
  }

  // With the bytes of `part`, if one is named, which `attach` puts in the request.
  function encode(object, type, part, attach) {
    const encoded = { kind: "gl", number: numberOf(object), type };
    if (type.endsWith("Context")) return encoded;
    const gl = facts.get(object)?.gl;
    Object.assign(encoded, { context: gl && numberOf(gl), storage: storageOf(object), part });
    const layout = encoded.storage[part];
    const bytes = layout?.[0] && layout[1] && read(object, part, layout);
    return bytes ? { ...encoded, at: attach(bytes), sent: bytes.length } : encoded;
  }

  return { encode, write, find: (number) => byNumber.get(number)?.deref() };
}
