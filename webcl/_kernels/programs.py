"""The state of a WebCLProgram: its builds, and the kernels that are made from them."""

import re
import threading
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

from webcl import _driver as driver
from webcl import _language as language
from webcl import constants as cl
from webcl._debug.ordering import Monitor
from webcl._idl.errors import WebCLException, is_debugging, show, translated
from webcl._kernels import build_options, toolchain, translation_cache
from webcl._kernels.executable import Executable
from webcl._kernels.kernels import Kernel
from webcl._kernels.plain_executable import Binary, PlainExecutable
from webcl._kernels.safe_executable import SafeExecutable
from webcl._language.diagnostics import Diagnostic
from webcl._runtime import background, callbacks, daemons, idle
from webcl._runtime.contexts import Context
from webcl._runtime.devices import LANGUAGE_EXTENSIONS, Device, ask
from webcl._runtime.interrupts import holding
from webcl._runtime.registry import Registry
from webcl._runtime.resources import Resource

_PRECISION_PRAGMA = re.compile(r"pragma\s+OPENCL\s+EXTENSION\s+cl_khr_(fp16|fp64)\s*:\s*enable")


class Build(NamedTuple):
    """The state of a program on one device."""

    status: int = cl.BUILD_NONE
    options: str = ""
    log: str = ""
    executable: Executable | None = None


class Translation(NamedTuple):
    """What the front end last made of a program: its guarded form, or why it refused it."""

    status: int = cl.BUILD_NONE
    program: language.Program | None = None
    diagnostics: Sequence[Diagnostic] = ()


class Program(Resource[driver.Context]):
    """Its handle is the context's, which a build needs. Under WEBCL_native it may have binaries for source."""

    interface = "WebCLProgram"
    invalid = "INVALID_PROGRAM"

    def __init__(self, context: Context, source: str, binaries: dict[Device, Binary] | None = None) -> None:
        handle = context.use("createProgram")
        self.source = source
        self.builds = dict.fromkeys(binaries or context.devices, Build())
        self.translation = Translation()
        #: Held while WEBCL_validation_info translates the source apart from a build.
        self.validating = threading.Lock()
        self._binaries = binaries
        self._kernels: Registry[Kernel] = Registry()
        self._lock = threading.RLock()
        super().__init__(context, handle)

    def build(self, call: str, targets: list[Device], options: object, then: background.Job | None) -> None:
        """Raises the first failure or, given `then`, builds in the background and has that called back."""
        handle, text = self.use(call), build_options.as_text(call, options)
        split = (build_options.as_line if self.context.native else build_options.split_options)(call, text)
        work = partial(self._build_all, handle, targets, split, daemons.is_daemon())

        def begin() -> WebCLException | None:
            holding(self._lock, self._mark_in_progress, call, targets, text)
            if then is None:
                return work()
            callbacks.run_then_notify(work_when_idle, then, self.alive)
            return None

        def work_when_idle() -> None:
            idle.wait_for_kernels(call)
            work()

        if then is None:
            idle.wait_for_kernels(call)
        # Besides, an interrupt in one of libclang's callbacks would be lost, and a part of the tree with it.
        if failure := background.run_to_the_end(begin):
            raise failure

    def _mark_in_progress(self, call: str, targets: list[Device], options: str) -> None:
        if any(self.builds[device].status == cl.BUILD_IN_PROGRESS for device in targets):
            raise WebCLException("INVALID_OPERATION", f"{call}: the previous build has not finished")
        if any(kernel.alive() for kernel in self._kernels.members()):
            raise WebCLException("INVALID_OPERATION", f"{call}: this program has kernels; release them first")
        self.builds.update(dict.fromkeys(targets, Build(cl.BUILD_IN_PROGRESS, options)))

    def _build_all(
        self, handle: driver.Context, targets: list[Device], options: list[str], for_daemon: bool
    ) -> WebCLException | None:
        """Builds for each device, and returns the first failure. No build is left in progress, come what may."""
        failure = None
        results = {device: self.builds[device]._replace(status=cl.BUILD_ERROR) for device in targets}
        try:
            for device, failed in results.items():
                try:
                    with daemons.turn() if for_daemon else nullcontext(), translated("build"):
                        executable = self._compile(handle, device, options)
                    results[device] = Build(cl.BUILD_SUCCESS, failed.options, executable.log, executable)
                except driver.BuildFailure as error:
                    results[device] = failed._replace(log=str(error))
                    message = f"build: the program does not build for {device.facts.name}:\n{error}"
                    failure = failure or WebCLException("BUILD_PROGRAM_FAILURE", message)
                except WebCLException as error:
                    results[device] = failed._replace(log=str(error))
                    failure = failure or error
        finally:
            if self.alive():
                self.builds.update(results)
        return failure

    def _compile(self, handle: driver.Context, device: Device, options: list[str]) -> Executable:
        """Where a pragma may stand for `enableExtension`, it does so only after a failure.

        Source that tests `#ifdef cl_khr_fp64` builds either way, and must keep the meaning that 1.0 gives it.
        """
        toolchain.require_compiler("build", device.facts)
        if self.context.native:
            return PlainExecutable(
                handle, device, self._binaries[device] if self._binaries else self.source, options
            )
        if is_debugging():
            Monitor.of(self.context).note_build()
        try:
            return SafeExecutable(handle, device, self.translate(device, options), options)
        except driver.BuildFailure:
            if not self.context.relaxed.pragma_alone or not (wanted := self.wanted_by_pragma(device)):
                raise
        return SafeExecutable(handle, device, self.translate(device, options, wanted), options)

    def wanted_by_pragma(self, device: Device) -> set[str]:
        """The extensions that the source has a pragma for, and that `device` supports but has not enabled."""
        named = {f"KHR_{name}" for name in _PRECISION_PRAGMA.findall(self.source)}
        return named.intersection(device.supported) - device.enabled

    def translate(
        self, device: Device, options: list[str], also_enabled: Iterable[str] = ()
    ) -> language.Program:
        """Raises `driver.BuildFailure` if the source is not valid WebCL C."""
        enabled = device.enabled.union(also_enabled)
        target = language.Target(
            address_bits=ask(device.facts.handle, cl.DEVICE_ADDRESS_BITS),
            little_endian=bool(ask(device.facts.handle, cl.DEVICE_ENDIAN_LITTLE)),
            extensions=frozenset(proper for name, proper in LANGUAGE_EXTENSIONS.items() if name in enabled),
            debugging=is_debugging(),
            gpu=device.facts.stack is None,
            faults=device.facts.compiler_faults,
            inlines_math=device.facts.has_slow_math and "-cl-fast-relaxed-math" in options,
        )
        try:
            with translated("build"):
                driver.require_headroom()
                program = translation_cache.translate(self.source, target, options)
        except language.Rejected as rejection:
            self.translation = Translation(cl.BUILD_ERROR, None, rejection.diagnostics)
            raise driver.BuildFailure(rejection.log) from None
        self.translation = Translation(cl.BUILD_SUCCESS, program)
        return program

    def executables(self, call: str) -> dict[Device, Executable]:
        self.use(call)
        built = {device: build.executable for device, build in self.builds.items() if build.executable}
        if not built:
            raise WebCLException(
                "INVALID_PROGRAM_EXECUTABLE",
                f"{call}: no build of this program has succeeded; call build first",
            )
        return built

    def create_kernel(self, call: str, name: object) -> Kernel:
        self.use(call)  # Before the lock, which in a forked child may never be free.
        return holding(self._lock, self._create_kernel, call, name)

    def _create_kernel(self, call: str, name: object) -> Kernel:
        executables = self.executables(call)
        names = _kernel_names(executables.values())
        if not isinstance(name, str) or name not in names:
            raise WebCLException(
                "INVALID_KERNEL_NAME", f"{call}: there is no kernel {show(name)}; this program has {names}"
            )
        if not _defined_alike(executables.values(), name):
            raise WebCLException(
                "INVALID_KERNEL_DEFINITION",
                f"{call}: {name!r} does not have the same parameters on every device",
            )
        return self._new_kernel(executables, name)

    def create_kernels(self, call: str) -> list[Kernel]:
        self.use(call)
        return holding(self._lock, self._create_kernels, call)

    def _create_kernels(self, call: str) -> list[Kernel]:
        executables = self.executables(call)
        names = _kernel_names(executables.values())
        return [
            self._new_kernel(executables, name)
            for name in names
            if _defined_alike(executables.values(), name)
        ]

    def _new_kernel(self, executables: dict[Device, Executable], name: str) -> Kernel:
        kernel = Kernel(self.context, executables, name)
        self._kernels.add(kernel)
        return kernel

    def release(self) -> None:
        super().release()
        self.builds = dict.fromkeys(self.builds, Build())

    def describe(self) -> str:
        built = [build.executable for build in self.builds.values() if build.executable]
        return f"with kernels {', '.join(_kernel_names(built)) or 'none'}" if built else "not built"


def _kernel_names(executables: Iterable[Executable]) -> list[str]:
    return list(dict.fromkeys(name for executable in executables for name in executable.signatures))


def _defined_alike(executables: Iterable[Executable], name: str) -> bool:
    signatures = [executable.signatures.get(name) for executable in executables]
    return len({signature and signature.parameters for signature in signatures}) == 1
