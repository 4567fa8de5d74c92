// node-webcl's clUtils, whose functions need no `this`. `clu` has them on the Python side.
"use strict";

function clUtilsOf(clu) {
  const bound = {};
  for (const name in clu) bound[name] = (...args) => clu[name](...args.map((value) => (value === undefined ? NaN : value)));
  const { decodeImage, encodeImage, ...functions } = bound;
  const fillArray = (array, max) => { // Here, since it draws from the script's `Math.random`.
    for (let at = 0; at < array.length; at++) array[at] = Math.floor(Math.random() * (max ?? 100));
  };
  return { ...functions, fillArray };
}

if (typeof module === "object") module.exports = clUtilsOf;
