"""Tensors as host memory, pictures in a notebook, and the version."""

import io
import json

import numpy as np
import pytest
from PIL import Image

import webcl
from webcl._cli import main


class Tensor:
    """Shares an array by DLPack alone."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class OlderTensor(Tensor):
    """As PyTorch's were before DLPack 1."""

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()

    def __array__(self, dtype=None, copy=None):
        return self.array


class CopyingTensor(OlderTensor):
    def __array__(self, dtype=None, copy=None):
        return self.array.copy()


class Described:
    def __init__(self, array):
        self.array, self.__array_interface__ = array, array.__array_interface__


class Negated(Tensor):
    """As PyTorch's `z.conj().imag`, whose memory holds the opposites of its values."""

    def is_neg(self):
        return True


class Unwilling(Tensor):
    def __dlpack__(self, **options):
        raise BufferError("it records gradients")


@pytest.fixture(scope="module")
def queue():
    return webcl.createContext().createCommandQueue()


def buffer_of(queue, host):
    return queue.getInfo(webcl.QUEUE_CONTEXT).createBuffer(webcl.MEM_READ_WRITE, 16, host)


@pytest.mark.parametrize("blocking", [True, False])
@pytest.mark.parametrize("kind", [Tensor, OlderTensor, Described])
def test_a_tensor_is_used_in_place(queue, kind, blocking):
    buffer, result = buffer_of(queue, kind(np.int32([1, 2, 3, 4]))), np.zeros((2, 2), np.int32)
    queue.enqueueWriteBuffer(buffer, blocking, 4, 4, kind(np.int32([9])))
    queue.enqueueReadBuffer(buffer, blocking, 0, 16, kind(result))
    queue.finish()
    assert result.tolist() == [[1, 9], [3, 4]]


@pytest.mark.parametrize(
    ("host", "message"),
    [
        (Unwilling(np.zeros(4, np.int32)), r"it records gradients.*tensor\.detach\(\)\.cpu\(\)"),
        (Negated(np.zeros(4, np.int32)), r"negated view.*resolve_neg"),
        (Tensor(np.zeros(8, np.int32)[::2]), "C-contiguous"),
        (CopyingTensor(np.zeros(4, np.int32)), "read-only"),
    ],
)
def test_what_cannot_be_read_into_gets_the_remedy(queue, host, message):
    with pytest.raises(webcl.WebCLException, match=message):
        queue.enqueueReadBuffer(buffer_of(queue, None), True, 0, 16, host)


def test_a_pillow_image_is_not_taken_for_shared_memory():
    with pytest.raises(TypeError, match="contiguous bytes"):
        webcl.ImageData(Image.new("L", (4, 4)), 2)


def test_image_data_shows_as_a_picture():
    picture = webcl.ImageData(webcl.Uint8ClampedArray(range(24)), 3)
    shown = Image.open(io.BytesIO(picture._repr_png_()))
    assert (shown.size, shown.tobytes()) == ((3, 2), bytes(range(24)))


def test_the_version_is_told(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"webcl {webcl.__version__}\n"
    main(["info", "--json"])
    assert json.loads(capsys.readouterr().out)["version"] == webcl.__version__
