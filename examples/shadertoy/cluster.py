"""Rendering an animation's frames on a Dask cluster. Its workers need `webcl`, and none of the example's files."""

import importlib
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import cloudpickle
import distributed
from errors import ShadertoyError, log
from inputs import Channel, Frame
from shader import Shader

#: The modules that travel to the workers.
MODULES = ("compute", "errors", "fitting", "inputs", "plain", "shader")
#: Frames that are asked for ahead, for each of the cluster's threads.
AHEAD = 4
CONNECT_SECONDS = 10
#: How often a worker looks whether its frame is still wanted.
WATCH_SECONDS = 0.1


def render(
    address: str, file: Path, channels: Sequence[Channel], size: tuple[int, int], frames: Iterable[Frame]
) -> Iterator[bytes]:
    """Yield each frame's pixels, in order. Dask renders again whatever a lost worker had."""
    if Shader(file, channels, None).has_feedback:
        raise ShadertoyError(
            "A kernel with `previous` needs each frame before the next, so it cannot use a cluster."
        )

    def on_worker(job: bytes, time: float, number: int) -> bytes | str:
        """WebCL's objects cannot be sent, so each worker builds its own, once. Its threads take turns."""
        worker = distributed.get_worker()
        kept = vars(worker).setdefault("shadertoy", {"lock": threading.Lock()})
        task, aborted = worker.state.tasks[worker.get_current_task()], False
        with kept["lock"], ThreadPoolExecutor(1) as thread:
            try:
                if kept.get("job") != job:
                    (kept["paint"], kept["abort"]), kept["job"] = cloudpickle.loads(job)(), job
                painting = thread.submit(kept["paint"], time, number)
                while wait([painting], WATCH_SECONDS).not_done:
                    if task.state == "cancelled":  # Its client has gone, and the kernel may never end.
                        aborted = True
                        kept["abort"]()
                if not aborted:
                    return bytes(painting.result())
            except Exception as error:  # As text, since the scheduler may not know its class.
                return f"The worker at {worker.address} failed: {error}"
        raise distributed.Reschedule  # In case anybody has asked for the same frame since.

    with connect(address) as client:
        job = client.submit(bytes, packed(file, channels, size))
        threads = sum(client.nthreads().values())
        log.info(
            "Cluster: %s, with %d threads%s", address, threads, "" if threads else "; waiting for a worker"
        )
        asked: deque[distributed.Future[bytes | str]] = deque()
        for frame in frames:
            asked.append(client.submit(on_worker, job, frame.time, frame.number))
            if len(asked) > AHEAD * max(threads, 1):
                yield pixels_of(asked.popleft())
        yield from map(pixels_of, asked)


def connect(address: str) -> distributed.Client:
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError) as error:  # The last comes from the address of a worker.
        raise ShadertoyError(f"There is no Dask scheduler at {address}: {error}") from error


def packed(file: Path, channels: Sequence[Channel], size: tuple[int, int]) -> bytes:
    """Pickle a function that builds the shader, and gives ways to paint and to stop it.

    It carries the example's code, and leaves none behind.
    """
    files = {f"{name}.py": Path(__file__).with_name(f"{name}.py").read_bytes() for name in MODULES}
    files["kernel.cl"], pictures = file.read_bytes(), list(map(tuple, channels))

    def build() -> tuple[Callable[[float, int], bytes], Callable[[], None]]:
        with tempfile.TemporaryDirectory() as folder:
            for name, content in files.items():
                Path(folder, name).write_bytes(content)
            others = {name: sys.modules.pop(name) for name in MODULES if name in sys.modules}
            sys.path.insert(0, folder)
            try:
                code = importlib.import_module("shader")
            finally:
                sys.path.remove(folder)
                for name in MODULES:
                    sys.modules.pop(name, None)
                sys.modules.update(others)
            shader = code.Shader(Path(folder, "kernel.cl"), [code.Channel(*each) for each in pictures], None)
        shader.resize(size)
        return lambda time, number: shader.render(code.Frame(time, number)), shader.queue.abort

    return bytes(cloudpickle.dumps(build))


def pixels_of(future: "distributed.Future[bytes | str]") -> bytes:
    try:
        result = future.result()
    except (distributed.KilledWorker, distributed.CancelledError) as error:
        raise ShadertoyError(f"The cluster could not render a frame: {error}") from error
    if isinstance(result, str):
        raise ShadertoyError(result)
    return bytes(result)
