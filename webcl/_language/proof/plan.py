"""Everything about a kernel that the analysis needs and that is the same for every launch."""

from typing import NamedTuple

from webcl._language import tree
from webcl._language.ctype import Array, Type, Vector, is_integer
from webcl._language.proof.divergence import untrusted_conditions
from webcl._language.proof.intervals import Interval, between
from webcl._language.proof.outline import Outline, is_register
from webcl._language.proof.relevance import Relevance, written_by


class Writes(NamedTuple):
    """The needed variables that a loop declares, and the others that it assigns."""

    declared: set[tree.Variable]
    carried: list[tree.Variable]


class Plan:
    """One kernel, prepared for analysis. `inputs` has the parameters that matter, by position.

    A plan without `guards` serves only to count the trips of loops.
    """

    def __init__(self, unit: tree.Unit, kernel_name: str, guards: bool = True) -> None:
        self.unit = unit
        self.kernel = unit.functions[kernel_name]
        outline = Outline(unit, self.kernel)
        self.loops = outline.stoppable_loops()
        self.untrusted = self.untrusted_when_stopping = untrusted_conditions(outline) if guards else set()
        if guards and self.loops:
            self.untrusted_when_stopping = untrusted_conditions(outline, self.loops)
        to_decide = () if self.kernel.split_site is None else self.untrusted_when_stopping
        relevance = Relevance(outline, guards, to_decide)
        self.needed, self.live = relevance.needed, relevance.live
        declared = {node.variable for node, _ in outline.nodes if isinstance(node, tree.Initialize)}
        self.extents = {variable: sites for variable, sites in unit.extents.items() if variable in declared}
        self.sites = relevance.sites.union(*self.extents.values())
        if self.kernel.split_site is not None:
            self.sites |= {self.kernel.split_site}
        self.inputs = {
            position: parameter
            for position, parameter in enumerate(self.kernel.parameters)
            if parameter in self.needed and is_register(parameter) and not isinstance(parameter.type, Vector)
        }
        self._definitions = {definition.variable: definition for definition in unit.constants}
        self._tables: dict[tree.Variable, Interval | None] = {}
        self._writes: dict[tree.Loop, Writes] = {}

    def writes(self, loop: tree.Loop) -> Writes:
        """What a loop changes."""
        if loop not in self._writes:
            writers = [
                (node, v) for node in tree.walk([loop]) if (v := written_by(node)) and v in self.needed
            ]
            declared = {variable for node, variable in writers if isinstance(node, tree.Initialize)}
            carried = dict.fromkeys(variable for _, variable in writers if variable not in declared)
            self._writes[loop] = Writes(declared, list(carried))
        return self._writes[loop]

    def table(self, place: tree.Expression) -> Interval | None:
        """What reading a place can give, if it is in a constant integer or array of integers."""
        root = tree.root_of(place)
        if not isinstance(root, tree.Name) or root.variable not in self._definitions:
            return None
        if root.variable not in self._tables:
            self._tables[root.variable] = _contents(self._definitions[root.variable])
        return self._tables[root.variable]


def _contents(definition: tree.Initialize) -> Interval | None:
    element: Type = definition.variable.type
    # Elements without an initializer are zero, and so is a read outside an array.
    numbers = [0] if isinstance(element, Array) else []
    while isinstance(element, Array):
        element = element.element
    if not is_integer(element) or definition.variable.volatile:
        return None
    for place, value in definition.parts:
        if not isinstance(value, tree.Constant) or not value.type == place.type == element:
            return None
        numbers.append(int(value.value))
    return between(min(numbers, default=0), max(numbers, default=0))
