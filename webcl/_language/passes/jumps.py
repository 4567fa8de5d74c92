"""Finding and replacing the jumps that leave some statements."""

from collections.abc import Callable

from webcl._language.passes.nodes import changed
from webcl._language.passes.rewriting import Rewriter, Rule
from webcl._language.tree import Jump, Loop, Return, Statement, Switch

#: Some kinds of jump, each named by its keyword.
Jumps = frozenset[str]
KINDS = ("return", "continue", "break")


def kind_of(jump: Statement) -> str:
    return jump.keyword if isinstance(jump, Jump) else "return"


def replace_jumps(
    statements: list[Statement], kinds: Jumps, replace: Callable[[Statement], list[Statement]]
) -> list[Statement]:
    """Replaces the jumps of some kinds that leave these statements."""

    def within(node: Loop | Switch, own: set[str]) -> Statement:
        return changed(node, body=replace_jumps(node.body, kinds - own, replace))

    rules: dict[type, Rule] = {
        **dict.fromkeys([Return, Jump], lambda node: replace(node) if kind_of(node) in kinds else node),
        Loop: lambda node: within(node, {"break", "continue"}),
        Switch: lambda node: within(node, {"break"}),
    }
    return Rewriter(rules).rewrite_all(statements) if kinds else statements


def jumps_out_of(statements: list[Statement], kinds: Jumps) -> dict[str, Statement]:
    """The first of each kind."""
    found: dict[str, Statement] = {}
    replace_jumps(statements, kinds, lambda jump: [found.setdefault(kind_of(jump), jump)])
    return found
