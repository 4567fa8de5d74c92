"""Rendering on a Dask cluster, whose workers are processes on this machine."""

import os
import signal
import subprocess
import time

import pytest
from PIL import Image

from tests.shadertoy.running import command, environment, kernel, run, succeeded

distributed = pytest.importorskip("distributed", reason="Dask is not installed")

WORDS = ["k.cl", "--size=16x8", "--frames=60", "--channel=c.png"]


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        yield client


def test_frames_are_a_local_runs_though_a_worker_is_lost(client, tmp_path):
    colour = "time / 4, frame / 64.0f * uv.x, read_imagef(channel0, CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST, pixel).x"
    (tmp_path / "k.cl").write_text(kernel(colour, ", int frame, image2d_t channel0"))
    Image.radial_gradient("L").resize((16, 8)).save(tmp_path / "c.png")
    succeeded(run(tmp_path, *WORDS, "--output=local.png"))
    words = command(*WORDS, "--output=shared.png", f"--scheduler={client.scheduler.address}")
    with subprocess.Popen(words, cwd=tmp_path, env=environment()) as example:
        busy = []
        while not busy and example.poll() is None:
            time.sleep(0.02)
            busy = [
                pid
                for pid in client.run(lambda dask_worker: dask_worker.active_keys and os.getpid()).values()
                if pid
            ]
        assert busy, "the example ended before any worker had a frame"
        os.kill(busy[0], signal.SIGKILL)
        assert example.wait(300) == 0
    assert (tmp_path / "shared.png").read_bytes() == (tmp_path / "local.png").read_bytes()


def test_feedback_is_refused(client, tmp_path):
    result = run(
        tmp_path, "ink.cl", "--frames=2", "--output=out.png", f"--scheduler={client.scheduler.address}"
    )
    assert (result.returncode, "needs each frame before the next" in result.stderr) == (1, True)


def test_an_endless_kernel_leaves_the_workers_with_its_client(client, tmp_path):
    endless = "{ for (volatile int i = 0; !i;); write_imagef(picture, (int2)0, (float4)0); }"
    (tmp_path / "endless.cl").write_text(
        f"kernel void compute(write_only image2d_t picture, float time) {endless}"
    )
    (tmp_path / "k.cl").write_text(kernel("1, 0, 0"))
    words = ["--size=16x8", "--frames=8", "--output=out.png", f"--scheduler={client.scheduler.address}"]

    def painting(dask_worker):
        return b"volatile int i" in vars(dask_worker).get("shadertoy", {}).get("job", b"")

    with subprocess.Popen(command("endless.cl", *words), cwd=tmp_path, env=environment()) as example:
        while not any(client.run(painting).values()) and example.poll() is None:
            time.sleep(0.1)
        example.send_signal(signal.SIGINT)
    deadline = time.monotonic() + 120
    while any(client.run(lambda dask_worker: len(dask_worker.active_keys)).values()):
        assert time.monotonic() < deadline, "a worker is still painting"
        time.sleep(0.1)
    succeeded(run(tmp_path, "k.cl", *words))
    assert Image.open(tmp_path / "out.png").getpixel((0, 0)) == (255, 0, 0)


def test_a_workers_address_is_refused(client, tmp_path):
    address = next(iter(client.nthreads()))
    result = run(tmp_path, "silk.cl", "--output=out.png", f"--scheduler={address}")
    assert (result.returncode, "There is no Dask scheduler" in result.stderr) == (1, True)
