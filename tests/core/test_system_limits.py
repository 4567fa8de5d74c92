"""Limits of the system at which a driver would end the process."""

import sys

import pytest

from tests.core.programs import SETUP
from tests.core.test_devices import number_of
from tests.processes import output_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these limits are Linux's")

LIMITED = """
    import contextlib, resource

    @contextlib.contextmanager
    def limited(kind, value):
        before = resource.getrlimit(kind)
        resource.setrlimit(kind, (value, before[1]))
        yield
        resource.setrlimit(kind, before)

    def little_memory():
        with open("/proc/self/statm") as statm:
            return limited(resource.RLIMIT_AS, int(statm.read().split()[0]) * resource.getpagesize() + (20 << 20))
    """


def test_memory_that_cannot_be_had_is_an_error():
    attempts = """
        RW, size = webcl.MEM_READ_WRITE, 128 << 20
        data, image = np.zeros(size + (1 << 20), np.uint8), {"width": 8192, "height": 4096}
        with little_memory():
            print(
                error_of(context.createBuffer, RW, size),
                error_of(context.createBuffer, RW, size, data),
                error_of(context.createImage, RW, image),
                error_of(context.createImage, RW, image, data),
                error_of(context.createImage, RW, {**image, "rowPitch": 8196 * 4}, data),
                error_of(context.createProgram("kernel void k(int n) {}").build),
            )
        launch()
        print(first())
        """
    device = number_of(lambda facts: facts.stack is not None, "CPU device")
    *errors, result = output_of(SETUP, LIMITED, attempts, WEBCL_DEVICE=device).split()
    assert set(errors) <= {"OUT_OF_HOST_MEMORY", "MEM_OBJECT_ALLOCATION_FAILURE"} and result == "1"


def test_a_launch_that_could_not_be_linked_is_refused_with_the_remedy():
    attempts = """
        @contextlib.contextmanager
        def children_ignored():
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            yield
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)

        launch()
        queue.finish()
        for obstacle in (
            children_ignored(),
            limited(resource.RLIMIT_FSIZE, 1000),
            limited(resource.RLIMIT_NOFILE, len(os.listdir("/proc/self/fd"))),
            little_memory(),
        ):
            with obstacle:
                try:
                    queue.enqueueNDRangeKernel(add, 1, None, [5], [5])
                except WebCLException as error:
                    message = error.message
                launch()  # This one has been linked.
                queue.finish()
            print(message)
        queue.enqueueNDRangeKernel(add, 1, None, [5], [5])
        print(first())
        """
    device = number_of(lambda facts: facts.links_kernels, "PoCL CPU device")
    lines = output_of(SETUP, LIMITED, attempts, WEBCL_DEVICE=device).splitlines()
    for line, remedy in zip(lines, ["SIG_DFL", "POCL_CACHE_DIR", "ulimit -n", "ulimit -v", "6"], strict=True):
        assert remedy in line
