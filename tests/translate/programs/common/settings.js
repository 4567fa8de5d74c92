i = 8; // A global, and not the main script's `i`.
exports.count = i * require("./size.json").group;
