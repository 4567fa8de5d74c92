// Loaded by `node --require` ahead of the user's script: defines WebCL, and stands in for node-webcl and node-image.
"use strict";

const Module = require("module");
const fs = require("fs");
const path = require("path");

function start() {
  const pipes = require("./pipes.js");
  delete process.env.WEBCL_PIPES; // Workers and child processes inherit `--require`, but must leave the pipes alone.
  const [greeting] = JSON.parse(pipes.receive().text);
  const { code, tracing } = greeting;
  const isOurs = (file) => path.dirname(file) === __dirname;
  const exchange = tracing ? require("./tracing.js")(globalThis, tracing, pipes.exchange, isOurs) : pipes.exchange;
  const later = (task, pause) => setTimeout(task, pause).unref();
  const { webcl, decode, settle } = require("./client.js")(globalThis, { ...greeting, exchange, later });
  const helpers = decode(greeting.clu);
  standIn({ webcl, clUtils: require("./clutils.js")(helpers), "node-image": require("./node-image.js")(helpers) });
  if (code !== null) evaluateAfterScript(code);

  // Work in flight keeps the process alive, but a callback that can never come does not.
  process.on("beforeExit", () => {
    if (settle()) setImmediate(() => {});
  });
  pipes.dieWithParent();
}

// The script's own names are seen only from inside it, so `code` becomes its last statement. If that is never
// reached, as in an ES module, `code` is evaluated among the globals once the script is idle.
function evaluateAfterScript(code) {
  const left = [`${code}\n//# sourceURL=--eval`];
  const take = () => left.pop();
  globalThis[Symbol.for("webcl.eval")] = take;
  const compile = Module.prototype._compile;
  Module.prototype._compile = function (source, ...rest) {
    const last = this.id === "." ? '\n;eval(globalThis[Symbol.for("webcl.eval")]());' : "";
    return compile.call(this, source + last, ...rest);
  };
  process.once("beforeExit", () => (0, eval)(take()));
}

// Answers `require` of node-webcl by name, or by a path as its own examples use. A file of the user's is left alone.
function standIn(modules) {
  const load = Module._load;
  Module._load = function (request, parent, ...rest) {
    const name = path.basename(request, ".js").replace(/^node-webcl$/, "webcl");
    if (name === "node-webgl") throw new Error("webcl: require node-webgl in the main script, which then runs in a browser");
    const ours = Object.hasOwn(modules, name) && !isUsersOwn(request, parent);
    return ours ? modules[name] : load.call(this, request, parent, ...rest);
  };
}

function isUsersOwn(request, parent) {
  let file;
  try {
    file = Module._resolveFilename(request, parent);
  } catch {
    return false;
  }
  return ![".", ".."].some((up) => {
    const manifest = path.join(path.dirname(file), up, "package.json");
    const text = fs.existsSync(manifest) ? fs.readFileSync(manifest, "utf8") : "";
    return parent && /"name"\s*:\s*"(node-)?webcl"/.test(text);
  });
}

if (process.env.WEBCL_PIPES) start();
