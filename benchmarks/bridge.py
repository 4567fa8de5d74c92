"""What `webcl run script.js` adds to its pipes: WebCL calls from Node against bare bytes on the same two pipes.

Run `python -m benchmarks.bridge`. The steps here and in bridge.js go in the same order, and each figure is the
median of its rounds. A bare transfer goes into memory that is already there, and no further.
"""

import os
from functools import partial
from pathlib import Path

from benchmarks.timing import Row, medians
from webcl._bridge import node, table

ROUNDS = 25
CALLS = 2000
SMALL = 32
LARGE = 64 << 20
#: The calls with which bridge.js makes its objects.
SETTING_UP = 6


def main() -> None:
    script = Path(__file__).with_suffix(".js")
    numbers = map(str, (ROUNDS + 1, CALLS, SMALL, LARGE))
    with node.started(node.find_node(), [str(script), str(table.SCRIPTS / "node.js"), *numbers]) as child:
        serve = partial(node.serve, child, node.greet(child, strict=False))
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
        calls, call = partial(serve, range(CALLS)), partial(serve, range(1))
        bare, query, set_arg = medians([round_trips, calls, calls], ROUNDS)
        bare_up, write, bare_down, read = medians([up, call, down, call], ROUNDS)
    if child.process.returncode:
        raise SystemExit("the bytes that came back are not those that were written")
    print(Row("buffer.getInfo", query / CALLS, "a bare round trip", bare / CALLS, 2))
    print(Row("kernel.setArg of a float", set_arg / CALLS, "a bare round trip", bare / CALLS, 2))
    print(Row("enqueueWriteBuffer of 64 MiB", write, "the pipe alone", bare_up, 2))
    print(Row("enqueueReadBuffer of 64 MiB", read, "the pipe alone", bare_down, 2))


if __name__ == "__main__":
    main()
