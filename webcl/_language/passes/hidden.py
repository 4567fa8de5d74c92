"""Gives the kernels their hidden parameters, and hands those about the whole launch on to every function."""

from webcl._language.interface import HIDDEN_TYPES, hidden_arguments
from webcl._language.passes.nodes import changed
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.signatures import parameters_of
from webcl._language.tree import Call, Expression, Name, Statement, Variable, walk


class DeclareHiddenArguments(Pass):
    def rules(self) -> dict[type, Rule]:
        self._shared = [each.kind for each in hidden_arguments((), self.variant.features)]
        return {Call: self._call}

    def rewrite_function(self) -> list[Statement]:
        function = self.function
        function.hidden = {}
        parameters = parameters_of(function) if function.kernel else ()
        for _, kind, position in hidden_arguments(parameters, self.variant.features):
            subject = None if position is None else function.parameters[position]
            name = kind if subject is None else f"{subject.name}_{kind}"
            function.hidden[kind, subject] = Variable(name, HIDDEN_TYPES[kind])
        return super().rewrite_function() if self._shared else function.body

    def _call(self, node: Call) -> Expression:
        return changed(node, arguments=[*self.descend(node).arguments, *map(self.hidden, self._shared)])


class DropUnusedSizes(Pass):
    """A size that no guard is left to read would still cost time at each launch."""

    def rewrite_function(self) -> list[Statement]:
        function = self.function
        named = {node.variable for node in walk(function.body) if type(node) is Name}
        function.hidden = {
            key: each for key, each in function.hidden.items() if key[0] != "size" or each in named
        }
        return function.body
