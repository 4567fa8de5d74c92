"""WebCLProgram, and the older ways to build one."""

import re
from typing import TYPE_CHECKING, TypeAlias

from webcl import constants as cl
from webcl._api import program as api
from webcl._api.program import Devices
from webcl._api.resource import unwrap, valid
from webcl._dialects.devices import WebCLDevice
from webcl._dialects.forms import Call, Form, Forms, followed_by
from webcl._dialects.kernel import WebCLKernel
from webcl._idl import functions, values
from webcl._idl.functions import Callback
from webcl._idl.values import OMITTED
from webcl._kernels.programs import Program

if TYPE_CHECKING:
    from webcl._dialects.context import WebCLContext

_Program: TypeAlias = api.WebCLProgram["WebCLContext", WebCLDevice, WebCLKernel]
_ARGUMENT_INFO = re.compile(r"(?<!\S)-cl-kernel-arg-info(?!\S)")


def _take_user_data(call: Call) -> None:
    callback, data = call.pop("callback"), call["whenFinished"]
    if callback is None:
        call["whenFinished"] = data if callable(data) else None
        return
    functions.require_callback("build", "callback", callback)
    program = valid("build", "the program", call.owner, Program)
    devices = api.targets("build", program, call["devices"])

    def report() -> None:
        failed = any(program.builds[device].status == cl.BUILD_ERROR for device in devices)
        functions.fitted(callback, cl.BUILD_PROGRAM_FAILURE if failed else cl.SUCCESS, data)()

    call["whenFinished"] = report


def _lacks_extension(call: Call) -> bool:
    program = unwrap(call.owner)
    if (
        not isinstance(program, Program)
        or program.context.native
        or program.translation.status != cl.BUILD_ERROR
    ):
        return False
    return any(map(program.wanted_by_pragma, program.builds))


FORMS = Forms(
    Form("build-program", "K", "program.buildProgram(devices, options)", "program.build(devices, options)",
         "AttributeError", names=("WebCLProgram.buildProgram",)),
    Form("build-one-device", "DN", "program.build(device)", "program.build([device])", "accepted"),
    Form("build-user-data", "N", "build(devices, options, userData, fn)", "build(devices, options, whenFinished)",
         "TypeError", "Calls `fn(error, userData)`, where `error` is 0 or `BUILD_PROGRAM_FAILURE`.",
         methods=("build",), parameters=followed_by("callback"),
         recognise=lambda call: "callback" in call, rewrite=_take_user_data),
    Form("get-program-build-info", "K", "getProgramBuildInfo(device, name)", "getBuildInfo(device, name)",
         "AttributeError", names=("WebCLProgram.getProgramBuildInfo",)),
    Form("define-without-space", "NK", 'build(None, "-DN=1")', 'build(None, "-D N=1")', "accepted"),
    Form("argument-info-option", "N", 'build(None, "-cl-kernel-arg-info")', "build() without that option",
         "INVALID_BUILD_OPTIONS", "`getArgInfo` always works.",
         methods=("build",),
         recognise=lambda call: isinstance(call["options"], str) and _ARGUMENT_INFO.search(call["options"]),
         rewrite=lambda call: call.update(options=_ARGUMENT_INFO.sub("", call["options"]))),
    Form("pragma-alone", "NK", "#pragma OPENCL EXTENSION cl_khr_fp64 : enable",
         'enableExtension("KHR_fp64") before the build', "BUILD_PROGRAM_FAILURE",
         "A program that does not build without the extension gets it. Likewise KHR_fp16.",
         methods=("build",), recognise=_lacks_extension),
    Form("core-pragmas", "N", "#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable; atom_inc(p)",
         "atomic_inc(p)", "accepted", "Likewise the pragma for byte stores. `webcl.strict` takes them too."),
    Form("struct-pointers", "DNK", "kernel void f(global Sphere* spheres)", "kernel void f(global Sphere* spheres)",
         "accepted"),
)  # fmt: skip


class WebCLProgram(_Program):
    """Source text and, once it is built, its kernels. From `createProgram`."""

    _kernel_class = WebCLKernel

    def build(
        self,
        devices: Devices = None,
        options: str | None = None,
        whenFinished: object = None,
        callback: Callback | None = OMITTED,
    ) -> None:
        """Builds this program for `devices`, by default all of the context's.

        A failure raises BUILD_PROGRAM_FAILURE, with the compiler's log. Given `whenFinished`, the build runs
        in the background and calls that when it has ended. In node-webcl's form the third argument is data,
        and the fourth is called as `callback(error, data)`.
        """
        FORMS.call(_Program.build, self, devices, options, whenFinished, callback)

    def buildProgram(self, devices: Devices = None, options: str | None = None) -> None:
        """Nokia's `build`, for which an empty list is all the devices."""
        self.build(None if values.as_list(devices) == [] else devices, options)

    getProgramInfo = _Program.getInfo
    getProgramBuildInfo = _Program.getBuildInfo
    releaseCLResources = _Program.release
