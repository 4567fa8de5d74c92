"""Makes the order of evaluation explicit, and turns `+=`, `++` and their kin into plain assignments.

C leaves the order of operands open, while a proof relies on it. So if one operand assigns, all go into
temporaries first. Afterwards no operand of a node changes a variable that another reads, and a later pass may
evaluate any of them early.
"""

from webcl._language import tree
from webcl._language.passes.nodes import changed, operands, sequence, with_operands
from webcl._language.passes.rewriting import Pass, Rewriter, Rule
from webcl._language.tree import Assign, Builtin, Call, Expression, Load, Statement, Window


class FixEvaluationOrder(Pass):
    # How many of each have been met so far, which shows whether a node holds one.
    _assignments = _calls = 0

    def rules(self) -> dict[type, Rule]:
        operations = [Load, tree.Address, tree.Binary, tree.VectorLiteral, Call, Builtin]
        return {
            **dict.fromkeys(operations, self._operation),
            **dict.fromkeys([tree.If, tree.Loop, tree.Switch], self._compound_statement),
            Assign: self._assign,
            tree.Initialize: self._initialize,
        }

    def rewrite_function(self) -> list[Statement]:
        self._unused: set[Statement] = set()
        self._discard(self.function.body)
        return super().rewrite_function()

    def _discard(self, statements: list[Statement]) -> None:
        for node in statements:
            self._unused.update(node.operands if isinstance(node, tree.Comma) else [node])

    def _compound_statement(self, node: tree.If | tree.Loop | tree.Switch) -> Statement:
        if isinstance(node, tree.If):
            self._discard([each for _, body in node.branches for each in body] + node.otherwise)
        else:
            self._discard([*node.body, node.step] if isinstance(node, tree.Loop) and node.step else node.body)
        return self.descend(node)

    def _initialize(self, node: tree.Initialize) -> Expression:
        self._assignments += 1
        return self.descend(node)

    def _operation(self, node: Expression) -> Expression:
        assignments, calls = self._assignments, self._calls
        node = self.descend(node)
        assigns, has_calls = self._assignments != assignments, self._calls != calls
        reaches_memory = isinstance(node, Builtin) and any(type(each) is Window for each in node.arguments)
        self._calls += reaches_memory or isinstance(node, Call)
        # A guard evaluates its operands from left to right, and so must the variant that leaves it out.
        if assigns or (has_calls and (reaches_memory or _has_guard(node))):
            return self._in_order(node, assigns)
        return node

    def _in_order(self, node: Expression, assigns: bool) -> Expression:
        values = operands(node)
        if len(values) < 2:
            return node
        steps: list[Expression] = []
        return sequence(steps, with_operands(node, [self.pin(each, steps, assigns) for each in values]))

    def _assign(self, node: Assign) -> Expression:
        result = self._update(node) if node.compound else self._operation(node)
        self._assignments += 1
        return result

    def _update(self, original: Assign) -> Expression:
        assignments, calls = self._assignments, self._calls
        node = self.descend(original)
        assigns = self._assignments != assignments
        steps: list[Expression] = []
        previous: Expression = Load(node.type, node.place, node.site)
        previous = with_operands(previous, [self.pin(each, steps, assigns) for each in operands(previous)])
        assert isinstance(previous, Load)
        place, yields_previous = previous.place, node.postfix and original not in self._unused
        if yields_previous or assigns or self._calls != calls:
            previous = self.pin(previous, steps, assignments_follow=assigns or yields_previous)
        value = Rewriter({tree.Previous: lambda _: previous}).rewrite(node.value)
        value = self.pin(value, steps) if assigns else value
        store = changed(node, place=place, value=value, compound=False, postfix=False)
        return sequence([*steps, store], previous) if yields_previous else sequence(steps, store)


def _has_guard(node: Expression) -> bool:
    return isinstance(node, Load | Assign | Builtin) and node.site is not None
