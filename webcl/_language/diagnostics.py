"""Messages about a kernel's source, in the form clang prints them."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "note"]

LINE_BREAK = re.compile(r"\r\n|\r|\n")

# Generated kernels can be one enormous line; only this many characters around the caret are shown.
_EXCERPT_WIDTH = 200


def _printable(text: str) -> str:
    """Replace control characters, so that a quoted line cannot steer the terminal that shows it."""
    return "".join(char if char.isprintable() or char == "\t" else "?" for char in text)


class Diagnostic(NamedTuple):
    """One finding. `line` and `column` count from 1, as any #line has it, and `excerpt` is that line."""

    severity: Severity
    message: str
    name: str
    line: int
    column: int
    excerpt: str = ""

    def __str__(self) -> str:
        heading = (
            f"{_printable(self.name)}:{self.line}:{self.column}: {self.severity}: {_printable(self.message)}"
        )
        if not self.excerpt.strip():
            return heading
        caret = max(self.column - 1, 0)
        start = max(caret - _EXCERPT_WIDTH // 2, 0) if len(self.excerpt) > _EXCERPT_WIDTH else 0
        shown = _printable(self.excerpt[start : start + _EXCERPT_WIDTH])
        margin = "".join(char if char == "\t" else " " for char in shown[: caret - start])
        return f"{heading}\n{shown}\n{margin}^"


class Source:
    """The user's text and the name it goes by, from which diagnostics quote."""

    def __init__(self, text: str, name: str) -> None:
        self.text = text.removeprefix("\ufeff")
        self.name = name
        # From each of these lines of the text on: the file that it is said to be in, and its number there.
        self._marks = [(1, "", 1)]

    def renumber(self, line: int, number: int, file: str | None) -> None:
        """Note a #line directive that stands just before `line`. They must come in order."""
        self._marks.append((line, self._marks[-1][1] if file is None else file, number))

    def presumed(self, line: int) -> tuple[str, int]:
        """The file, if #line has named one, and the number that a line of the text goes by."""
        start, file, number = self._marks[bisect_right(self._marks, line, 1, key=lambda mark: mark[0]) - 1]
        return file, number + line - start

    @cached_property
    def _lines(self) -> list[str]:
        return LINE_BREAK.split(self.text)

    def diagnostic(self, severity: Severity, message: str, line: int, column: int) -> Diagnostic:
        """Make a diagnostic that quotes the given line."""
        excerpt = self._lines[line - 1] if 1 <= line <= len(self._lines) else ""
        file, number = self.presumed(line)
        return Diagnostic(severity, message, file or self.name, number, column, excerpt)


def format_log(diagnostics: Iterable[Diagnostic]) -> str:
    """Join diagnostics into a build log."""
    return "".join(f"{diagnostic}\n" for diagnostic in diagnostics)


class Rejected(Exception):
    """The source is not valid WebCL C. At least one of `diagnostics` is an error."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    @property
    def log(self) -> str:
        """The build log."""
        return format_log(self.diagnostics)

    def __str__(self) -> str:
        return self.log
