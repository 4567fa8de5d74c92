"""Connects each `Probe` to its function in `probes.cl`, by giving it the report buffer and the work-item's state."""

from functools import cache
from importlib.resources import files

from webcl._language import printf, report, tree
from webcl._language.ctype import INT, UINT, ULONG, VOID, Array, RawPointer
from webcl._language.passes.nodes import cast, changed, pointer_into, read
from webcl._language.passes.rewriting import Pass, Rule
from webcl._language.report import Clash, Header, Problem, Row
from webcl._language.tree import Builtin, Call, Constant, Expression, Probe, Statement, Unit, Variable
from webcl._language.usage import Kind

_STATE, _POINTER = Array(UINT, 11), RawPointer(UINT, "private")


class ConnectProbes(Pass):
    def rules(self) -> dict[type, Rule]:
        return {Probe: self._probe, Call: self._call}

    def run(self) -> Unit:
        self._probing = tree.functions_holding(self.unit, lambda node: type(node) is Probe)
        self.unit.preamble = [*self.unit.preamble, _library()]
        return super().run()

    def rewrite_function(self) -> list[Statement]:
        function = self.function
        if function.name not in self._probing:
            return function.body
        if function.kernel:
            state = Variable("me", _STATE)
            function.variables.append(state)
            self._state = pointer_into(state, _POINTER)
            ids = [
                cast(UINT, Builtin(ULONG, name, [Constant(INT, axis)]))
                for name in ("get_global_id", "get_local_size")
                for axis in range(3)
            ]
            self.entry.append(self._probe(Probe(VOID, "wcl_start", ids)))
        else:
            function.hidden = function.hidden | {("me", None): Variable("me", _POINTER)}
            self._state = read(function.hidden["me", None])
        return super().rewrite_function()

    def _probe(self, node: Probe) -> Expression:
        arguments = [self.hidden("report"), self._state, *self.descend(node).arguments]
        return Builtin(node.type, node.name, arguments)

    def _call(self, node: Call) -> Expression:
        node = self.descend(node)
        return changed(node, arguments=[*node.arguments, self._state]) if node.name in self._probing else node


@cache
def _library() -> str:
    names = {
        **{f"HEADER_{each.name}": each for each in Header},
        **{f"ROW_{each.name}": each for each in Row},
        **{str(each.name): each for each in (*Kind, *Problem, *Clash)},
        "TABLE_WORDS": report.TABLE_WORDS,
        "STRIPES": report.STRIPES,
        "STRIPE_WORDS": report.STRIPE_WORDS,
        "HEADING_WORDS": printf.HEADING_WORDS,
    }
    defined = "".join(f"#define WCL_{name} {value:d}u\n" for name, value in names.items())
    return defined + files(__package__).joinpath("probes.cl").read_text(encoding="ascii")
