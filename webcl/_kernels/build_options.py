"""The options of `WebCLProgram.build`."""

import re

from webcl._idl.errors import WebCLException, show

FLAGS = (
    "-cl-opt-disable",
    "-cl-single-precision-constant",
    "-cl-denorms-are-zero",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
    "-w",
    "-Werror",
)

_WORD = re.compile(r'(?:"[^"\r\n]*"|\S)+')
_DEFINITION = re.compile(r"[A-Za-z_]\w*(\([\w,. ]*\))?(=[^\0]*)?", re.ASCII)


def as_text(call: str, options: object) -> str:
    if options is not None and not isinstance(options, str):
        raise WebCLException("INVALID_BUILD_OPTIONS", f"{call}: options must be a str, got {show(options)}")
    return options or ""


def split_options(call: str, options: str, flags: tuple[str, ...] = FLAGS) -> list[str]:
    """One entry per option, a definition as `-DNAME` or `-DNAME=text`. Double quotes keep spaces together."""
    words = iter(_WORD.findall(options))
    result = []
    for word in words:
        if word.startswith("-D"):
            definition = (word[2:] or next(words, "")).replace('"', "")
            if not _DEFINITION.fullmatch(definition):
                raise WebCLException(
                    "INVALID_BUILD_OPTIONS",
                    f"{call}: -D needs a name or name=definition, got {show(definition)}",
                )
            result.append(f"-D{definition}")
        elif word in flags:
            result.append(word)
        else:
            raise WebCLException(
                "INVALID_BUILD_OPTIONS",
                f"{call}: {show(word)} is not one of the options -D, {', '.join(flags)}",
            )
    return result


def as_line(call: str, options: str) -> list[str]:
    """WEBCL_native: the options as the driver is to get them, whatever they are."""
    line = " ".join(options.splitlines()).replace("\t", " ").strip()
    if not line.isprintable() or line.split()[-1:] in (["-D"], ["-I"]) or line.count('"') % 2:
        raise WebCLException(
            "INVALID_BUILD_OPTIONS", f"{call}: options must be complete and printable, got {show(options)}"
        )
    return [line] if line else []
