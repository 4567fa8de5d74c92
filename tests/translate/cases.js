// Each case prints the same in Node and in its port. A case starts at a line of four slashes.

//// plus on strings
var n = 8.0, half = 1 / 2, list = [1, [2, 3], null];
console.log("-D N=" + n + " -D H=" + half, 1 + 2 + "3" + 4 + 5, "" + list + {} + true + null + undefined);
var text = "a";
text += 1; text += half; text += "{x}" + '"\\';
console.log(text, 1e21 + "", 1e-7 + "", 123456789012345680000 + "", 0.000001 + "", -0 + "", [] + [], +"3" + 1);

//// try, and throwing what is no Error
function risky(what) { if (what) throw what; return "fine"; }
[0, "text", 7, {message: "own"}, new Error("real"), new RangeError("far")].forEach(function (what) {
  try { console.log(risky(what)); }
  catch (e) { console.log("Failed: " + e, e.message, e instanceof Error, e instanceof RangeError); }
  finally { console.log("after"); }
});
function overrides() { try { throw 1; } finally { return 2; } }
var e = "outer";
try { null.x; } catch (e) { console.log(e.name, e instanceof TypeError); }
try { nowhere(); } catch (e) { console.log(e.name, e.message); }
try { var o = {}; o.missing(); } catch (e) { console.log(e.name); }
try { o.a.b = 1; } catch (e) { console.log(e.name); }
try { new Float32Array(-1); } catch (e) { console.log(e.name); }
console.log(e, overrides());

//// loops that are no plain range
var i, n = 3, seen = [];
for (i = 0; i < 2.5; i++) seen.push(i);
for (i = 0; i < n; i++) { if (i == 0) n = 5; seen.push(i); }
for (i = 0; i < 6; i++) { if (i == 1) { i += 2; continue; } seen.push(i); }
for (i = 64; i > 0; i >>= 2) seen.push(i);
for (var x = 0; x < 1; x += 0.25) seen.push(x);
for (var a = 0, b = 5; a < b; a++, b--) seen.push(a * b);
var queue = [1];
for (var k = 0; k < queue.length; k++) if (queue[k] < 9) queue.push(queue[k] * 2);
function shrink() { n--; }
for (var m = 0; m < n; m++) shrink();
console.log(seen.join(), queue, n);

//// a loop's variable read after the loop
function find(list, wanted) { for (var i = 0; i < list.length; i++) if (list[i] == wanted) break; return i; }
function inner() { for (g = 0; g < 3; g++); }
for (g = 0; g < 5; g++) { inner(); console.log(g); if (g > 2) break; }
for (var z = 4; z < 2; z++);
console.log(find([4, 5], 5), find([4, 5], 6), find([], 1), g, z);

//// closures that assign
function counter() { var count = 0, last; return {next: function () { last = count; return ++count; }, last: function () { return last; }}; }
var one = counter(), two = counter();
console.log(one.last(), one.next(), one.next(), two.next(), one.last());
var fact = function self(n) { return n < 2 ? 1 : n * self(n - 1); };
console.log(fact(25), (function (a, b) { return [a, b]; })(1));

//// loose equality
var values = [0, 1, "", "0", "1", null, undefined, true, false, NaN, [], [1], {}];
values.forEach(function (a) {
  console.log(values.map(function (b) { return +(a == b) + 2 * (a === b) + 4 * (a < b); }).join(""), !a);
});
var p = [1], q = [1], t = new Int8Array(2);
console.log(p == q, p === p, t == t, t === new Int8Array(2), t != null, 1 === true, p.indexOf(true));

//// division, remainder and bits
var zero = 0, m = -7;
console.log(1 / zero, -1 / zero, zero / zero, 7 / 2, m % 3, 7 % -3, 5.5 % 2, 3 % zero, m % 7);
console.log(1 << 31, 1 << 32, 0x80000000 | 0, -1 >>> 0, -1 >>> 28, m >> 1, ~5, 2.9 | 0, -2.9 | 0, 0xffffffff & 0xffffffff, ~~"12");
var seed = 42, hash = 0x811c9dc5;
for (var i = 0; i < 50; i++) { seed = (seed * 1103515245 + 12345) % 2147483648; hash = (hash ^ i) * 16777619 >>> 0; }
var fib = [1, 1], total = 0;
for (var k = 2; k < 90; k++) fib[k] = fib[k - 1] + fib[k - 2];
for (var c = 0; c < 1e6; c += 9973) total += c * c * c;
console.log(seed, hash, fib[89], total, 9007199254740991 + 2, 2 ** 53 + 1, 010);

//// negative zero
var zero = 0, out = new Float32Array(2);
out[0] = -zero; out[1] = zero * -3;
console.log(1 / -zero, 1 / (zero * -1), Math.round(-0.2), new Uint32Array(out.buffer).join(), Math.atan2(-zero, -1));

//// a global assigned in a function, or never declared
var declared = 1;
function change() { declared++; made = 5; var own = 2; own++; }
console.log(typeof made, typeof never);
change();
console.log(declared, made, typeof made, typeof own);

//// hoisting
console.log(early(), typeof later, later, twice());
var later = 1;
function early() { return helper() + later; }
function helper() { return "h"; }
function twice() { return 1; }
function twice() { return 2; }
function keeps() { var x = 1; var x; if (false) { var y = 2; } return [x, y, inner()]; function inner() { return x; } }
if (later) { function inBlock() { return "block"; } }
console.log(keeps(), inBlock());

//// objects and undefined
var o = {b: 1, "a-b": 2, 3: "three", 1: "one", class: "c", keys: 5, nested: {list: [1, 2]}};
o["x"] = 4; o.y = o.x + o["b"]; o[2] = "two";
delete o.b;
for (var key in o) console.log(key, o[key]);
console.log(o.missing, o.missing + 1, o.missing === null, o.missing == null, "x" in o, o.hasOwnProperty("b"), Object.keys(o));
console.log(o, JSON.stringify(o, null, 1), JSON.parse('{"a": [1, 2.0, null]}'));
function nothing() {}
console.log(nothing(), void 0, null + 1, undefined + 1, [nothing()].join());

//// accessors
var box = {hidden: 1, get size() { return this.hidden++; }, set size(v) { this.hidden = v * 2; }};
box.size = 2;
for (var i = 0; i < box.size - 3 && i < 3; i++) console.log(i);
var fixed = Object.freeze({a: 1}), heir = Object.create(box);
fixed.a = 2; fixed.b = 3; heir.size = 10;
Object.defineProperty(box, "quiet", {value: "q"});
box.quiet = "loud";
console.log(box.size, fixed, heir.size, box.quiet + 1, Object.keys(box));

//// this and prototypes
function Shape(name) { this.name = name; }
Shape.count = 0;
Shape.prototype.area = function () { return 0; };
Shape.prototype.toString = function () { return this.name + " of " + this.area(); };
function Square(side) { Shape.call(this, "square"); this.side = side; Shape.count++; }
Square.prototype = Object.create(Shape.prototype);
Square.prototype.constructor = Square;
Square.prototype.area = function () { return this.side * this.side; };
var s = new Square(3), area = s.area, self = {side: 2, area: area};
console.log("" + s, s instanceof Shape, s instanceof Array, Shape.count, s, area.call({side: 5}), self.area(), area.bind(s)());
console.log(area(), area === Square.prototype.area, s.constructor === Square, new Shape, [area][0].apply(s, []));
function Money(n) { this.valueOf = function () { return n; }; }
console.log(new Money(2) * 3, new Money(2) + new Money(3), "$" + new Money(4), `${new Money(4)}`, new Money(1) < 2);
function strict() { "use strict"; return this; }
var timer = {n: 2, all: function () { return [1, 2].map(x => x * this.n).concat([3].map(function (x) { return x + this.n; }, this)); }};
console.log(strict(), timer.all());

//// errors of one's own
function Failure(code) { this.name = "Failure"; this.message = "code " + code; }
Failure.prototype = new Error();
try { throw new Failure(3); } catch (e) { console.log(e + "", e instanceof Failure, e instanceof Error); }

//// typeof
console.log([1, "s", true, null, undefined, {}, [], function () {}, Math.sin, new Date(0), /x/].map(v => typeof v).join());
console.log(typeof window === "undefined", typeof Float32Array != "undefined", Object.prototype.toString.call([]));

//// switch
function name(n) {
  var out = "";
  switch (n) {
    case 0: out += "zero";
    case 1: out += "one"; break;
    default: out += "other";
    case "2": if (n === "2") break; out += "two";
  }
  return out;
}
for (var i = 0; i < 4; i++) {
  switch (i) { case 0: continue; case 1: case 2: console.log("low"); break; default: console.log("high"); }
  console.log(name(i), name("" + i));
}

//// labels
outer: for (var i = 0; i < 3; i++) {
  for (var j = 0; j < 3; j++) { if (j == 2) continue outer; if (i == 2) break outer; console.log(i, j); }
}
done: { console.log("in"); if (i) break done; console.log("not"); }
do { if (i++ < 4) continue; console.log(i); } while (i < 6);

//// assignment and ++ as values
var k = 0, a = [], b, c, x = 0.1;
a[k++] = k; a[++k] = k++; a[k] = k = 7;
b = c = k-- - --k;
while ((c -= 2) > -3) a.push(c);
var o = {n: 1};
function swap() { o = {n: 10}; return 5; }
var old = o;
o.n = swap();
console.log(a, b, c, k, o.n++, ++o.n, old, x++, x, (k = 1, k + 1));
var counts = [0, 0], at = 0;
counts[at++] += 5; counts[at++]++;
var text = "5"; text++;
console.log(counts, at, text);

//// Python's words as names
var global = 1, del = 2, lambda = 3, from = 4, None = 5, len = 6, range = 7, js = 8, $a = 9, del_ = 10, float = 11, print = 12;
function pass(def, is) { for (var i = 0; i < len; i++) def += "abc".length; return def + is; }
console.log(global + del + lambda + from + None + range + js + $a + del_ + float + print, pass(1, 2), {in: 1, is: 2}.in);

//// a parameter that shadows a function or a built-in
function size() { return 1; }
function use(size, Array, String, undefined) { var list = [size]; list.push(1.5); return list + "" + 0.5 * size + Array + String; }
console.log(use(4, "A", "S"), size());

//// dead branches that name what is not there
if (typeof window !== "undefined") { window.alert(missing.thing); }
function unused() { return $("#x") + eval("1"); }
console.log("alive");

//// scripts that add to the built-ins
Math.clamp = function (x) { return Math.min(Math.max(x, 0), 1); };
Math.random = (function () { var seed = 49734321; return function () { seed = (seed + 0x7ed55d16 + (seed << 12)) & 0xffffffff; return (seed & 0xfffffff) / 0x10000000; }; })();
Array.prototype.sum = function () { return this.reduce((a, b) => a + b, 0); };
String.prototype.shout = function () { return this.toUpperCase() + "!"; };
console.log(Math.clamp(4), Math.random(), Math.random(), [1, 2].sum(), "a".shout());
delete Array.prototype.sum; delete String.prototype.shout; delete Math.clamp;

//// array methods
var a = [5, 1, 10, 2];
console.log(a.slice().sort(), a.slice().sort(function (x, y) { return x - y; }), a.concat(1, [2, [3]]), a.indexOf(10));
console.log(a.splice(1, 2, "x"), a.unshift(0), a.shift(), a.pop(), [].pop(), a.reverse(), a.length);
a[5] = 1; a[-1] = "negative";
console.log(a, a[9], a.length, a.map(x => x + 1), new Array(3).join("-"), Array.isArray(a), Array.from("ab"));
for (var k in a) console.log(k + 1);
a.length = 1;
console.log(a.filter(Boolean), [1, 2, 3].some(x => x > 2), [1, 2].every((x, i) => x > i), ["1", "2", "3"].map(parseInt));
console.log(new Array(30).fill(0).map((_, i) => i * i), [[1, [2, [3, [4]]]]], "abcdefghij".split(""), [] ? "true" : "false");
var b = [1]; b.push.apply(b, [2, 3]);
console.log(b, Math.max.apply(null, b), Math.min(...b), [...b, 4]);

//// typed arrays
var t = new Int16Array(3), f = new Float32Array([0.1, "2", undefined]);
t[-1] = 1; t[3] = 2; t[1.5] = 3; t[undefined] = 7; t["2"] = 70000; t[4 / 4] = -2.7; t[0] += 0.9;
console.log(t.join(), t[-1], t[3], t[3] + 1, f, f.subarray(1).length, new Uint8Array(f.buffer, 4, 4), t instanceof Int16Array);
var view = new DataView(new ArrayBuffer(4));
view.setFloat32(0, 1.5, true);
console.log(view.getUint32(0, true), "" + f, Float32Array.BYTES_PER_ELEMENT, f.size, new Float64Array(2.5).length);

//// rounding and parsing
console.log([12.5, -12.5, 0.49999999999999994, 2 ** 52 + 1, NaN].map(Math.round), Math.max(), Math.max(1, NaN), Math.sqrt(-1), Math.log(0));
console.log(["12px", " -0x1F", "", "1e3", 0.0000005, "08"].map(x => parseInt(x)), parseInt("11", 2), parseFloat(".5e1x"), Number("1_0"));
console.log((2.5).toFixed(), 1.005.toFixed(2), (-1e-9).toFixed(2), 1e21.toFixed(1), (255.5).toString(16), (0.1).toString(3), 1234.5.toPrecision(2));
console.log(Math.pow(-8, 1 / 3), Math.pow(0, -1), Math.pow(2, 10) + "", Math.imul(0xffffffff, 5), (1234567.891).toLocaleString("en-US"), Math.floor(1 / 0));

//// strings and patterns
var s = "One, two;  three";
console.log(s.split(/[,;]\s*/), s.replace(/(\w+), (\w+)/, "$2 $1"), s.replace("e", "$&$&"), s.match(/t\w+/g), s[99], s.charCodeAt(0));
console.log(s.replace(/o/gi, function (m, at) { return at; }), /^\d+$/.test("12\n"), /(a)|(b)/.exec("b")[1], s.lastIndexOf("e"), s.substr(-3, 2));
console.log("😀".length, "😀" + "\u00e9\x41\101\0".length, 'a\
b', "b" > "a", "10" < "9", "10" < 9, " x ".trim().padStart(3, "-"), "%d of %s", String.fromCharCode(65));
console.log("%d%% of %s", 5, "x", [1]);

//// console
console.log(1, "a", ["a", {b: null}], {}, [], function named() {}, -0, 1e21, new Date(0), /a/g, {"a b": undefined, deep: {er: {still: {x: 1}}}});
console.log({first: "x".repeat(30), second: "y".repeat(30), third: "z".repeat(30)}, new Uint8Array(120));

//// arguments, defaults and rest
function sum() { var t = 0; for (var i = 0; i < arguments.length; i++) t += arguments[i]; return t; }
function first(a, b) { return [a, b, arguments.length, Array.prototype.slice.call(arguments, 1)]; }
function modern(a = 2, ...rest) { return a + rest.length; }
console.log(sum(), sum(1, 2, "3"), first(1), first(1, 2, 3), modern(), modern(1, 2, 3), sum.length, modern.call(null, 5));

//// let, const, arrows and templates
let x = 1;
const fs = [];
{ let x = 2; { const x = 3; fs.push(() => x); } fs.push(() => x); }
for (let i = 0; i < 2; i++) { let n = i * 10, unset; fs.push(() => i, () => n++, () => n, () => unset); unset = i || unset; }
for (const word of ["a", "b"]) fs.push(() => word);
console.log(fs.map(f => f()), `x is ${x}, {${x / 2}} "q" ${`in${"ner"}`}
second \` line`, null ?? 0, 0 ?? 1);

//// deep recursion
function depth(n) { return n ? 1 + depth(n - 1) : 0; }
console.log(depth(5000));

//// Node's modules
var util = require("util"), assert = require("assert"), path = require("path");
function A() {} function B() {}
A.prototype.hello = function () { return 1.5; };
util.inherits(B, A);
try { assert(0, "no"); } catch (e) { console.log(e.message); }
try { require("fs").readFileSync("/no/such/file"); } catch (e) { console.log(e.code); }
console.log(new B().hello() + "", util.format("%s=%d", "a", 1), util.inspect("s"), path.join("a", "..", "b.cl"), Buffer.from("hé").toString("hex"));

//// a switch that ends a loop's body or a function
function sign(n) { switch (n) { case 0: break; default: return "some"; } }
for (var i = 0, j = 5; i < j; i++, j--) { switch (i) { case 0: break; default: continue; } }
console.log(sign(0), sign(1), i);

//// borrowed methods and tables
var t = new Float32Array([3, 10, 2]), words = [];
Array.prototype.forEach.call(t, function (x, i, all) { all[i] = x / 2; });
console.log(Array.prototype.sort.call(t, (a, b) => b - a).join(), Array.prototype.map.call(t, x => "n" + x), Array.prototype.slice.call("ab"));
var table = [0x10, -0, 1e3, 2.50, -7, 010, 4294967296, 1, 2, 3, 4, 5,
             6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20,];
["count", "index", "count"].forEach(function (w) { words[w] = (words[w] || 0) + 1; });
console.log(table, table[3] + "", table[4] % 4, table[6] | 0, words.count, words["index"]);

//// values that change by a way round
var list = [1, 2], box = {n: 1, list: list}, table = {f: function (x) { return x + 1; }};
JSON.parse("[0]").concat([box])[1].n = "5";
[].concat.call([], [list])[0].push("x");
var name = "n", other = {n: 2};
other[name] = null;
console.log(box.n + 1, list[2] + 1, other.n + "", table["f" + ""]("a"), table.f(1), Object.assign({a: 1}, {a: 0.5}).a + "");
var gone = {n: 1}, short = [1, 2, 3], grown = [];
delete gone[name]; short.length = 1; grown[2] = 1;
for (var i = 0; i < gone.n; i++) console.log("never");
console.log(gone.n | 0, short[2] % 2, grown[0] * 2 + "", gone.n ? 1 : 0, (short[1] + 1) ? 1 : 0);

//// a bound that something else changes
var state = {n: 3, items: [1]}, n = 2;
function more(s) { if (s.n < 5) s.n++; }
for (var i = 0; i < state.n; i++) more(state);
var count = 0, alias = state.items;
for (var j = 0; j < state.items.length; j++) { count++; if (j < 2) alias[j + 1] = 0; }
for (var k = 0; k < n; k++) [1].forEach(function () { if (n < 4) n++; count++; });
var bump = function () { n = 0; }.bind(null);
for (var m = 0; m < n; m++) { count += 10; bump(); }
function walk(d) { var t = 0; for (var c = 0; c < d; c++) t += 1 + walk(d - 1); return t; }
console.log(state.n, count, walk(3));

//// what is used before it is set
function first() { return late + 1; }
var result = first(), late = 1;
function branches(x) { if (x) var y = 1; try { if (x) throw 0; var z = 2; } catch (e) {} while (x-- > 0) var w = x; return [y, z, w]; }
function again() { var out = []; for (var i = 0; i < 2; i++) { var kept; out.push(kept); kept = i; let fresh; out.push(fresh); fresh = 1; } return out; }
function shadow(x) { var x; function x2() { return x; } var x2; return x2(); }
var f = function () { return typeof g; }, seen = f(), g = function () {};
console.log(result, first(), branches(0), branches(1), again(), shadow(3), seen, f());

//// constructors that are not plain
function Either(n) { if (!(this instanceof Either)) return new Either(n); if (n) this.n = n; }
Either.prototype = {n: "default", get: function () { return this.n + 1; }};
function Maker() { this.lost = 1; return {made: 2.0}; }
function Early() { this.setup(); this.n = 1; }
Early.prototype.setup = function () { console.log(this.n + 1); };
var kinds = {Either: Either}, early = new Early();
console.log(Either(1).get(), new kinds["Eit" + "her"]().get(), new Maker().lost, new Maker().made + "", new (function () { this.a = 1; })().a);
var mixin = function () { this.size = function () { return this.w * 2; }; return this; };
console.log(mixin.call({w: 2}).size(), [function () { return this.length; }, 0][0]());

//// strings where numbers were meant
function half(x) { return x / 2 + x; }
var widths = "3,4".split(","), total = 0, flags = true;
for (var i in widths) total += widths[i] * i + i;
for (var j = "1"; j < 3; j++) total += j;
flags += 1;
console.log(half("8"), half(8), half(null), half([2]), half(), total, flags, widths[0] < widths[1], -"3", "3" * "4", "a" * 1, [] == false);
switch (1) { case true: console.log("true"); break; case "1": console.log("text"); break; case 1.0: console.log("one"); }
console.log(new Date(5) - new Date(2), new Date(5) > new Date(2), typeof (new Date(0) + 1), new Date(86400000).toISOString());

//// the order of evaluation
var log = [], a = [0, 0, 0], i = 0, o = {};
function note(x) { log.push(x); return x; }
a[note(1)] = note(2); note(a)[note(0)] += note(3); note("k") in note(o); note(o).x = note(a)[2] = note(9);
a[i] = i = 2; i = i++ + i--; a[i & 1] = ++i;
var x = 1; x += (x = 5); x = x * (x = 2, 3);
console.log(log.filter(v => typeof v != "object").join(), a, i, x, note(0) || note(""), note(NaN) && 1, i++ + "" + i++);
function finish() { for (var n = 0; n < 3; n++) { try { if (n) continue; } finally { log = n; } } return log; }
console.log(finish());

//// no semicolons, and comments everywhere
var a = /* first */ 1 // one
  , b = [ // start
    1, // inner
    /* before */ 2
  ] // end
function f(/* int */ x, y /* last */) /* head */ { // opens
  if (x) // why
    return ( // value
      x + // plus
      y
    )
  // between
  else /* or */ return { // object
    k: 1, // key
    // above
    m: function () { /* nothing */ } // method
  }
}
do a++ // step
while (a < 3) // test
switch (a) { // on a
  // nothing first
  case 3: // three
    a = f(a /* arg */, // next
      2) // done
  // at the end
}
try { /* empty */ } catch (e) { /* ignored */ } // after
console.log(a, b, f(0).k, "x" + // text
  a) /* closing */

//// a variable that is 0 once its object is gone
var queue = 0;
try { queue.release(); } catch (e) { console.log(e.name, queue.finish ? "has" : "lacks"); }

//// a second argument is `this` only for the methods of arrays
function map(f, list) { return list.map(f); }
var own = { filter: function (f, n) { return f(n); } }, counter = { n: 10 };
function count(v) { this.n += v; }
[1, 2].forEach(count, counter);
console.log(map(function (v) { return v * 2; }, [1, 2]), own.filter(function (v) { return v + 1; }, 4), counter);
console.log(Array.apply(null, Array(3)).map(Number.prototype.valueOf, 0));

//// arrays and objects that convert themselves
var w = { toString: function () { return "w"; } }, v = { valueOf: function () { return 2; } }, list = [[w]];
list.push(v * 3);
console.log(list + "", v + 1, list == "w,6", parseInt(-0.5));

//// a typed array borrows and lends methods
Int16Array.prototype.last = function () { return this[this.length - 1]; };
var a = new Int16Array([5, 10, 1]), b = new a.constructor(3);
a.set.call(b, a); a.size = 7;
[].forEach.call(b, function (x, i) { b[i] = x / 2; });
console.log(b.join(), b.last(), a.size, a.shape, a instanceof Int16Array, a instanceof Int8Array);
delete Int16Array.prototype.last;

//// dates in a log
var day = new Date(2014, 0, 2, 15, 4, 5);
console.log(day.toLocaleDateString(), day.toTimeString().slice(0, 8), day.toLocaleString().replace(/\s/g, " "));

//// more sources of -0 than are told apart
var n = [0, -1][0], total = 1;
function see(x) { total = x; return 1 / total; }
console.log(see(n * -1), see(n * -2), see(n * -3), see(n * -4), see(n * -5), see(n * -6), see(n * -7), see(n * -8),
  see(-n), see(-n), see(-n), see(-n), see(-n), see(-n), see(-n), see(-n), see(-n), see(-n), see(-n), see(-n), see(-n),
  see(-n), see(-n), see(-n), see(-n), see(-n), see(-n), see(-n), see(-n), see(-n), see(-n), see(-n), see(-n), see(n));
