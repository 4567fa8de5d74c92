"""Passes for drivers that need some arguments of built-in functions to stay constants.

Their own optimisers break that, by merging like calls at the ends of two branches into one.
"""

from webcl._language.ctype import INT, SAMPLER, VOID
from webcl._language.passes import helpers
from webcl._language.passes.nodes import ZERO, assign, sequence
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.tree import Builtin, Call, Constant, Expression, Symbol, Unit

_WORK_ITEM_FUNCTION = """size_t __attribute__((overloadable, const, nomerge)) {name}(uint);
{inline} size_t wcl_{name}(uint dimension) {{
  size_t x = {name}(0), y = {name}(1), z = {name}(2);
  return dimension == 0 ? x : dimension == 1 ? y : dimension == 2 ? z : {beyond};
}}
#define {name} wcl_{name}"""

_BEYOND_THE_LAST_DIMENSION = {
    "get_global_id": 0,
    "get_local_id": 0,
    "get_group_id": 0,
    "get_global_offset": 0,
    "get_global_size": 1,
    "get_local_size": 1,
    "get_num_groups": 1,
}


class KeepDimensionsConstant(Pass):
    """Redefines each work-item function to ask for all three dimensions, and then choose."""

    def rules(self) -> dict[type, Rule]:
        return {Builtin: self._builtin}

    def run(self) -> Unit:
        self.unit.preamble = self.unit.preamble + [
            _WORK_ITEM_FUNCTION.format(name=name, beyond=beyond, inline=helpers.INLINE)
            for name, beyond in _BEYOND_THE_LAST_DIMENSION.items()
        ]
        return super().run()

    def _builtin(self, node: Builtin) -> Expression:
        """Chooses among volatile copies, since an optimiser would choose among the driver's addresses."""
        node, name = self.descend(node), node.name
        if name not in _BEYOND_THE_LAST_DIMENSION or isinstance(node.arguments[0], Constant):
            return node
        body = (
            f"volatile size_t x = {name}(0), y = {name}(1), z = {name}(2);\n"
            f"  return d == 0 ? x : d == 1 ? y : d == 2 ? z : {_BEYOND_THE_LAST_DIMENSION[name]};"
        )
        return helpers.call(node.type, f"size_t wcl_any_{name}(uint d)", body, *node.arguments)


class KeepSamplersConstant(Pass):
    """Follows each call that names a declared sampler with a store to a volatile variable of its own.

    An optimiser moves no call past that. Empty assembly would do as much, but makes some drivers abort.
    """

    def rules(self) -> dict[type, Rule]:
        return {Call: self._call, Builtin: self._call}

    def _call(self, node: Call | Builtin) -> Expression:
        node = self.descend(node)
        if not any(isinstance(each, Symbol) and each.type == SAMPLER for each in node.arguments):
            return node
        fence = assign(self.temporary(INT, "fence", volatile=True), ZERO)
        if node.type == VOID:
            return sequence([node, fence], Constant(VOID, 0))
        steps: list[Expression] = []
        result = self.pin(node, steps)
        return sequence([*steps, fence], result)
