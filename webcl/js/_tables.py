"""Tables, in which pages show their results."""

from webcl._idl.coercion import to_integer
from webcl.js._elements import KINDS, Collection, Element, create


def _inserted(tag: str, parent: Element, siblings: list[Element], index: object) -> Element:
    other = siblings[to_integer(index, -1)]
    return ((other and other.parentNode) or parent).insertBefore(create(tag), other)


class HTMLTableElement(Element):
    """A table, or its head, body or foot."""

    @property
    def rows(self) -> "list[Element]":
        parts = (
            child.children if isinstance(child, HTMLTableElement) else [child] for child in self.children
        )
        return Collection.of_all(each for part in parts for each in part if each._tag == "tr")

    def insertRow(self, index: object = -1) -> Element:
        last = self.rows[len(self.rows) - 1]
        return _inserted("tr", (last and last.parentNode) or self, self.rows, index)

    def deleteRow(self, index: object) -> None:
        list(self.rows)[to_integer(index)].remove()


class HTMLTableRowElement(Element):
    @property
    def cells(self) -> "list[Element]":
        return Collection.of_all(child for child in self.children if child._tag in ("td", "th"))

    def insertCell(self, index: object = -1) -> Element:
        return _inserted("td", self, self.cells, index)


KINDS.update(dict.fromkeys(("table", "thead", "tbody", "tfoot"), HTMLTableElement), tr=HTMLTableRowElement)
