"""`break` and `continue`. Python's leave only the innermost loop, so one that goes further sets a flag."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from webcl._porting.translate.context import Context
from webcl._porting.translate.tree import Node, PortError


@dataclass(eq=False)
class Frame:
    """A Python loop, which stands for a loop, a `switch` or a labelled block."""

    kind: str
    labels: tuple[str, ...]
    #: Writes what a `continue` must do first: a loop's update, or the test of a `do`.
    turn: Callable[[], list[str]]
    #: The jumps that pass through it, by their flags, and the flags that start here.
    passing: "dict[str, tuple[Frame, str]]" = field(default_factory=dict)
    flags: dict[str, None] = field(default_factory=dict)


def leaves(statement: Node, labels: tuple[str, ...], *, plain: bool) -> bool:
    """Whether a `break` inside `statement` ends it. `plain` says that one without a label would."""
    if statement.kind == "break":
        return statement.text in labels if statement.text else plain
    inner = plain and statement.kind not in ("for", "each", "do", "switch")
    return statement.kind != "function" and any(leaves(kid, labels, plain=inner) for kid in statement.kids)


class Jumps:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._frames: list[Frame] = []

    @contextmanager
    def function(self) -> Iterator[None]:
        outer, self._frames = self._frames, []
        yield
        self._frames = outer

    def loop(
        self,
        kind: str,
        labels: tuple[str, ...],
        write: Callable[[], list[str]],
        turn: Callable[[], list[str]] = list,
    ) -> list[str]:
        """The lines of the Python loop that `write` gives, with those round it that pass jumps on."""
        self._frames.append(frame := Frame(kind, labels, turn))
        lines = write()
        self._frames.pop()
        for flag, (target, verb) in frame.passing.items():
            onward = self._arrive(target, verb) if self._frames[-1] is target else ["break"]
            lines += [f"if {flag}:", *(f"    {line}" for line in onward)]
        return [f"{flag} = False" for flag in frame.flags] + lines

    def _arrive(self, target: Frame, verb: str) -> list[str]:
        return [*(target.turn() if verb == "continue" else []), verb]

    def jump(self, node: Node) -> list[str]:
        kinds = (
            ("loop",)
            if node.kind == "continue"
            else ("loop", "switch", "block")
            if node.text
            else ("loop", "switch")
        )
        found = [
            each
            for each in self._frames
            if each.kind in kinds and (not node.text or node.text in each.labels)
        ]
        if not found:
            raise PortError(f"{node.place}: syntax error: this `{node.kind}` has nothing to leave")
        crossed = self._frames[self._frames.index(target := found[-1]) + 1 :]
        if not crossed:
            return self._arrive(target, node.kind)
        flag = f"{node.kind}_{node.text or 'loop'}".replace("$", "_")
        while flag in self._context.scopes.names:
            flag += "_"
        crossed[0].flags[flag] = None
        for frame in crossed:
            frame.passing[flag] = (target, node.kind)
        return [f"{flag} = True", "break"]
