// What a traced program gets: the random numbers and the clock of _repeatable.py. See also tracing.py.
"use strict";

// Returns an `exchange` that adds the program's line to each request, as its `marked` does to any text.
// `isOurs` tells the client's files by name.
function startTracing(scope, { generator, start }, exchange, isOurs) {
  // MT19937, from the state that Python's `random` starts with, and with its way of making a double.
  const words = Uint32Array.from(generator.slice(0, 624));
  let next = generator[624];
  let draws = 0;

  function word() {
    if (next === 624) {
      for (let at = 0; at < 624; at++) {
        const joined = (words[at] & 0x80000000) | (words[(at + 1) % 624] & 0x7fffffff);
        words[at] = words[(at + 397) % 624] ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
      }
      next = 0;
    }
    let bits = words[next++];
    bits ^= bits >>> 11;
    bits ^= (bits << 7) & 0x9d2c5680;
    bits ^= (bits << 15) & 0xefc60000;
    return bits ^ (bits >>> 18);
  }

  Math.random = function random() {
    draws++;
    return ((word() >>> 5) * 2 ** 26 + (word() >>> 6)) / 2 ** 53;
  };

  const now = () => JSON.parse(exchange('["now"]', [], 0).text)[0];
  const elapsed = () => now() - start;
  const { Date: RealDate, process, requestAnimationFrame } = scope;
  RealDate.now = now;
  RealDate.prototype.constructor = scope.Date = new Proxy(RealDate, {
    apply: () => new RealDate(now()).toString(),
    construct: (target, args, subclass) => Reflect.construct(target, args.length ? args : [now()], subclass),
  });
  scope.performance.now = elapsed;
  if (process) {
    process.uptime = () => elapsed() / 1000;
    process.hrtime = ([seconds, nanoseconds] = [0, 0]) => {
      const since = (elapsed() - seconds * 1000) * 1e6 - nanoseconds;
      return [Math.floor(since / 1e9), since % 1e9];
    };
    process.hrtime.bigint = () => BigInt(elapsed()) * 1000000n;
  } else {
    scope.webkitRequestAnimationFrame = scope.requestAnimationFrame = (draw) =>
      requestAnimationFrame(() => (draw.length ? draw(elapsed()) : draw()));
  }

  function origin() {
    const { prepareStackTrace, stackTraceLimit } = Error;
    Object.assign(Error, { prepareStackTrace: (error, frames) => frames, stackTraceLimit: 16 });
    const frames = new Error().stack;
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
    const fileOf = (frame) => frame.getScriptNameOrSourceURL();
    const frame = frames.find((each) => fileOf(each) && !isOurs(fileOf(each)));
    return frame ? [fileOf(frame), frame.getLineNumber(), draws] : ["?", 0, draws];
  }

  const marked = (text) => `${text}\n${JSON.stringify(origin())}`;
  return Object.assign((text, arrays, size) => exchange(marked(text), arrays, size), { marked });
}

// A page that has gone quiet may have a timer left for more work. Only those count that are set as it loads, or just
// after a call of which `note` is told: any other may recur for ever.
function watchTimers() {
  const now = Performance.prototype.now.bind(performance);
  let [active, last] = [0, 0];
  const note = () => (active = now());
  addEventListener("load", note);
  for (const name of ["setTimeout", "setInterval"]) {
    const set = window[name].bind(window);
    window[name] = (task, pause, ...rest) => {
      if (pause <= 60000 && (document.readyState !== "complete" || now() < active + 2000)) {
        last = Math.max(last, now() + Number(pause));
      }
      return set(task, pause, ...rest);
    };
  }
  return { note, isDue: () => now() < last + 1000 };
}

if (typeof module === "object") module.exports = startTracing;
