"""Counts the barriers that each work-item passes, and finds one that only part of a group reaches.

Most drivers let each work-item go its own way, and then probes around the barrier and at the end find who is missing.
Some let the first choose for the whole group. There each work-item still evaluates its own condition, so a probe at
the start of each way finds those that have been taken along. Neither adds a barrier or a branch.
"""

from webcl._language import tree
from webcl._language.ctype import INT, UINT, VOID
from webcl._language.passes.barriers import barrier_outline
from webcl._language.passes.nodes import ZERO, all_of, assign, binary, cast, changed, read, sequence
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.proof.divergence import untrusted_conditions
from webcl._language.proof.outline import conditions
from webcl._language.tree import Builtin, Constant, Expression, If, Loop, Probe, Statement, Variable, walk

_ONE = Constant(INT, 1)
_BOTH_FENCES = tree.Symbol(UINT, "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE")


class WatchBarriers(Pass):
    def rules(self) -> dict[type, Rule]:
        self._outline = barrier_outline(self.unit)
        self._waiting = self._outline.containing(self._outline.barriers())
        self._names_waiting = tree.functions_holding(self.unit, tree.is_barrier)
        self._splitting = set() if self.variant.target.gpu else untrusted_conditions(self._outline)
        return {
            Builtin: self._builtin,
            If: self._if,
            Loop: self._loop,
            tree.Switch: self._switch,
            tree.Conditional: self._conditional,
            tree.Logical: self._logical,
            tree.Return: lambda node: [*self._ending, self.descend(node)],
        }

    def rewrite_function(self) -> list[Statement]:
        may_part = self._splitting and self.function.kernel and self.function.name in self._names_waiting
        self._ending: list[Statement] = [Probe(VOID, "wcl_end", [])] if may_part else []
        return [*super().rewrite_function(), *self._ending]

    def _builtin(self, node: Builtin) -> Expression:
        node = self.descend(node)
        if not tree.is_barrier(node) or node.site is None:
            return node
        site = Constant(UINT, node.site)
        barrier = Builtin(VOID, "barrier", [_BOTH_FENCES])
        return sequence(
            [Probe(VOID, "wcl_arrive", [site, *node.arguments]), barrier], Probe(VOID, "wcl_depart", [site])
        )

    def _barrier_decided_by(self, condition: Expression) -> Expression:
        """The site of the next barrier in the innermost statement that has any, or else of its first."""
        around = next((each for each in self._outline.ancestors(condition) if each in self._waiting), None)
        nodes = list(walk([around] if around else self.function.body))
        position = nodes.index(condition)
        nodes = nodes[position:] + nodes[:position]
        while True:
            found = next(
                each for each in nodes if isinstance(each, Builtin | tree.Call) and self._waits(each)
            )
            if isinstance(found, Builtin):
                return Constant(UINT, found.site or 0)
            nodes = list(walk(self.unit.functions[found.name].body))

    def _waits(self, node: Builtin | tree.Call) -> bool:
        return tree.is_barrier(node) if isinstance(node, Builtin) else node.name in self._names_waiting

    def _kept(self, condition: Expression) -> tuple[Variable, Expression]:
        """A variable that no optimiser can reason about, and the condition as it passes through that."""
        chosen = self.temporary(INT, "chosen", volatile=True)
        return chosen, sequence([assign(chosen, binary(self.rewrite(condition), "!=", 0))], read(chosen))

    def _expect(self, condition: Expression, chosen: Variable, value: int) -> Expression:
        return Probe(
            VOID, "wcl_follow", [self._barrier_decided_by(condition), binary(read(chosen), "!=", value)]
        )

    def _if(self, node: If) -> list[Statement]:
        if self._splitting.isdisjoint(conditions(node)):
            return [self.descend(node)]
        rest = self.rewrite_all(node.otherwise)
        for condition, body in reversed(node.branches):
            chosen, test = self._kept(condition)
            then, otherwise = (self._expect(condition, chosen, value) for value in (1, 0))
            rest = [If([(test, [then, *self.rewrite_all(body)])], [otherwise, *rest])]
        return rest

    def _loop(self, node: Loop) -> list[Statement]:
        if node.condition is None or node.condition not in self._splitting:
            return [self.descend(node)]
        chosen, test = self._kept(node.condition)
        loop = self.descend(changed(node, condition=None))
        # A `break` must find the variable as a failed condition would have left it.
        body = [self._expect(node.condition, chosen, 1), assign(chosen, ZERO), *loop.body]
        loop = changed(loop, condition=test, body=body)
        return [assign(chosen, _ONE), loop, self._expect(node.condition, chosen, 0)]

    def _switch(self, node: tree.Switch) -> list[Statement]:
        switch = self.descend(node)
        if node.value not in self._splitting:
            return [switch]
        value = self.temporary(node.value.type, "chosen", volatile=True)
        entering = self.temporary(INT, "entering", volatile=True)
        cases = [each.value for each in node.body if isinstance(each, tree.Label)]
        no_case = all_of([binary(read(value), "!=", each) for each in cases if each is not None])

        def expect(case: int | None) -> list[Statement]:
            other = binary(no_case, "==", 0) if case is None else binary(read(value), "!=", case)
            astray = binary(read(entering), "&", cast(INT, other))
            return [
                Probe(VOID, "wcl_follow", [self._barrier_decided_by(node.value), astray]),
                assign(entering, ZERO),
            ]

        body: list[Statement] = []
        for each in switch.body:
            body += [each, *expect(each.value)] if isinstance(each, tree.Label) else [each]
        start = [assign(value, switch.value), assign(entering, _ONE)]
        return [*start, tree.Switch(read(value), body), *expect(None)]

    def _conditional(self, node: tree.Conditional) -> Expression:
        if node.condition not in self._splitting:
            return self.descend(node)
        return self._choice(node.condition, self.rewrite(node.then), self.rewrite(node.otherwise))

    def _logical(self, node: tree.Logical) -> Expression:
        if node.left not in self._splitting:
            return self.descend(node)
        right = binary(self.rewrite(node.right), "!=", 0)
        return self._choice(node.left, *((right, ZERO) if node.operator == "&&" else (_ONE, right)))

    def _choice(self, condition: Expression, then: Expression, otherwise: Expression) -> Expression:
        chosen, test = self._kept(condition)
        arms = (sequence([self._expect(condition, chosen, n)], arm) for n, arm in ((1, then), (0, otherwise)))
        return tree.Conditional(then.type, test, *arms)
