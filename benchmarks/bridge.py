"""What `webcl run` costs: calls from Node against bare bytes on the same two pipes, and a page's against Node's.

Run `python -m benchmarks.bridge`. The steps here and in bridge.js go in the same order, and each figure is the
median of its rounds. A bare transfer goes into memory that is already there, and no further.

Most of a round trip is waking the other process, which costs several times more on another core than on the
same one. The system chooses the former when it has cores to spare, so where it can be told, both are measured.
Both sides wait as the bridge does, in a blocking read. A request's text is parsed once, so the last small call
has a new number in it each time.

A page is measured by bridge_page.js: its loop against the same one in Node, and its read against a bare request.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.timing import Row, medians
from webcl._bridge import node, table
from webcl._bridge.options import Options

ROUNDS = 15
CALLS = 2000
SMALL = 32
LARGE = 64 << 20
#: The calls with which bridge.js makes its objects.
SETTING_UP = 6


def measure(cores: tuple[int, int] | None) -> None:
    script = Path(__file__).with_suffix(".js")
    numbers = map(str, (ROUNDS + 1, CALLS, SMALL, LARGE))
    with node.started(node.find_node(), [str(script), str(table.SCRIPTS / "node.js"), *numbers]) as child:
        serve = partial(node.serve, child, node.greet(child, Options(strict=False)))
        requests, replies, large = child.requests.fileno(), child.replies.fileno(), bytearray(b"1" * LARGE)

        def round_trips() -> None:
            for _ in range(CALLS):
                os.write(replies, os.read(requests, SMALL))

        def up() -> None:
            child.requests.readinto(large)
            os.write(replies, bytes(SMALL))

        def down() -> None:
            os.read(requests, SMALL)
            node.send(child.replies, [large])

        serve(range(SETTING_UP))
        for process, core in zip((0, child.process.pid), cores or (), strict=False):
            os.sched_setaffinity(process, {core})
        calls, call = partial(serve, range(CALLS)), partial(serve, range(1))
        bare, query, set_arg, set_number = medians([round_trips, calls, calls, calls], ROUNDS)
        bare_up, write, bare_down, read = medians([up, call, down, call], ROUNDS)
    if child.process.returncode:
        raise SystemExit("the bytes that came back are not those that were written")
    print(Row("buffer.getInfo", query / CALLS, "a bare round trip", bare / CALLS, 2))
    print(Row("kernel.setArg of a float", set_arg / CALLS, "a bare round trip", bare / CALLS, 2))
    print(Row("kernel.setArg, never the same text", set_number / CALLS, "a bare round trip", bare / CALLS, 2))
    print(Row("enqueueWriteBuffer of 64 MiB", write, "the pipe alone", bare_up, 2))
    print(Row("enqueueReadBuffer of 64 MiB", read, "the pipe alone", bare_down, 2))


def measure_page() -> None:
    def times(*words: str) -> dict[str, float]:
        command = [sys.executable, "-m", "webcl", "run", *words]
        return dict(json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout))

    with tempfile.TemporaryDirectory() as name:
        script = shutil.copy(Path(__file__).with_name("bridge_page.js"), name)
        Path(name, "bytes").write_bytes(os.urandom(4 << 20))
        Path(name, "page.html").write_text('<script src="bridge_page.js"></script>', encoding="utf-8")
        in_node, in_page = times(script), times("--headless", str(Path(name, "page.html")))
    print(Row("setArg and a launch", in_page["loop"], "the same in Node", in_node["loop"], 2))
    print(Row("enqueueReadBuffer of 4 MiB", in_page["read"], "bytes as characters", in_page["bare"], 0.6))


def main() -> None:
    print("In a page", flush=True)
    measure_page()
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
    placements: dict[str, tuple[int, int] | None] = {"Where the system puts them": None}
    if len(cores) > 1:
        placements |= {"On two cores": (cores[0], cores[-1]), "On one core": (cores[0], cores[0])}
    for title, placement in placements.items():
        print(title, flush=True)
        measure(placement)


if __name__ == "__main__":
    main()
