"""WEBCL_validation_info: checking a program without building it, and what the checker made of it."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from webcl import _language as language
from webcl import constants as cl
from webcl._idl.errors import WebCLException
from webcl._kernels import build_options
from webcl._kernels.programs import Program
from webcl._language.diagnostics import format_log
from webcl._runtime import background, callbacks
from webcl._runtime.devices import Device

NAME = "WEBCL_validation_info"

#: The extension spells the option that silences warnings with a capital, and `build` without.
_FLAGS = ("-cl-opt-disable", "-W", "-w", "-Werror")


class _Validation(NamedTuple):
    status: int = cl.BUILD_NONE
    errors: str = ""
    warnings: str = ""
    program: language.Program | None = None


class ValidatingProgram(Program):
    _validation = _Validation()
    _validating = False

    def _translate(self, device: Device, options: list[str]) -> language.Program:
        try:
            program = super()._translate(device, options)
        except language.Rejected as rejection:
            errors, warnings = (
                format_log([each for each in rejection.diagnostics if (each.severity == "error") == wanted])
                for wanted in (True, False)
            )
            self._validation = _Validation(cl.BUILD_ERROR, errors, warnings)
            raise
        self._validation = _Validation(cl.BUILD_SUCCESS, "", program.warnings, program)
        return program

    def validate(
        self,
        devices: Sequence[Device] | None = None,
        options: str | None = None,
        whenFinished: callbacks.Callback | None = None,
    ) -> None:
        """Checks that this is valid WebCL C for `devices`, as `build` would, without troubling the driver.

        A failure raises BUILD_PROGRAM_FAILURE. Given `whenFinished`, it calls that when it has ended, either way.
        """
        call = "validate"
        self._latest(call)
        if whenFinished is not None:
            callbacks.require_callable(call, "whenFinished", whenFinished)
        targets = self._targets(call, devices)
        split = build_options.split_options(call, build_options.as_text(call, options), _FLAGS)
        with self._lock:
            if self._validating:
                raise WebCLException("INVALID_OPERATION", f"{call}: the previous validation has not finished")
            self._validating = True
        check = partial(self._check, targets, ["-w" if option == "-W" else option for option in split])
        if whenFinished is not None:
            background.run(partial(check, callbacks.notifier(callbacks.fitted(whenFinished), self._alive)))
        elif log := check(lambda: None):
            raise WebCLException("BUILD_PROGRAM_FAILURE", f"{call}: the program is not valid WebCL C:\n{log}")

    def _check(self, targets: list[Device], options: list[str], then: background.Job) -> str | None:
        """The log of the first device for which the program is not valid."""
        try:
            for device in targets:
                self._translate(device, options)
        except language.Rejected as rejection:
            return rejection.log
        finally:
            self._validating = False
            then()
        return None

    def _latest(self, call: str) -> _Validation:
        self._use(call)
        self._context._require(call, NAME)
        return self._validation

    def getValidationStatus(self) -> int:
        """0 if the latest `build` or `validate` found the program valid, BUILD_ERROR if not, BUILD_NONE before."""
        return self._latest("getValidationStatus").status

    def getValidationErrors(self) -> str | None:
        """The errors of the latest validation, if any."""
        return self._latest("getValidationErrors").errors or None

    def getValidationWarnings(self) -> str | None:
        """The warnings of the latest validation, if any."""
        return self._latest("getValidationWarnings").warnings or None

    def getValidationInfo(self) -> str | None:
        """For a valid program, a line about each kernel's memory and one that counts the guards."""
        program = self._latest("getValidationInfo").program
        return None if program is None else _summary(program)

    def getValidatedSource(self) -> str | None:
        """For a valid program, the OpenCL C that it became, with every guard in place."""
        program = self._latest("getValidatedSource").program
        return None if program is None else program.source()


def _summary(program: language.Program) -> str:
    lines = [
        f"kernel {kernel.name}: at most {kernel.private_bytes} bytes of private memory, {kernel.local_bytes} of local"
        for kernel in program.kernels.values()
    ]
    counts = Counter(site.kind for site in program.sites.values())
    guards = ", ".join(f"{count} {kind}" for kind, count in sorted(counts.items()))
    return "\n".join([*lines, f"guards: {guards or 'none'}"])
