"""Scripts and pages under `trace` and `compare`, and `--eval`."""

import json
import random

from tests.bridge.hosts import needs_chromium, needs_node, webcl_run
from tests.tracing.tools import PROGRAMS, place_of, traced, webcl, written
from webcl import _repeatable


@needs_chromium
def test_a_page_with_an_entry_point_against_a_port(tmp_path):
    script = (PROGRAMS / "scale.js").read_text().replace('require("node-webcl")', "webcl")
    shared = written(
        tmp_path / "my scale.js", "function main(frames) {", script.replace("< 2;", "< frames;"), "}"
    )
    (tmp_path / "demo").mkdir()
    written(tmp_path / "demo/index.html", '<!doctype html><script src="../my scale.js"></script>')
    options = ["--root", ".", "--eval", "setTimeout(main, 2500, Infinity)", "--launches", 3]
    result = webcl("compare", "demo/index.html", PROGRAMS / "scale.py", *options, cwd=tmp_path)
    assert result.returncode == 1, result.stdout + result.stderr
    assert "after 17 calls (2 launches)" in result.stdout
    assert f"  {place_of('enqueueWriteBuffer', shared)}" in result.stdout


@needs_node
def test_a_script_has_pythons_numbers_and_a_clock_that_it_can_wait_for(tmp_path, capfd):
    source = """
        const numbers = Array.from({ length: 1000 }, Math.random), start = Date.now();
        while (performance.now() < 100);
        const times = [start, +new Date() - start, process.hrtime(), new Date(5).getTime()];
        console.log(JSON.stringify([numbers, times, new Date() instanceof Date, process.argv.slice(2)]));
    """
    traced(written(tmp_path / "a.js", source), tmp_path, arguments=["-x"])
    numbers, times, is_date, arguments = json.loads(capfd.readouterr().out)
    generator = random.Random(_repeatable.SEED)
    assert numbers == [generator.random() for _ in numbers]
    assert (times, is_date, arguments) == ([_repeatable.START, 110, [0, 120_000_000], 5], True, ["-x"])


@needs_node
def test_eval_sees_a_scripts_own_names_and_stays_text(tmp_path):
    script = written(tmp_path / "a.js", '"use strict"; const twice = (text) => text + text; // No newline')
    result = webcl_run("--eval", """console.log(twice("`'\\"é")) // A comment""", script)
    assert (result.returncode, result.stdout) == (0, "`'\"é`'\"é\n")
    result = webcl_run("--eval", "absent()", written(tmp_path / "b.mjs", "export {};"))
    assert result.returncode == 1 and "absent is not defined" in result.stderr
