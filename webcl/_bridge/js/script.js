// Runs a node-webgl script in a page: CommonJS modules, and as much of Node as such scripts use.
// A script's paths are those of the folder being served, whose top is "/".

let base;
const urlOf = (file) => base + resolved(file).split("/").map(encodeURIComponent).join("/");

function resolved(file) {
  const parts = [];
  for (const part of String(file).split("/")) {
    if (part === "..") parts.pop();
    else if (part && part !== ".") parts.push(part);
  }
  return `/${parts.join("/")}`;
}

// As optimist reads them: --name=value, --name value, --flag, and the rest in `_`.
function optionsIn(words) {
  const options = { _: [] };
  const typed = (text) => (text.trim() && !isNaN(text) ? Number(text) : text);
  for (let at = 0; at < words.length; at++) {
    const [, name, value] = /^--?([^=\d][^=]*)(?:=(.*))?$/s.exec(words[at]) ?? [];
    if (name === undefined) options._.push(typed(words[at]));
    else if (value !== undefined) options[name] = typed(value);
    else options[name] = at + 1 < words.length && !/^-\D/.test(words[at + 1]) ? typed(words[++at]) : true;
  }
  return options;
}

function runScript({ file, args }, address, code, { webcl, decode }) {
  base = address.slice(0, address.lastIndexOf("/"));
  const ending = new Error("the script has called process.exit");
  addEventListener("error", (event) => event.error === ending && event.preventDefault());

  function exit(status) {
    if (status) reportError(new Error(`the script has ended with status ${status}`));
    close();
    throw ending;
  }

  function get(path, method = "GET") {
    const request = new XMLHttpRequest();
    request.open(method, urlOf(path), false);
    request.overrideMimeType("text/plain; charset=utf-8");
    request.send();
    return request.status === 200 ? request.responseText : null;
  }

  function readFileSync(path) {
    return get(path) ?? fail(`ENOENT: there is no file ${path} in the folder being served; see --root`);
  }

  const fail = (message) => {
    throw new Error(message);
  };
  const dirname = (path) => resolved(`${path}/..`);
  const builtIn = {
    webcl,
    clUtils: clUtilsOf(decode({ id: 1, interface: "clu" })),
    webgl: nodeWebGL(exit),
    fs: { readFileSync, existsSync: (path) => get(path, "HEAD") !== null },
    path: { dirname, join: (...parts) => resolved(parts.join("/")), basename: (path) => path.split("/").pop() },
    util: { inspect: (value) => JSON.stringify(value), format: (...values) => values.join(" ") },
    optimist: { argv: optionsIn(args) },
  };
  const process = { argv: ["node", file, ...args], env: {}, exit, on() {}, stdout: { write: console.log } };

  // Scripts assign these as globals of their own, which a window would refuse or misread. They all share this scope.
  const names = "window, document, Image, requestAnimationFrame, name, status, top, location, self, length, event";
  const evaluate = Function("process", "global", `var ${names}; return function () { return eval(arguments[0]); };`)(process, window);

  const modules = new Map();

  function load(path, last = "") {
    if (!modules.has(path)) {
      const source = readFileSync(path).replace(/^#!/, "//");
      const module = { exports: {} };
      modules.set(path, module);
      const text = `(function (exports, require, module, __filename, __dirname) {${source}\n;${last}})`;
      const body = evaluate(`${text}\n//# sourceURL=${urlOf(path)}`);
      body.call(module.exports, module.exports, (name) => required(name, dirname(path)), module, path, dirname(path));
    }
    return modules.get(path).exports;
  }

  function required(name, folder) {
    const plain = name.split("/").pop().replace(/^node-|\.js$/g, "");
    const isPath = /^[./]/.test(name);
    if (Object.hasOwn(builtIn, plain) && (!isPath || plain === "webcl" || plain === "clUtils")) return builtIn[plain];
    if (!isPath) fail(`Cannot find module '${name}': a node-webgl script runs in a browser, which lacks it`);
    return load(resolved(`${name.startsWith("/") ? "" : folder}/${name.replace(/(\.js)?$/, ".js")}`));
  }

  load(file, code === null ? "" : `eval(${JSON.stringify(`${code}\n//# sourceURL=--eval`)})`);
}
