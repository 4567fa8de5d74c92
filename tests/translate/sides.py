"""Runs JavaScript in Node, and its translation in this interpreter.

`python -m tests.translate.sides FIRST LAST` compares the two for the generated programs with those seeds.
"""

import contextlib
import io
import json
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

from tests.translate.generator import program
from webcl._bridge.node import find_node
from webcl._porting.translate import translate

#: One Node for many programs. Their own errors are caught, so any other fails the run.
_RUNNER = """
const { format } = require("util");
console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map((source) => {
  let output = "";
  const before = new Set(Object.keys(globalThis));
  new Function("console", "require", source)({ log: (...values) => { output += format(...values) + "\\n"; } }, require);
  for (const name of Object.keys(globalThis)) if (!before.has(name)) delete globalThis[name];
  return output;
})));
"""


def in_node(sources):
    result = subprocess.run(
        [find_node(), "-e", _RUNNER], input=json.dumps(sources), capture_output=True, encoding="utf-8"
    )
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def ported(source, folder, name="program.js"):
    (folder / name).write_text(source, encoding="utf-8")
    return translate(folder / name, folder)


def printed_by(text, folder):
    limit = sys.getrecursionlimit()
    with contextlib.redirect_stdout(io.StringIO()) as output:
        try:
            exec(compile(text, "port.py", "exec"), {"__file__": str(folder / "port.py")})
        finally:
            sys.setrecursionlimit(limit)
    return output.getvalue()


def main(first, last):
    folder, failures = Path(tempfile.mkdtemp()), 0
    seeds = range(first, last + 1)
    for seed, expected in zip(seeds, in_node(list(map(program, seeds))), strict=True):
        try:
            text = ported(program(seed), folder, f"{seed}.js").text
            (folder / f"{seed}.py").write_text(text, encoding="utf-8")
            found = printed_by(text, folder)
        except BaseException:
            found = traceback.format_exc(-3)
        if found != expected:
            failures += 1
            pairs = zip([*expected.splitlines(), ""], [*found.splitlines(), ""], strict=False)
            print(
                f"{folder / str(seed)}.js:",
                found if "Traceback" in found else next(pair for pair in pairs if pair[0] != pair[1]),
            )
    print(f"{len(seeds) - failures} of {len(seeds)} agree")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
