"""Forms, and the lists of choices in them."""

from typing import Any

from webcl._idl.coercion import to_integer, to_text, undefined
from webcl.js._elements import KINDS, Collection, Element
from webcl.js._objects import to_index

_CONTROLS = ("button", "fieldset", "input", "output", "select", "textarea")


class HTMLFormElement(Element):
    @property
    def elements(self) -> "list[Element]":
        return Collection.of_all(each for each in self._descendants() if each._tag in _CONTROLS)

    def __getattr__(self, name: str) -> Any:
        return (not name.startswith("_") and Collection.named(self.elements, name)) or super().__getattr__(
            name
        )


class _Options(Collection):
    """A store in it, or in its `length`, changes the `select`."""

    _select: "HTMLSelectElement"

    @property
    def selectedIndex(self) -> int:
        return self._select.selectedIndex

    def add(self, option: Element, before: Any = None) -> None:
        self._select.add(option, before)
        self[:] = self._select.options

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("length", "selectedIndex"):
            setattr(self._select, name, value)
            self[:] = self._select.options
        else:
            super().__setattr__(name, value)

    def __setitem__(self, key: Any, option: Any) -> None:
        if (index := to_index(key)) is None:
            return super().__setitem__(key, option)
        self._select.length = max(index, len(self))
        self._select.remove(index)
        if option:
            self._select.add(option, index)
        return super().__setitem__(slice(None), self._select.options)


class HTMLSelectElement(Element):
    @property
    def options(self) -> "list[Element]":
        options = _Options.of_all(self.getElementsByTagName("option"))
        options._select = self
        return options

    @property
    def length(self) -> int:
        return len(self.options)

    @length.setter
    def length(self, length: object) -> None:
        for option in self.options[to_integer(length) :]:
            option.remove()
        for _ in range(self.length, to_integer(length)):
            self.add(Option())

    def add(self, option: Element, before: Any = None) -> None:
        other = before if isinstance(before, Element) else self.options[before]
        (other.parentNode if other and other.parentNode else self).insertBefore(option, other)

    def remove(self, index: Any = undefined) -> None:
        if index is undefined:
            super().remove()
        elif option := self.options[index]:
            option.remove()

    @property
    def selectedIndex(self) -> int:
        chosen = (index for index, each in enumerate(self.options) if each.selected)
        return max(chosen, default=0 if self.length else -1)

    @selectedIndex.setter
    def selectedIndex(self, chosen: object) -> None:
        for index, option in enumerate(self.options):
            option.selected = index == to_integer(chosen)

    @property
    def value(self) -> str:
        return self.options[self.selectedIndex].value if self.length else ""

    @value.setter
    def value(self, value: object) -> None:
        for option in self.options:
            option.selected = option.value == to_text(value)

    def __getattr__(self, name: str) -> Any:
        return self.options[int(name)] if name.isdigit() else super().__getattr__(name)


def Option(
    text: object = "", value: object = undefined, _: object = False, selected: object = False
) -> Element:
    """An element for a `select`."""
    option = Element("option")
    option.text, option.selected = text, selected
    if value is not undefined:
        option.value = value
    return option


KINDS.update(form=HTMLFormElement, select=HTMLSelectElement)
