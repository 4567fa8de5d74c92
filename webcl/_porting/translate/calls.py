"""Calls, as inference sees them: of the program's functions, of arrays' methods, of WebCL and of the host."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial, reduce
from operator import or_

from webcl import clu, js
from webcl._porting.translate import hosts as known
from webcl._porting.translate import values
from webcl._porting.translate.heap import COMPUTED, EVERY, ITEMS, PARENT, Heap
from webcl._porting.translate.scopes import Scopes
from webcl._porting.translate.tree import Function, Node
from webcl._porting.translate.values import (
    ANY,
    BOOL,
    COUNT,
    GIVEN,
    NOTHING,
    STR,
    UNDEFINED,
    Cell,
    Operand,
    Site,
    Value,
)
from webcl.js import _arrays, _node

_POSITION = values.of("int", *values.SIGNS, bits=values.FEW)
_VISITS = {"forEach": UNDEFINED, "some": BOOL, "every": BOOL, "findIndex": _POSITION}
_ANSWERS = {
    "indexOf": _POSITION,
    "lastIndexOf": _POSITION,
    "includes": BOOL,
    "push": COUNT,
    "unshift": COUNT,
    "set": UNDEFINED,
}
#: The methods that change their array.
CHANGING = frozenset(
    {"push", "pop", "shift", "unshift", "splice", "sort", "reverse", "fill", "set", "copyWithin"}
)
#: Those for which -0 is not 0.
_SHOWING = ("log", "error", "info", "warn", "inspect", "atan2", "pow", "setFloat32", "setFloat64")
_TIMERS = (
    "setTimeout",
    "setInterval",
    "setImmediate",
    "requestAnimationFrame",
    "webkitRequestAnimationFrame",
)
#: The host's functions that keep, change or call what they are given. The others only look at it.
_KEEPING = frozenset(
    "assign create defineProperty defineProperties inherits values entries getPrototypeOf freeze seal "
    "preventExtensions from parse stringify replace replaceAll nextTick readFile "
    "dispatchEvent click send fillArray valueOf".split()
)


def _join(each: "list[Value]") -> Value:
    return reduce(or_, each, NOTHING)


@dataclass(eq=False, repr=False)
class Usage:
    """How a function is used."""

    site: Site
    #: What `new` makes of it.
    instance: Site
    this: Cell = field(default_factory=Cell)
    result: Cell = field(default_factory=Cell)
    reached: bool = False
    #: The fewest arguments that a plain Python call passes, and whether one passes too many.
    fewest: int = 1000
    surplus: bool = False
    result_is_used: bool = False
    #: Whether it is used as an object or a constructor.
    is_object: bool = False
    #: Whether code that we cannot follow may call it.
    is_open: bool = False


class Calls:
    def __init__(self, heap: Heap, hosts: known.Hosts, scopes: Scopes) -> None:
        self._heap, self._hosts = heap, hosts
        self._usages: dict[Function, Usage] = {}
        self._sites: dict[tuple[Node, str], Site] = {}
        #: For each node, the functions that it may call, and the sites that it may change other than by assignment.
        self.callees: dict[Node, set[Function]] = defaultdict(set)
        self.changed: dict[Node, set[Site]] = defaultdict(set)
        #: The calls that may go anywhere, that go to WebCL, whose results are dropped, and that spread an array.
        self.unknown: set[Node] = set()
        self.to_webcl: set[Node] = set()
        self.discarded: set[Node] = set()
        self.spread: set[Node] = set()
        nodes = list(scopes.top.node.walk(functions=True))
        #: The names of the properties that the program sets, reads, and may delete.
        self.defined = scopes.properties
        self._conversions = sorted(self.defined & {"toString", "valueOf"})
        targets = {node.kids[0] for node in nodes if node.kind == "assign"}
        self.read = {node.text for node in nodes if node.kind == "member" and node not in targets}
        removed = [node.kids[0] for node in nodes if (node.kind, node.text) == ("unary", "delete")]
        self.deleted = (
            frozenset(node.text for node in removed)
            if all(node.kind == "member" for node in removed)
            else frozenset(self.defined)
        )

    def of(self, function: Function) -> Usage:
        if function not in self._usages:
            site, prototype = Site("function", function), Site("object", certain=frozenset({"constructor"}))
            instance = Site("object", certain=_set_first(function) - self.deleted)
            prototype.fields.update({"constructor": Cell(values.of(site)), PARENT: Cell(UNDEFINED)})
            site.fields["prototype"] = Cell(values.of(prototype))
            self._usages[function] = Usage(site, instance)
        return self._usages[function]

    def site(self, node: Node, kind: str) -> Site:
        return self._sites.setdefault((node, kind), Site(kind, node))

    def _array(self, node: Node, items: Value) -> Value:
        site = self.site(node, "array")
        self._heap.handled.add(site)
        self._heap.write(self._heap.field(site, ITEMS), items)
        return values.of(site)

    def _items(self, arrays: Value) -> Value:
        return _join([self._heap.items(site) for site in arrays.sites]) | (
            ANY if arrays.unknown or arrays.may("str") else NOTHING
        )

    def _contents(self, value: Value) -> Value:
        cells = (self._heap.field(site, name) for site in value.sites for name in (ITEMS, EVERY))
        return _join([value, *map(self._heap.read, cells)])

    def constructs(self, value: Value) -> None:
        for site in value.sites:
            if site.kind == "function":
                self.of(site.what).is_object = True

    # The program's functions

    def reach(self, function: Function) -> Usage:
        usage = self.of(function)
        if not usage.reached:
            usage.reached = True
            self._heap.waiting[function] = None
        return usage

    def enter(
        self, function: Function, this: Value, arguments: list[Value], more: Value = UNDEFINED
    ) -> Usage:
        """`more` is what the parameters after the arguments get."""
        usage, heap = self.reach(function), self._heap
        if function.uses_this:
            absent = this.may(*values.ABSENT)
            heap.write(usage.this, this | (values.of(self._hosts.window) if absent else NOTHING))
        for number, parameter in enumerate(function.parameters):
            heap.write(heap.variable(parameter), arguments[number] if number < len(arguments) else more)
        for variable in filter(None, (function.rest, function.arguments)):
            heap.write(
                heap.variable(variable),
                self._array(function.node, _join([*arguments, more.without("undefined")])),
            )
        return usage

    def release(self, site: Site) -> None:
        usage = self.enter(site.what, ANY, [], ANY)
        usage.fewest, usage.surplus, usage.result_is_used, usage.is_open = 0, True, True, True
        self._heap.expose(usage.result)

    def call_later(self, callback: Value, arguments: list[Value], this: Value = ANY) -> None:
        """A call by the host, which fits the arguments to the function."""
        for site in callback.sites:
            if site.kind == "function":
                self.enter(site.what, this, arguments).is_open = True
            else:
                self._heap.escape(values.of(site))
        if callback.unknown:
            self._heap.escape(_join(arguments))

    def _call_back(
        self,
        node: Node,
        callback: Value,
        this: Value,
        arguments: list[Value],
        *,
        more: Value = UNDEFINED,
        used: bool = True,
    ) -> Value:
        """A call during `node`, which fits the arguments to the function."""
        result = NOTHING
        for site in callback.sites:
            if site.kind == "function":
                usage = self.enter(site.what, this, arguments, more)
                usage.result_is_used |= used
                usage.fewest = (
                    min(usage.fewest, len(arguments)) if not more.without("undefined").atoms else usage.fewest
                )
                self.callees[node].add(site.what)
                result |= self._heap.read(usage.result)
        if callback.unknown or any(site.kind != "function" for site in callback.sites):
            self.unknown.add(node)
            self._heap.escape(_join([this, more, *arguments]))
            result |= ANY
        return result

    def convert(self, value: Value, node: Node) -> None:
        """Notes the calls that turning objects into numbers or text may make."""
        if self._conversions and (methods := self._converters(value)).atoms:
            self.callees[node].update(site.what for site in methods.sites)
            self.unknown.update([node] * methods.unknown)

    def _converters(self, value: Value) -> Value:
        found = [
            self._heap.look_up(site, partial(self._find_converters, site))
            for site in value.sites
            if site.kind in ("object", "array")
        ]
        return _join(found) | (ANY if value.may("any") else NOTHING)

    def _find_converters(self, site: Site) -> Value:
        if site.kind == "array":
            return self._converters(self._heap.items(site))
        methods = _join([self._heap.member(values.of(site), name) for name in self._conversions])
        functions = [each for each in methods.sites if each.kind == "function"]
        for function in functions:
            usage = self.enter(function.what, values.of(site), [])
            usage.fewest, usage.result_is_used = 0, True
        if methods.unknown:
            self._heap.escape(values.of(site))
        return values.of(*functions) | (ANY if methods.unknown else NOTHING)

    def call(self, node: Node, callee: Value, this: Value, operands: list[Operand]) -> Value:
        arguments, result = [each.value for each in operands], NOTHING
        if callee.unknown:
            self.unknown.add(node)
            self._heap.escape(_join([this, *arguments]))
            result = ANY if callee.may("any") else GIVEN
        for site in callee.sites:
            if site.kind == "function":
                result |= self._own(node, site.what, this, arguments)
            elif site is self._hosts.root:  # The first drafts had to make it.
                result |= values.of(site)
            elif site.what is self._hosts.webcl or site.kind == "webcl":
                result |= self._webcl(node, site.name, arguments)
            elif site.kind == "builtin":
                result |= self._built_in(node, site, this, operands)
        return result

    def _own(self, node: Node, function: Function, this: Value, arguments: list[Value]) -> Value:
        usage = self.of(function)
        if node.kind == "new":
            usage.is_object, this = True, values.of(usage.instance)
            self._heap.write(
                self._heap.field(usage.instance, PARENT),
                self._heap.member(values.of(usage.site), "prototype"),
            )
        if node in self.spread:
            usage.fewest, usage.surplus = 0, True
            self.enter(function, this, [], _join([*arguments, UNDEFINED]))
        else:
            usage.fewest = min(usage.fewest, len(arguments))
            usage.surplus |= len(arguments) > len(function.parameters)
            self.enter(function, this, arguments)
        self.callees[node].add(function)
        result = self._heap.read(usage.result)
        if node.kind == "new":
            if result.unknown:
                self._heap.escape(this)
            return this | values.of(*result.sites, *result.atoms & {"any", "given"})
        usage.result_is_used |= node not in self.discarded
        return result

    # Methods

    def _is_modelled(self, site: Site, name: str) -> bool:
        if site.kind == "function":
            return name in ("call", "apply")
        if site.kind == "typed":
            return name in _arrays.METHODS | {"set", "subarray", "copyWithin"}
        return site.kind in ("array", "list", "elements") and name in _arrays.METHODS

    def methods(self, receiver: Value, name: str) -> Value:
        """The functions that `receiver.name(...)` may call, apart from those that we follow by their names."""
        return self._heap.member(
            receiver.without(*(site for site in receiver.sites if self._is_modelled(site, name))), name
        )

    def method(self, node: Node, receiver: Value, name: str, operands: list[Operand]) -> Value:
        arguments, result = [each.value for each in operands], NOTHING
        owners: dict[Value, list[Site]] = defaultdict(list)
        for site in receiver.sites:
            if not self._is_modelled(site, name):
                owners[self._heap.member(values.of(site), name)].append(site)
            elif site.kind == "function":
                first, *rest = arguments or [UNDEFINED]
                more = (
                    self._items(_join(rest)) | UNDEFINED
                    if name == "apply"
                    else _join([*rest, UNDEFINED])
                    if node in self.spread
                    else UNDEFINED
                )
                rest = rest if name == "call" and node not in self.spread else []
                result |= self._call_back(
                    node, values.of(site), first, rest, more=more, used=node not in self.discarded
                )
            else:
                result |= self._array_method(node, site, name, arguments)
        for callee, sites in owners.items():
            result |= self.call(node, callee, values.of(*sites), operands)
        words = receiver.words.without(*values.ABSENT)
        if words.unknown and known.ONLY_OF_WEBCL.fullmatch(name) and name not in self.defined:
            return result | self._webcl(node, name, arguments)
        if words.only("given") and words.atoms and known.QUERY.fullmatch(name):
            return result | self._webcl(node, name, arguments)
        return result | self.call(node, self._heap.member(words, name), words, operands)

    def _array_method(self, node: Node, site: Site, name: str, arguments: list[Value]) -> Value:
        heap, array, items = self._heap, values.of(site), self._heap.items(site)
        first = arguments[0] if arguments else UNDEFINED

        def like(elements: Value) -> Value:
            if site.kind == "list":
                heap.escape(elements)
                return self._hosts.list_of(site.what if elements == items else ANY)
            return array if site.kind == "typed" else self._array(node, elements)

        if name in CHANGING:
            self.changed[node].add(site)
            added = {"push": arguments, "unshift": arguments, "splice": arguments[2:], "fill": arguments[:1]}
            heap.store(array, ITEMS, _join(added.get(name, [])))
        if name in ("reduce", "reduceRight"):
            total = heap.field(self.site(node, "total"), ITEMS)
            heap.write(total, arguments[1] if len(arguments) > 1 else items)
            heap.write(
                total, self._call_back(node, first, UNDEFINED, [heap.read(total), items, COUNT, array])
            )
            return heap.read(total)
        if name in _VISITS or name in ("map", "filter", "find"):
            items |= UNDEFINED if site.kind == "array" and name.startswith("find") else NOTHING
            results = self._call_back(node, first, UNDEFINED, [items, COUNT, array], used=name != "forEach")
            if name in _VISITS:
                return _VISITS[name]
            return (
                items | UNDEFINED | values.NULL
                if name == "find"
                else like(results if name == "map" else items)
            )
        if name == "sort":
            self._call_back(node, first, UNDEFINED, [items, items])
        if name in ("join", "toString", "sort"):
            self.convert(items, node)
        if name == "concat":
            arrays = [each for each in _join(arguments).sites if each.kind in ("array", "list", "elements")]
            return like(items | _join(arguments).without(*arrays) | self._items(values.of(*arrays)))
        if name in ("slice", "splice", "subarray"):
            return like(items)
        if name in ("pop", "shift", "at"):
            return items | UNDEFINED
        return STR if name in ("join", "toString") else _ANSWERS.get(name, array)

    def _webcl(self, node: Node, name: str, arguments: list[Value]) -> Value:
        self.to_webcl.add(node)
        callbacks = values.of(*(site for site in _join(arguments).sites if site.kind == "function"))
        if name == "setCallback":
            self.call_later(_join(arguments[1:2]), [values.of(self._hosts.webcl), *arguments[2:]])
        elif callbacks.atoms:
            self.call_later(callbacks, [ANY, ANY])
            self._heap.escape(_join(arguments).without(*callbacks.sites))
        if "Read" in name or "Map" in name:
            self.changed[node].update(
                site for each in arguments for site in each.sites if site.kind == "typed"
            )
        return self._hosts.webcl_result(name, node.kids[-1].text if node.kids[-1].kind == "member" else "")

    def _built_in(self, node: Node, site: Site, this: Value, operands: list[Operand]) -> Value:
        arguments, name, heap = [each.value for each in operands], site.name, self._heap
        first = arguments[0] if arguments else UNDEFINED
        if name in _TIMERS:
            frame = name.endswith("Frame")
            self.call_later(
                first, [values.FLOAT] if frame else arguments[1 if name == "setImmediate" else 2 :], UNDEFINED
            )
            return COUNT
        if name == "getContext" and node.kids[1:] and node.kids[1].text != "2d":
            return GIVEN
        if name in ("addEventListener", "on"):
            self.call_later(_join(arguments[1:2]), [ANY], this)
            return UNDEFINED
        if name == "require" and (module := _node.MODULES.get(node.kids[-1].text.removeprefix("node:"))):
            return self._hosts.reflect(module, "assert")
        if site.what is js.Array or site.what is js.Array.of:
            is_length = site.what is js.Array and len(arguments) == 1
            return self._array(
                node, first.without(*values.NUMBER) | UNDEFINED if is_length else _join(arguments)
            )
        if site.what is js.Object or (name == "create" and len(arguments) == 1):
            made = self.site(node, "object")
            heap.write(heap.field(made, PARENT), first)
            return values.of(made)
        self.convert(_join(arguments), node)
        if name in _SHOWING or (isinstance(site.what, type) and name.startswith("Float")):
            heap.observe(self._contents(_join(arguments)))
        if name in _KEEPING or name in ("call", "apply", "bind"):
            if any(each.sites or each.unknown for each in arguments) or name in ("click", "send"):
                self.unknown.add(node)
            heap.escape(
                _join([*arguments, this.without(*(each for each in this.sites if each.kind != "object"))])
            )
            if name in ("assign", "defineProperty", "defineProperties", "inherits", "create"):
                heap.write(heap.stray[COMPUTED], ANY)
        if name in ("split", "keys", "getOwnPropertyNames"):
            heap.handled.update(first.sites)
            return self._array(node, STR | (UNDEFINED if name == "split" and first.sites else NOTHING))
        if name == "readFileSync":
            return (
                STR
                if len(arguments) > 1 and arguments[1].only("str")
                else STR | self._hosts.instance(js.Buffer)
            )
        if (
            getattr(site.what, "__module__", "") == js.Math.__module__
            and node not in self.spread
            and (found := values.mathematics(name, operands))
        ):
            return found._replace(zeros=_join(arguments).zeros)
        if site.what in (clu.min, clu.max, clu.clamp):
            return _join(arguments)
        return self._hosts.result(site.what, name)._replace(zeros=_join(arguments).zeros)


def _set_first(function: Function) -> frozenset[str]:
    """The properties that a constructor gives `this` before anything else can see it."""
    names: set[str] = set()
    for statement in function.body.kids:
        nodes = list(statement.walk(functions=False))
        uses = sum(node.kind == "this" for node in nodes)
        uses -= sum(
            node.kind == "member" and node.kids[0].kind == "this" and node.text in names for node in nodes
        )
        calls_itself = any(
            node.kind == "call" and any(each.kind == "this" for each in node.kids[0].walk()) for node in nodes
        )
        if calls_itself or any(
            node.kind == "return" or (node.kind == "function" and node.value.arrow) for node in nodes
        ):
            break
        first = statement.kids[0] if statement.kind == "expression" else statement
        if (
            uses == 1
            and (first.kind, first.text) == ("assign", "")
            and first.kids[0].kind == "member"
            and first.kids[0].kids[0].kind == "this"
        ):
            names.add(first.kids[0].text)
        elif uses:
            break
    return frozenset(names)
