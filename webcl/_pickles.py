"""Keeps pickles readable. One names the module that its class was in, and commit 8615f46 had these elsewhere."""

import sys

from webcl._arrays import array_buffer, data_view, typed_arrays
from webcl._dialects import strict
from webcl._extensions.gl import sharing
from webcl._extensions.html import pictures
from webcl._idl import errors, values
from webcl._kernels import kernels
from webcl._memory import formats

_MOVED = {
    "webcl._core": errors,
    "webcl._core.array_buffer": array_buffer,
    "webcl._core.data_view": data_view,
    "webcl._core.errors": errors,
    "webcl._core.image_formats": formats,
    "webcl._core.kernel": kernels,
    "webcl._core.typed_arrays": typed_arrays,
    "webcl._core.values": values,
    "webcl._dialects.refusals": strict,
    "webcl._dialects.refusals.interfaces": strict,
    "webcl._extensions.gl_sharing": sharing,
    "webcl._extensions.html_pictures": pictures,
}
sys.modules.update(_MOVED)
