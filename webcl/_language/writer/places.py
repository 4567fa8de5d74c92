"""Writes places: the test that one is in bounds, and the pointer to one.

An access keeps the form it was given, behind a condition. So members and swizzles are stored through
as the user wrote, and with the condition left out nothing remains to slow the kernel.
"""

from dataclasses import dataclass

from webcl._language import ctype
from webcl._language.ctype import Array, Pointer, Scalar, Vector
from webcl._language.program import choice
from webcl._language.tree import (
    Constant,
    Expression,
    Index,
    Load,
    Member,
    Name,
    Swizzle,
    Variable,
    root_of,
    steps_of,
)
from webcl._language.writer.frame import Frame
from webcl._language.writer.support import member_name

# No object is this large, and the offsets of a place's steps can add up to it without wrapping.
_BEYOND = 1 << 48
# A subscript saturates where it would move a pointer this far, so that it cannot wrap into bounds.
_FAR = 1 << 60


@dataclass
class Access:
    """`text` is the place and `pointer` its address; both may be used only if `condition` holds."""

    text: str
    pointer: str
    condition: str
    index: str
    # The same place in the buffer's first element, if reading that is harmless whatever its size.
    fallback: str = ""

    def guard(self, site: int | None, before: str, after: str, provable: bool = True) -> str:
        """The condition with some text round it, or nothing once the site is proved."""
        fault = f"wcl_fault({(site or 0) + 1}, {self.index})"
        likely = f"wcl_likely({self.condition})"
        forms = (likely, f"({likely} || {fault})")
        checked, reporting = (f"{before}{form}{after}" for form in forms)
        return choice(site if provable else None, checked, "", reporting)


@dataclass
class _Term:
    """A subscript, as text that can be evaluated twice."""

    text: str
    node: Index

    @property
    def bytes(self) -> str:
        return f"(ulong){self.text} * {self.node.stride}"

    @property
    def elements(self) -> str:
        """The subscript in elements; that of `vloadN` counts whole vectors."""
        scale = self.node.stride // self.node.type.size
        return self.text if scale == 1 else f"(ulong){self.text} * {scale}"

    @property
    def is_narrow(self) -> bool:
        return self.node.index.type.size < 8

    def below(self, count: int) -> str:
        """Test that the subscript is not negative and is less than a constant."""
        if self.is_narrow and count <= 1 << 31:
            return f"((uint){self.text} < {count}u)"
        return f"((ulong){self.text} < {count}ul)"


def swizzled(text: str, node: Swizzle, writing: bool = False) -> str:
    """Select components. The fourth of a 3-vector is undefined, so a read repeats the third."""
    assert isinstance(node.base.type, Vector)
    last = node.base.type.length - 1
    if writing and max(node.components) > last:
        return text + (".hi" if node.components[0] == 2 else ".odd")
    return f"{text}.s" + "".join(f"{min(component, last):x}" for component in node.components)


class PlaceWriter:
    """A place's `operands` are written by the caller, and handed back as text in the same order."""

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._support = frame.support
        kernel = frame.function.kernel
        self._buffers = {
            parameter
            for parameter in frame.function.parameters
            if kernel
            and isinstance(parameter.type, Pointer)
            and not (parameter.assigned or parameter.addressed)
        }

    def buffer(self, root: Name | Index) -> Variable | None:
        """The kernel's argument that is subscripted here, if it always points at its buffer's start."""
        if isinstance(root, Index) and isinstance(root.base, Load) and isinstance(root.base.place, Name):
            variable = root.base.place.variable
            return variable if variable in self._buffers else None
        return None

    def operands(self, place: Expression) -> list[Expression]:
        """The values that a place is computed from."""
        root = root_of(place)
        first = [root.base, root.index] if isinstance(root, Index) else []
        return first + [step.index for step in steps_of(place) if isinstance(step, Index)]

    def access(self, place: Expression, texts: list[str], width: int = 0, writing: bool = False) -> Access:
        """Write a place whose operands have no side effects. `width` overrides the size of its type."""
        root = root_of(place)
        path, terms, offset = self._path(place, texts[2:] if isinstance(root, Index) else texts, writing)
        whole = place.base if isinstance(place, Swizzle) else place
        end = offset + (width or whole.type.size)
        if isinstance(root, Name):
            return self._in_variable(root, path, terms, end, whole.type.size)
        first = _Term(texts[1], root)
        if buffer := self.buffer(root):
            return self._in_buffer(buffer, first, path, terms, end)
        return self._behind_pointer(texts[0], first, path, terms, end)

    def _path(self, place: Expression, subscripts: list[str], writing: bool) -> tuple[str, list[_Term], int]:
        """The text after the root, the subscripts that need a test, and the offset that is constant."""
        path, terms, offset = "", [], 0
        remaining = iter(subscripts)
        for step in steps_of(place):
            if isinstance(step, Member):
                path += f".{member_name(step.field)}"
                offset += step.field.offset
            elif isinstance(step, Swizzle):
                path = swizzled(path, step, writing)
            else:
                term = _Term(next(remaining), step)
                path += f"[{term.elements}]"
                assert isinstance(step.base.type, Array)
                if isinstance(step.index, Constant) and 0 <= step.index.value < step.base.type.length:
                    offset += int(step.index.value) * step.stride
                else:
                    terms.append(term)
        return path, terms, offset

    def _in_variable(self, root: Name, path: str, terms: list[_Term], end: int, element: int) -> Access:
        text, room = self._frame.name(root.variable) + path, root.type.size - end
        moved = " + ".join(term.bytes for term in terms)
        if ctype.is_sealed(root.type):
            tests = _within_lengths(terms)
        elif room < 0:
            tests = ["0"]
        else:
            tests = [term.below(room // term.node.stride + 1) for term in terms]
            tests += [f"({moved} <= {room})"] * (len(terms) > 1)
        if len(terms) == 1 and path.count("[") == 1:
            index = f"(long)({terms[0].elements})"
        else:
            index = f"(long)({moved or 0} + {end - element}) / {element}"
        return Access(text, f"&{text}", _all(tests), index)

    def _in_buffer(self, buffer: Variable, first: _Term, path: str, terms: list[_Term], end: int) -> Access:
        start, size = self._start(buffer), self._frame.buffer_size(buffer)
        text, stride = f"{start}[{first.elements}]{path}", first.node.stride
        pointer = f"&{text}" if path else f"({start} + {first.elements})"
        access = Access(text, pointer, "", f"(long)({first.elements})")
        if terms:
            tests = [term.below(_BEYOND // term.node.stride) for term in (first, *terms)]
            moved = " + ".join(term.bytes for term in (first, *terms))
            access.condition = _all([*tests, f"{self._support.helper('wcl_fits')}({moved}, {end}, {size})"])
            return access
        count = f"({size} + {stride - end}) / {stride}"
        if end > stride:
            count = f"{size} >= {end} ? ({size} - {end}) / {stride} + 1 : 0"
        limit = self._frame.invariant("ulong", count)
        index_type = first.node.index.type
        if first.is_narrow and index_type != ctype.UINT:
            narrow = self._frame.invariant("uint", f"{limit} < 0x80000000ul ? (uint){limit} : 0x80000000u")
            access.condition = f"((uint){first.text} < {narrow})"
        else:
            access.condition = f"((ulong){first.text} < {limit})"
        assert isinstance(buffer.type, Pointer)
        if (
            buffer.type.space == "global"
            and not buffer.type.volatile
            and end <= 128
            and first.elements == first.text
        ):
            # A buffer is never empty and starts at a multiple of 128 bytes, so its page holds that many.
            access.fallback = f"{start}[{access.condition} ? {first.text} : 0]{path}"
        return access

    def _start(self, buffer: Variable) -> str:
        assert isinstance(buffer.type, Pointer)
        argument = self._frame.argument(buffer)
        return (
            f"(({self._support.raw_pointer(buffer.type)}){argument})"
            if buffer.type.space == "local"
            else argument
        )

    def _behind_pointer(self, fat: str, first: _Term, path: str, terms: list[_Term], end: int) -> Access:
        root, fits = first.node, self._support.helper("wcl_fits")
        type = root.base.type
        assert isinstance(type, Pointer)
        sealed = ctype.is_sealed(root.type)
        stride = self._support.size(root.type) if sealed else root.stride
        offset = f"{fat}.offset" if first.text == "0" else f"({fat}.offset + (ulong){first.text} * {stride})"
        tests = []
        if not first.is_narrow:
            reach = _FAR // root.stride
            tests.append(f"((ulong){first.text} + {reach}ul <= {2 * reach}ul)")
        if sealed:
            tests += [*_within_lengths(terms), f"({offset} % {stride} == 0)"]
            tests.append(f"{fits}({offset}, {stride}, {fat}.size)")
        else:
            tests += [term.below(_BEYOND // term.node.stride) for term in terms]
            width = " + ".join([*(term.bytes for term in terms), str(end)])
            tests.append(f"{fits}({offset}, {width}, {fat}.size)")
            if self._frame.alignment > 1 and root.type.alignment > 1:
                # Every object is aligned, but for a private member that a pointer was narrowed to.
                address = f"((size_t){fat}.base + {offset})" if type.space == "private" else offset
                tests.append(f"(({address} & {root.type.alignment - 1}) == 0)")
        pointer = f"({self._support.raw_pointer(type)})({fat}.base + {offset})"
        text = f"(*{pointer}){path}"
        index = f"(long){offset} / (long){self._support.size(root.type)}"
        return Access(text, f"&{text}" if path else pointer, _all(tests), index)

    def narrowed(self, place: Expression) -> Member | None:
        """The member that a pointer to this place is confined to, lest it reach a pointer beside it."""
        members = [step for step in steps_of(place) if isinstance(step, Member)]
        return next((step for step in reversed(members) if ctype.is_sealed(step.base.type)), None)

    def address(self, type: Pointer, place: Expression, texts: list[str], site: int | None) -> str:
        """A pointer to a place. Each of `texts` is used once, unless the pointer is `narrowed`."""
        root, kind = root_of(place), self._support.pointer(type.space)
        steps: list[Index | Member | Swizzle] = steps_of(place)
        if member := self.narrowed(place):
            used = len(self.operands(member))
            inner = self.access(member, texts[:used])
            start = f"{kind}_at((private uchar *){inner.pointer}, {self._support.size(member.type)}, 0)"
            start = f"({inner.condition} ? {start} : {kind}_at(0, 0, 0))"
            steps, texts, site = steps[steps.index(member) + 1 :], texts[used:], None
        elif isinstance(root, Name):
            name = self._frame.name(root.variable)
            start = f"{kind}_at(({type.space} uchar *)&{name}, {self._support.size(root.type)}, 0)"
        else:
            start, steps, texts = texts[0], [root, *steps], texts[1:]
        remaining = iter(texts)
        moves = [
            str(step.field.offset) if isinstance(step, Member) else self._move(step, next(remaining), site)
            for step in steps
            if not isinstance(step, Swizzle)
        ]
        moves = [move for move in moves if move != "0"]
        return f"{kind}_move({start}, {' + '.join(moves)})" if moves else start

    def _move(self, step: Index, text: str, site: int | None) -> str:
        if text == "0":
            return text
        if isinstance(step.index.type, Scalar) and step.index.type.size == 8:
            opening = choice(site, f"{self._support.helper('wcl_near')}(", "(")
            text = opening + text + choice(site, f", {_FAR // step.stride}l)", ")")
        return f"(ulong){text} * {self._support.size(step.type)}"


def _within_lengths(terms: list[_Term]) -> list[str]:
    return [term.below(term.node.base.type.size // term.node.stride) for term in terms]


def _all(tests: list[str]) -> str:
    """Join tests without branching between them."""
    return f"({' & '.join(tests)})" if len(tests) > 1 else tests[0] if tests else "1"
