"""Makes private and local memory start at zero, and a function that runs off its end give zero."""

from webcl._language import tree
from webcl._language.ctype import NUMERIC_TYPES, VOID, Array, Pointer, RawPointer, Record, Scalar, Vector
from webcl._language.passes import helpers
from webcl._language.passes.checks import span_of
from webcl._language.passes.nodes import assign, raw_address, read, sequence, size_of
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.tree import Expression, Initialize, Load, Name, Statement, Variable, walk

_CONSTANT_NODES = (tree.Constant, tree.Symbol, tree.Cast, tree.Unary, tree.Binary, tree.VectorLiteral)
# Local variables are aligned to this, so that they can be zeroed in large words.
_LOCAL_WORD = 16
# An array with no more values than this is as well filled by assignments.
_FEW_PARTS = 16

_CLEAR_LOCAL = """uint items = get_local_size(0) * get_local_size(1) * get_local_size(2);
  uint item = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
  uint words = size / sizeof({word});
  for (uint i = item; i < words; i += items) start[i] = ({word})(0);
  for (uint i = words * sizeof({word}) + item; i < size; i += items) ((local uchar *)start)[i] = 0;"""


class ZeroMemory(Pass):
    def rules(self) -> dict[type, Rule]:
        return {Initialize: self._initialize}

    def rewrite_function(self) -> list[Statement]:
        function = self.function
        function.tables, self._outermost = {}, set(function.body)
        body = super().rewrite_function()
        for variable in function.variables:
            # A label can jump past the declaration that would have zeroed it.
            if variable.in_switch and variable.space == "private" and variable not in function.tables:
                self.entry.append(self._clear(variable))
        self._clear_local_memory()
        if function.result != VOID and not (body and isinstance(body[-1], tree.Return)):
            return [*body, tree.Return(self.zero(function.result))]
        return body

    def _initialize(self, node: Initialize) -> Expression:
        if _is_table(node, once=node in self._outermost):
            self.function.tables[node.variable] = node
            return tree.Constant(VOID, 0)
        steps: list[Expression] = [] if _is_set_whole(node) else [self._clear(node.variable)]
        steps += [tree.Assign(place.type, place, self.rewrite(value)) for place, value in node.parts]
        return sequence(steps[:-1], steps[-1])

    def _clear(self, variable: Variable) -> Expression:
        if isinstance(variable.type, Array | Record):
            return helpers.clear(variable, self._bytes_in_use(variable))
        return assign(variable, self.zero(variable.type))

    def _bytes_in_use(self, variable: Variable) -> int | None:
        """How far into a large variable the launch can read, if that is proved to be only a part."""
        extents = self.unit.extents.get(variable, {})
        proved = [size for site, size in extents.items() if site in self.variant.proved]
        if not proved:
            return None
        # A read with constant subscripts has no site, so the proof says nothing of it.
        fixed = (each.place for each in walk(self.function.body) if type(each) is Load and each.site is None)
        roots = ((tree.root_of(place), place) for place in fixed)
        ends = [
            span_of(place).end for root, place in roots if type(root) is Name and root.variable is variable
        ]
        return max([min(proved), *ends])

    def _clear_local_memory(self) -> None:
        """The work-items of a group share the work, and then meet at a barrier."""
        function = self.function
        variables = [variable for variable in function.variables if variable.space == "local"]
        function.alignments = dict.fromkeys(variables, _LOCAL_WORD)
        steps = [
            _clear_local(raw_address(Name(each.type, each), "local"), size_of(each.type), _LOCAL_WORD)
            for each in variables
        ]
        for parameter in function.parameters if function.kernel else []:
            if isinstance(parameter.type, Pointer) and parameter.type.space == "local":
                alignment = max(parameter.type.target.alignment, self.unit.alignment)
                steps.append(_clear_local(read(parameter), self.hidden("size", parameter), alignment))
        if steps:
            self.entry += [*steps, helpers.barrier()]


def _clear_local(start: Expression, size: Expression, alignment: int) -> Expression:
    # The word is a vector because compilers assume that a vector may alias any type.
    word = {1: "uchar", 2: "uchar2", 4: "uchar4", 8: "uint2"}.get(alignment, "uint4")
    heading = f"void wcl_clear_{word}(local {word} *start, ulong size)"
    words = tree.Cast(RawPointer(NUMERIC_TYPES[word], "local"), start)
    return helpers.call(VOID, heading, _CLEAR_LOCAL.format(word=word), words, size)


def _is_set_whole(node: Initialize) -> bool:
    """Whether a number, vector or pointer is given a value that cannot depend on what it held."""
    if isinstance(node.variable.type, Array | Record) or len(node.parts) != 1:
        return False
    return not any(type(each) is Name and each.variable is node.variable for each in walk([node]))


def _is_table(node: Initialize, once: bool) -> bool:
    """Whether an array of constants can get its values where it is declared, at the top of its function.

    It can if it never changes, or if its initialiser runs only `once` in a call.
    """
    variable, element = node.variable, node.variable.type
    while isinstance(element, Array):
        element = element.element
    unpadded = isinstance(element, Scalar) or (isinstance(element, Vector) and element.length != 3)
    if not (isinstance(variable.type, Array) and unpadded):
        return False
    if (variable.assigned or variable.addressed) and not (once and len(node.parts) > _FEW_PARTS):
        return False
    return all(
        isinstance(part, _CONSTANT_NODES) and not (isinstance(part, tree.Binary) and part.site is not None)
        for part in walk([value for _, value in node.parts])
    )
