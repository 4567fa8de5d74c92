"""WEBCL_validation_info: checking a program without building it, and what the checker made of it."""

from collections import Counter
from functools import partial

from webcl import _driver as driver
from webcl._idl.errors import WebCLException
from webcl._kernels import build_options
from webcl._kernels.programs import Program, Translation
from webcl._language.diagnostics import format_log
from webcl._runtime import background, callbacks
from webcl._runtime.devices import Device

NAME = "WEBCL_validation_info"

#: The extension spells the option that silences warnings with a capital, and `build` without.
_FLAGS = ("-cl-opt-disable", "-W", "-w", "-Werror")


def latest(call: str, program: Program) -> Translation:
    program.use(call)
    program.context.require(call, NAME)
    return program.translation


def validate(
    call: str, program: Program, targets: list[Device], options: object, then: background.Job | None
) -> None:
    split = build_options.split_options(call, build_options.as_text(call, options), _FLAGS)
    background.run_to_the_end(partial(_validate, call, program, targets, split, then))


def _validate(
    call: str, program: Program, targets: list[Device], split: list[str], then: background.Job | None
) -> None:
    if not program.validating.acquire(blocking=False):
        raise WebCLException("INVALID_OPERATION", f"{call}: the previous validation has not finished")
    check = partial(_first_log, program, targets, ["-w" if option == "-W" else option for option in split])
    if then is not None:
        callbacks.run_then_notify(check, then, program.alive)
    elif log := check():
        raise WebCLException("BUILD_PROGRAM_FAILURE", f"{call}: the program is not valid WebCL C:\n{log}")


def _first_log(program: Program, targets: list[Device], options: list[str]) -> str | None:
    """The log of the first device for which the program is not valid."""
    try:
        for device in targets:
            program.translate(device, options)
    except driver.BuildFailure as failure:
        return str(failure)
    finally:
        program.validating.release()
    return None


def errors(translation: Translation) -> str | None:
    return format_log([each for each in translation.diagnostics if each.severity == "error"]) or None


def warnings(translation: Translation) -> str | None:
    if translation.program is not None:
        return translation.program.warnings or None
    return format_log([each for each in translation.diagnostics if each.severity != "error"]) or None


def summary(translation: Translation) -> str | None:
    if (program := translation.program) is None:
        return None
    lines = [
        f"kernel {kernel.name}: at most {kernel.private_bytes} bytes of private memory, {kernel.local_bytes} of local"
        for kernel in program.kernels.values()
    ]
    counts = Counter(site.kind for site in program.sites.values())
    guards = ", ".join(f"{count} {kind}" for kind, count in sorted(counts.items()))
    return "\n".join([*lines, f"guards: {guards or 'none'}"])
