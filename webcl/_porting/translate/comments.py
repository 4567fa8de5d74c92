"""Hands out a file's comments, each once and in order, to the nodes that they stand beside."""

import re
import textwrap
from collections import deque
from itertools import takewhile

from tree_sitter import Node as Syntax


def _lines(comment: Syntax) -> list[str]:
    text = (comment.text or b"").decode()
    if not text.startswith("/*"):
        body = re.sub("^(//|<!--|-->)", "", text)
        lines = ["#" * len(text) if body and not body.strip("/") else f"# {body.removeprefix(' ')}"]
    else:
        first, *rest = text[2:-2].strip("*").expandtabs(4).splitlines() or [""]
        if all(line.lstrip().startswith("*") or not line.strip() for line in rest):
            rest = [line.lstrip()[1:] for line in rest]
        body = "\n".join([first.strip(), textwrap.dedent("\n".join(rest))]).strip("\n ")
        lines = [f"# {line}" for line in body.splitlines()]
    return ["".join(c if c.isprintable() else " " for c in line.expandtabs(4)).rstrip() for line in lines]


def split_heading(lines: list[str]) -> tuple[list[str], list[str]]:
    """The comments that a file starts with and that a blank line sets off, such as its licence, and the rest."""
    leading = takewhile(lambda line: not line or line.startswith("#"), lines)
    end = max((number + 1 for number, line in enumerate(leading) if not line), default=0)
    return lines[:end], lines[end:]


class Comments:
    def __init__(self, source: bytes, comments: list[Syntax]) -> None:
        self._source = source
        self._waiting = deque(comments)

    def _follows_blank_line(self, offset: int) -> bool:
        before = self._source[max(offset - 200, 0) : offset]
        return before[len(before.rstrip()) :].count(b"\n") > 1

    def before(self, offset: int, *, spaced: bool = False) -> list[str]:
        """The lines of those that start before `offset`. With `spaced`, blank lines are kept too."""
        lines: list[str] = []
        while self._waiting and self._waiting[0].start_byte < offset:
            comment = self._waiting.popleft()
            lines += [""] * (spaced and self._follows_blank_line(comment.start_byte)) + _lines(comment)
        return lines + [""] * (spaced and self._follows_blank_line(offset))

    def after(self, offset: int) -> str:
        """The one that ends the line on which something ends at `offset`."""
        if not self._waiting or (comment := self._waiting[0]).start_byte - offset > 200:
            return ""
        rest = self._source[comment.end_byte : comment.end_byte + 200].lstrip(b" \t")
        if self._source[offset : comment.start_byte].strip(b" \t,;") or rest[:1] not in (b"", b"\n"):
            return ""
        return (
            "".join(_lines(self._waiting.popleft())) if comment.start_point[0] == comment.end_point[0] else ""
        )
