"""The properties of objects, as inference sees them.

An object escapes when it reaches code that we cannot follow. From then on it may be called with anything, all that it
holds escapes too, and it may have any property that the program sets on an unknown object.
"""

from collections import defaultdict
from collections.abc import Callable

from webcl import js
from webcl._porting.translate import values
from webcl._porting.translate.hosts import Hosts
from webcl._porting.translate.scopes import Scopes
from webcl._porting.translate.tree import Function, Node, Variable
from webcl._porting.translate.values import ANY, GIVEN, NOTHING, UNDEFINED, Cell, Lookup, Site, Value
from webcl.js import _arrays
from webcl.js._elements import Element
from webcl.js._objects import to_index

#: Fields that no program can name: what is stored at numbers, at computed names and at all, and the prototype.
ITEMS, COMPUTED, EVERY, PARENT = "[0]", "[name]", "[all]", "[prototype]"
#: A field that nothing is stored in, whose readers are told when the object escapes.
_ESCAPE = "[escape]"
#: How often a number's size may grow before it is taken to grow without end.
_MOST_GROWTHS = 12
#: A cell with more objects, arrays or sources of -0 than this no longer tells them apart, which bounds the work.
_MOST_OBJECTS, _MOST_ARRAYS, _MOST_ZEROS = 16, 64, 32


class Heap:
    def __init__(self, scopes: Scopes, hosts: Hosts, release: Callable[[Site], None]) -> None:
        """`release` is told of each function that escapes."""
        self.current = scopes.top
        self.reader: Function | Lookup = scopes.top
        #: The functions and lookups that must be looked at again.
        self.waiting: dict[Function | Lookup, None] = {}
        self._lookups: dict[object, Lookup] = {}
        #: The arrays that are used as more than a list of values for WebCL.
        self.handled: set[Site] = set()
        #: What is stored in unknown objects, and the names that are read from them.
        self.stray: dict[str, Cell] = defaultdict(Cell)
        #: The operations that may give -0, each with its function, and those of which that can be seen.
        self.zeros: dict[Node, Function] = {}
        self.signed: set[Node] = set()
        self._defined = scopes.properties
        self._sought: set[str] = set()
        self._variables: dict[Variable, Cell] = {}
        self._scopes, self._hosts, self._release = scopes, hosts, release

    def read(self, cell: Cell) -> Value:
        cell.readers[self.reader] = None
        return cell.value

    def look_up(self, key: object, find: Callable[[], Value]) -> Value:
        if (lookup := self._lookups.get(key)) is None:
            lookup = self._lookups[key] = Lookup(Cell(), find)
            self.refresh(lookup)
        return self.read(lookup.cell)

    def refresh(self, lookup: Lookup) -> None:
        outer, self.reader, cell = self.reader, lookup, lookup.cell
        found = lookup.find()
        self.reader = outer
        if (joined := self.join(cell.value, found)) != cell.value:
            cell.value = joined
            self.waiting.update(cell.readers)

    def write(self, cell: Cell, value: Value, *, roomy: bool = False) -> None:
        """A `roomy` cell is never crowded."""
        joined = self.join(cell.value, value)
        if cell.crowded or (not roomy and _is_crowded(joined)):
            cell.crowded = True
            self.escape(joined)
            joined = self.join(cell.value.words, value.words | ANY)
        if joined == cell.value:
            return
        if (joined.bits, joined.whole) != (cell.value.bits, cell.value.whole):
            cell.growths += 1
            if cell.growths > _MOST_GROWTHS:
                joined = joined._replace(
                    bits=values.ENDLESS, whole=53 if joined.whole > cell.value.whole else joined.whole
                )
        cell.value = joined
        self.waiting.update(cell.readers)
        if cell.escapes:
            self.escape(value)

    def join(self, a: Value, b: Value) -> Value:
        """`a | b`, without the operations whose -0 is settled. If many are left, they are all settled now."""
        joined = a | b
        if not joined.zeros:
            return joined
        if len(joined.zeros - self.signed) > _MOST_ZEROS:
            self.observe(joined)
        return joined._replace(zeros=joined.zeros - self.signed)

    def observe(self, value: Value) -> None:
        """Notes that the sign of a zero would make a difference here."""
        for node in value.zeros - self.signed:
            self.signed.add(node)
            self.waiting[self.zeros[node]] = None

    def variable(self, variable: Variable) -> Cell:
        if variable not in self._variables:
            is_global = self._scopes.globals.get(variable.name) is variable
            start = self._hosts.global_value(variable.name) if is_global else NOTHING
            self._variables[variable] = Cell(UNDEFINED if variable.unset and not start.atoms else start)
        return self._variables[variable]

    def field(self, site: Site, name: str) -> Cell:
        if site.kind == "window" and not name.startswith("["):
            return self.variable(self._scopes.global_variable(name))
        if name not in site.fields:
            site.fields[name] = Cell(escapes=site.escaped)
        return site.fields[name]

    def expose(self, cell: Cell) -> None:
        if not cell.escapes:
            cell.escapes = True
            self.escape(cell.value)

    def escape(self, value: Value) -> None:
        self.observe(value)
        for site in value.sites:
            if site.escaped:
                continue
            site.escaped = True
            self.handled.add(site)
            self.waiting.update(self.field(site, _ESCAPE).readers)
            for cell in list(site.fields.values()):
                self.expose(cell)
            if site.kind == "function":
                self._release(site)
            elif site.kind == "window":
                for name in list(self._sought):
                    self.expose(self.field(site, name))

    def has_escaped(self, site: Site) -> bool:
        self.read(self.field(site, _ESCAPE))
        return site.escaped

    def _extra(self, site: Site, name: str) -> Value:
        """What the program may have stored under `name`, other than by naming both."""
        value = self.read(self.field(site, COMPUTED))
        if self.has_escaped(site):
            value |= self.read(self.stray[name]) | self.read(self.stray[COMPUTED])
        return value

    def extension(self, name: str) -> Value:
        """A member that the program may have added to a built-in prototype."""
        return UNDEFINED | (ANY if self.read(self.stray[name]).atoms else NOTHING)

    def _unknown(self, holder: Value, name: str) -> Value:
        if holder.unknown and name not in self._sought and not name.startswith("["):
            self._sought.add(name)
            if self._hosts.window.escaped:
                self.expose(self.field(self._hosts.window, name))
        return (ANY if holder.may("any") else NOTHING) | (GIVEN if holder.may("given") else NOTHING)

    def member(self, holder: Value, name: str) -> Value:
        if name == "__proto__":
            self.escape(holder)
            return ANY
        value = self._unknown(holder, name)
        if holder.may("given") and name == "length":
            value = value.without("given") | values.COUNT
        for word, kind in (
            ("str", js.String),
            ("int", js.Number),
            ("float", js.Number),
            ("bool", js.Boolean),
        ):
            if holder.may(word):
                found = (
                    values.COUNT
                    if (word, name) == ("str", "length")
                    else self._hosts.inherited(kind.prototype, name)
                )
                value |= self.extension(name) if found is None else found
        for site in holder.sites:
            value |= self._member(site, name)
        return value

    def _member(self, site: Site, name: str) -> Value:
        return self.look_up((site, name), lambda: self._find_member(site, name))

    def _find_member(self, site: Site, name: str) -> Value:
        self.handled.add(site)
        if name == "length" and site.kind in ("array", "list", "elements", "typed"):
            return values.COUNT
        stored = self.read(self.field(site, name)) | self._extra(site, name)
        if site.kind in ("object", "function"):
            return stored if name in site.certain else stored | self._inherited(site, name)
        if site.kind == "webcl":
            found = self._hosts.webcl_member(site, name)
            if found is None:  # The program's own property, or one of a dictionary that WebCL returned.
                return stored | UNDEFINED | (NOTHING if name.isupper() or name in self._defined else ANY)
            return found if name.isupper() else found | self.read(self.field(site, name))
        if site.kind in ("array", "list", "elements"):
            if name in _arrays.METHODS or name in _OF_OBJECTS:
                self.escape(values.of(site))
                return ANY
            return stored | (ANY if site.kind == "elements" else self.extension(name))
        found = self.built_in(site, name)
        if found is None and site.kind == "typed":
            inherited = self._hosts.inherited(site.what.prototype, name)
            return stored | (self.extension(name) if inherited is None else inherited)
        if found is None:
            is_complete = site.kind == "window" or site.what in (js.Math, js.JSON)
            return stored | (UNDEFINED if is_complete else ANY)
        # An element converts what is stored in its own properties.
        return found if site.what is Element and not found.sites else found | stored

    def built_in(self, site: Site, name: str) -> Value | None:
        if site.kind == "typed" and not _arrays.is_member(site.what(0), name):
            return None
        return None if site.what is self._hosts.webcl else self._hosts.member(site, name)

    def _inherited(self, site: Site, name: str) -> Value:
        if site.kind == "function":
            if name == "prototype":
                return NOTHING
            if name in _OF_FUNCTIONS or name in ("name", "length"):
                self.escape(values.of(site) if name not in ("name", "length") else NOTHING)
                return ANY
            return self.extension(name)
        parents = self.read(self.field(site, PARENT))
        value = self._unknown(parents, name)
        for parent in parents.sites:
            if self.has_escaped(parent):
                self.escape(values.of(site))
            value |= self._member(parent, name)
        if parents.may("undefined", "null") or not parents.atoms:
            found = self._hosts.inherited(js.Object.prototype, name)
            value |= found if found is not None else UNDEFINED if parents.atoms else NOTHING
        return value

    def items(self, site: Site) -> Value:
        """The elements that an array has."""
        self.handled.add(site)
        if site.kind == "typed":
            return self._hosts.element(site)
        value = self.read(self.field(site, ITEMS)) | self.read(self.field(site, COMPUTED))
        return (
            value
            | (site.what if site.kind in ("list", "elements") else NOTHING)
            | (ANY if self.has_escaped(site) else NOTHING)
        )

    def holds_text(self, array: Site) -> bool:
        return self.field(array, ITEMS).value.may("str")

    def index(self, holder: Value, key: Value) -> Value:
        if not key.atoms:
            return NOTHING
        by_name = not key.only(values.NUMBER, "undefined", "given")
        value = self._unknown(holder, COMPUTED) | (values.STR if holder.may("str") else NOTHING)
        if holder.unknown and by_name and self.has_escaped(self._hosts.window):
            self._expose_globals()
        for site in holder.sites:
            value |= self.items(site)
            if site.kind == "window" and by_name:
                self._expose_globals()
            if site.kind in ("object", "function"):
                value |= self._any_property(site) if by_name else NOTHING
                if (parents := self.read(self.field(site, PARENT))).sites or parents.unknown:
                    self.escape(parents)
                    value |= ANY
            elif site.kind in ("array", "typed") and by_name:
                value |= self._any_property(site)
            elif site.kind not in ("array", "typed", "list", "elements"):
                self.escape(values.of(site))
                value |= ANY
        return value | UNDEFINED if holder.atoms else value

    def _any_property(self, site: Site) -> Value:
        """An object may have many members, which are told apart until it is read by a computed name."""
        self.write(cell := self.field(site, EVERY), NOTHING)
        return self.read(cell)

    def _expose_globals(self) -> None:
        for variable in list(self._scopes.globals.values()):
            self.expose(self.variable(variable))

    def store(self, holder: Value, name: str, value: Value) -> None:
        """`name` may be ITEMS or COMPUTED."""
        name = ITEMS if to_index(name) is not None else PARENT if name == "__proto__" else name
        if holder.unknown:
            self.escape(value)
            self.write(self.stray[COMPUTED if name == PARENT else name], ANY if name == PARENT else value)
        for site in holder.sites:
            self.handled.add(site)
            if site.kind == "typed" and name == ITEMS:
                self.observe(value if self.items(site).may("float") else NOTHING)
                continue
            self.write(self.field(site, name), value)
            if site.kind in ("object", "function", "array") and name != "length":
                self.write(self.field(site, EVERY), value, roomy=True)
            if site.kind == "array" and name == "length":
                self.write(self.field(site, ITEMS), UNDEFINED)
            if site.kind in ("builtin", "webcl") or (site.kind == "window" and name == COMPUTED):
                self.escape(value)

    def global_value(self, variable: Variable) -> Value:
        """Of a variable that may also be set as a property of the global object."""
        value = self.read(self.variable(variable))
        if self._scopes.globals.get(variable.name) is variable:
            value |= self._extra(self._hosts.window, variable.name)
        return value


def _is_crowded(value: Value) -> bool:
    if len(value.atoms) <= _MOST_OBJECTS:
        return False
    arrays = sum(site.kind == "array" for site in value.sites)
    return arrays > _MOST_ARRAYS or len(value.sites) - arrays > _MOST_OBJECTS


_OF_OBJECTS = frozenset(vars(js.Object.prototype))
_OF_FUNCTIONS = _OF_OBJECTS | vars(js.Function.prototype).keys()
