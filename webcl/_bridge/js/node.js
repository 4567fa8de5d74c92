// Loaded by `node --require` ahead of the user's script: defines WebCL, and stands in for node-webcl.
"use strict";

const Module = require("module");
const fs = require("fs");
const path = require("path");

function start() {
  const { exchange, receive, dieWithParent } = require("./pipes.js");
  delete process.env.WEBCL_PIPES; // Workers and child processes inherit `--require`, but must leave the pipes alone.
  const [greeting] = JSON.parse(receive().text);
  const later = (task, pause) => setTimeout(task, pause).unref();
  const { webcl, decode, settle } = require("./client.js")(globalThis, { ...greeting, exchange, later });
  standIn({ webcl, clUtils: helpers(decode(greeting.clu)) });

  // Work in flight keeps the process alive, but a callback that can never come does not.
  process.on("beforeExit", () => {
    if (settle()) setImmediate(() => {});
  });
  dieWithParent();
}

// node-webcl's clUtils, whose functions need no `this`.
function helpers(clu) {
  const bound = {};
  for (const name in clu) bound[name] = clu[name].bind(clu);
  const { randomNumbers, ...functions } = bound;
  const fillArray = (array, max) => randomNumbers(array.length, max).forEach((number, at) => (array[at] = number));
  return { ...functions, fillArray };
}

// Answers `require` of node-webcl by name, or by a path as its own examples use. A file of the user's is left alone.
function standIn(modules) {
  const load = Module._load;
  Module._load = function (request, parent, ...rest) {
    const name = path.basename(request, ".js").replace(/^node-/, "");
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
