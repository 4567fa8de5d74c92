// Stands in for node-image. As in FreeImage, pixels are BGR or BGRA, and rows are padded to 4 bytes and run upwards.
"use strict";

const fs = require("fs");
const path = require("path");

const FORMATS = { FIF_BMP: [0, ".bmp"], FIF_JPEG: [2, ".jpg"], FIF_PNG: [13, ".png"], FIF_TIFF: [18, ".tif"] };

module.exports = (helpers) => {
  function write(file, suffix, pixels, width, height, pitch = width * 4, bpp = 32) {
    const encoded = helpers.encodeImage(suffix, pixels, width, height, pitch, bpp);
    try {
      return encoded !== null && (fs.writeFileSync(file, encoded, "base64"), true);
    } catch {
      return false;
    }
  }

  class Image {
    // `fill(buffer, at, x, y)` stores the pixel that is in row `y` from the bottom.
    constructor(width, height, bpp, fill) {
      const pitch = ((width * bpp) / 8 + 3) & ~3;
      const masks = { redMask: 0xff0000, greenMask: 0xff00, blueMask: 0xff };
      Object.assign(this, { width, height, bpp, pitch, type: 1, ...masks, buffer: Buffer.alloc(height * pitch) });
      for (let y = 0; y < height; y++) for (let x = 0; x < width; x++) fill(this.buffer, y * pitch + (x * bpp) / 8, x, y);
    }

    #converted(bpp) {
      return new Image(this.width, this.height, bpp, (buffer, at, x, y) => {
        const from = y * this.pitch + (x * this.bpp) / 8;
        for (let channel = 0; channel < bpp / 8; channel++) {
          buffer[at + channel] = channel * 8 < this.bpp ? this.buffer[from + channel] : 255;
        }
      });
    }

    convertTo24Bits() { return this.#converted(24); }
    convertTo32Bits() { return this.#converted(32); }
    unload() {}

    save(format, file) {
      const suffix = Object.values(FORMATS).find(([number]) => number === format)?.[1] ?? path.extname(file);
      if (!write(file, suffix, this.buffer, this.width, this.height, this.pitch, this.bpp)) {
        throw new Error(`node-image: cannot save ${file}`);
      }
    }
  }

  function load(file) {
    const decoded = fs.existsSync(file) && helpers.decodeImage(fs.readFileSync(file));
    if (!decoded) return void console.error(`webcl: node-image: ${file} is missing, or is no picture`);
    const [width, height, hasAlpha, text] = decoded;
    const rgba = Buffer.from(text, "base64");
    return new Image(width, height, hasAlpha ? 32 : 24, (buffer, at, x, y) => {
      const from = ((height - 1 - y) * width + x) * 4;
      for (let channel = 0; channel < 3; channel++) buffer[at + channel] = rgba[from + 2 - channel];
      if (hasAlpha) buffer[at + 3] = rgba[from + 3];
    });
  }

  const formats = Object.fromEntries(Object.entries(FORMATS).map(([name, [number]]) => [name, number]));
  return { Image: { ...formats, load, save: (file, ...picture) => write(file, path.extname(file), ...picture) } };
};
