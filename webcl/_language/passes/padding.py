"""For drivers that add a barrier where the way to a conditional barrier begins, and may add it inside a branch.

Take `for (...) { if (uniform) { if (mine) a[i] = 0; barrier(); ...; barrier(); } }`. An optimiser works `mine` out
before the loop, so the outer branch leads to a block that holds nothing but the inner one. For the first barrier
the driver adds its own there. For the second it takes that block for a plain barrier, and adds another just after
it, in one arm of `mine`. One work-item then chooses for the whole group. Any guard can be such a branch.

This pass leaves no block so bare: wherever such a way can begin, a store to a volatile variable comes before
any branch at which work-items can part. It is spared elsewhere, since it keeps the driver from using vectors.
"""

from webcl._language import tree
from webcl._language.passes.barriers import barrier_outline
from webcl._language.passes.joins import BarrierPass
from webcl._language.passes.nodes import changed, sequence
from webcl._language.passes.rewriting import Rule
from webcl._language.proof.divergence import splitting_choices
from webcl._language.tree import Expression, If, Loop, Statement, walk

_JUMPS = (tree.Jump, tree.Return, tree.Label)


class PadBranches(BarrierPass):
    def rules(self) -> dict[type, Rule]:
        outline = barrier_outline(self.unit)
        self._splitting = outline.containing(splitting_choices(outline))
        return {tree.Logical: self._logical, tree.Conditional: self._conditional}

    def rewrite_affected(self) -> list[Statement]:
        body = self.function.body
        return self._block(body, not self.function.kernel) if self._decides(*body) else body

    def _decides(self, *nodes: Statement) -> bool:
        """Whether there may be a barrier in these, or a jump that passes one by."""
        return any(self.may_wait(node) or type(node) in _JUMPS for node in walk([*nodes]))

    def _block(self, statements: list[Statement], begins: bool = True) -> list[Statement]:
        body: list[Statement] = []
        start = 0 if begins else None
        for node in statements:
            if start is not None and node in self._splitting:
                body.insert(start, self.fence())
                start = None
            if self._decides(node):
                body.append(self._statement(node))
                start = len(body)
            else:
                body.append(node)
        return body

    def _statement(self, node: Statement) -> Statement:
        match node:
            case If():
                (first, _), *others = node.branches
                tests = [self.rewrite(first), *(self._padded(test) for test, _ in others)]
                bodies = [self._block(body) for _, body in node.branches]
                return If(list(zip(tests, bodies, strict=True)), self._block(node.otherwise))
            case Loop() if self.may_wait_within(*tree.children(node)):
                test, step = (each and self._padded(each) for each in (node.condition, node.step))
                return changed(node, condition=test, step=step, body=self._block(node.body))
            case Loop():
                return node
            case tree.Switch():
                return changed(node, body=self._block(node.body, begins=False))
        return self.rewrite_all([node])[0]

    def _logical(self, node: tree.Logical) -> Expression:
        return changed(node, left=self.rewrite(node.left), right=self._padded(node.right))

    def _conditional(self, node: tree.Conditional) -> Expression:
        test = self.rewrite(node.condition)
        return changed(
            node, condition=test, then=self._padded(node.then), otherwise=self._padded(node.otherwise)
        )

    def _padded(self, node: Expression) -> Expression:
        return sequence([self.fence()], self.rewrite(node)) if node in self._splitting else node
