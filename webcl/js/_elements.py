"""A page's elements: a tree with text, attributes and the values of forms. Nothing is laid out or shown."""

import html
import re
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser
from typing import Any, Self

from webcl._idl.coercion import to_integer, to_text, truthy
from webcl.js._arrays import Array
from webcl.js._events import EventTarget, fire
from webcl.js._objects import Host, Namespace, Untranslated

_VOID = frozenset("area base br col embed hr img input link meta param source track wbr".split())
#: The open elements that a tag ends, although their end tags are missing.
_ENDS = {
    "option": ("option",),
    "li": ("li",),
    "p": ("p",),
    "td": ("td", "th"),
    "th": ("td", "th"),
    "tr": ("td", "th", "tr"),
    "body": ("head",),
}
_SELECTOR = re.compile(
    r"([\w*]*)(?:#([\w-]+))?(?:\.([\w-]+))?(?:\[([\w-]+)=[\"']?([^\]\"']*)[\"']?\])?(:checked)?"
)

#: The classes of the tags that have one of their own.
KINDS: "dict[str, type[Element]]" = {}


def create(tag: str) -> "Element":
    return KINDS.get(tag.lower(), Element)(tag.lower())


def _attribute(name: str) -> Any:
    def read(element: "Element") -> str:
        return element.getAttribute(name) or ""

    return property(read, lambda element, value: element.setAttribute(name, value))


def _flag(name: str) -> Any:
    def read(element: "Element") -> bool:
        return element.hasAttribute(name)

    def write(element: "Element", value: object) -> None:
        element.setAttribute(name, "") if truthy(value) else element.removeAttribute(name)

    return property(read, write)


class Collection(Array):
    """Elements, which can also be found by their ids and names."""

    @classmethod
    def of_all(cls, elements: "Iterable[Element]") -> Self:
        return cls(*elements)

    @staticmethod
    def named(elements: "Iterable[Element]", name: str) -> Any:
        """The one with this name, or all of them if there are several, as with radio buttons."""
        found = Collection.of_all(each for each in elements if name in (each.id, each.name))
        return found if len(found) > 1 else found[0]

    def item(self, index: object) -> Any:
        return self[to_integer(index)] or None

    def __getattr__(self, name: str) -> Any:
        if name == "value":
            return next((each.value for each in self if each.checked), "")
        return super().__getattr__(name) or self.named(self, name)


class _Style(Namespace):
    """What has not been set is ""."""

    def __getattr__(self, name: str) -> Any:
        return super().__getattr__(name) or ""


class _ClassList(Host):
    def __init__(self, element: "Element") -> None:
        self._element = element

    def contains(self, name: str) -> bool:
        return name in self._element.className.split()

    def add(self, *names: str) -> None:
        self._element.className = " ".join(dict.fromkeys([*self._element.className.split(), *names]))

    def remove(self, *names: str) -> None:
        self._element.className = " ".join(
            each for each in self._element.className.split() if each not in names
        )


class Element(EventTarget):
    """An element, or with the tag `#text` a piece of text."""

    id, name, type, src = _attribute("id"), _attribute("name"), _attribute("type"), _attribute("src")
    className, title, href = _attribute("class"), _attribute("title"), _attribute("href")
    disabled, hidden, selected = _flag("disabled"), _flag("hidden"), _flag("selected")
    TEXT_NODE: int = 3
    ELEMENT_NODE: int = 1
    parentNode: "Element | None" = None
    style: Any
    #: Nothing scrolls, but a page that keeps a log scrolls to its end.
    scrollTop: int = 0
    scrollHeight: int = 0

    def __init__(self, tag: str, text: str = "") -> None:
        self._tag, self._text = tag, text
        self._attributes: dict[str, str] = {}
        self._children: list[Element] = []
        self.style = _Style()

    def _descendants(self) -> "Iterator[Element]":
        waiting = self._children[::-1]
        while waiting:
            if (node := waiting.pop()).nodeType == 1:
                yield node
                waiting += node._children[::-1]

    def _root(self) -> "Element":
        return self.parentNode._root() if self.parentNode else self

    @property
    def nodeType(self) -> int:
        return 3 if self._tag == "#text" else 1

    @property
    def tagName(self) -> str:
        return self._tag.upper() if self.nodeType == 1 else self._tag

    nodeName = tagName

    @property
    def childNodes(self) -> "list[Element]":
        return Collection.of_all(self._children)

    @property
    def children(self) -> "list[Element]":
        return Collection.of_all(child for child in self._children if child.nodeType == 1)

    @property
    def firstChild(self) -> "Element | None":
        return self._children[0] if self._children else None

    @property
    def lastChild(self) -> "Element | None":
        return self._children[-1] if self._children else None

    @property
    def nextSibling(self) -> "Element | None":
        siblings = self.parentNode._children if self.parentNode else [self]
        return next(iter(siblings[siblings.index(self) + 1 :]), None)

    @property
    def parentElement(self) -> "Element | None":
        return self.parentNode

    @property
    def classList(self) -> _ClassList:
        return _ClassList(self)

    def replaceChild(self, child: "Element", other: "Element") -> "Element":
        self.insertBefore(child, other)
        return self.removeChild(other)

    def hasChildNodes(self) -> bool:
        return bool(self._children)

    def appendChild(self, child: "Element") -> "Element":
        return self.insertBefore(child, None)

    def insertBefore(self, child: "Element", other: "Element | None") -> "Element":
        if child._tag == "script" and re.search("^$|script|module", child.type) and (child.src or child.text):
            raise Untranslated(f"the page adds a script as it runs: {child.src or child.text[:40]}")
        child.remove()
        self._children.insert(self._children.index(other) if other else len(self._children), child)
        child.parentNode = self
        return child

    def removeChild(self, child: "Element") -> "Element":
        self._children.remove(child)
        child.parentNode = None
        return child

    def remove(self) -> None:
        if self.parentNode:
            self.parentNode.removeChild(self)

    @property
    def textContent(self) -> str:
        return self._text + "".join(child.textContent for child in self._children)

    @textContent.setter
    def textContent(self, value: object) -> None:
        text = "" if value is None else to_text(value)
        if self.nodeType == 3:
            self._text = text
        else:
            self._children = []
            self._add_text(text)

    text = innerText = nodeValue = wholeText = data = textContent

    def _add_text(self, text: str) -> None:
        if self._children and self._children[-1].nodeType == 3:
            self._children[-1]._text += text
        elif text:
            self.appendChild(Element("#text", text))

    @property
    def innerHTML(self) -> str:
        return (
            self.textContent
            if self._tag in ("script", "style")
            else "".join(child.outerHTML for child in self._children)
        )

    @innerHTML.setter
    def innerHTML(self, value: object) -> None:
        if self._tag in ("script", "style"):
            self.textContent = value
        else:
            self._children = []
            parse_into(self, to_text(value))

    @property
    def outerHTML(self) -> str:
        if self.nodeType == 3:
            return html.escape(self._text, quote=False).replace("\xa0", "&nbsp;")
        attributes = "".join(f' {name}="{html.escape(value)}"' for name, value in self._attributes.items())
        return f"<{self._tag}{attributes}>" + (
            "" if self._tag in _VOID else f"{self.innerHTML}</{self._tag}>"
        )

    def getAttribute(self, name: str) -> str | None:
        return self._attributes.get(name.lower())

    def hasAttribute(self, name: str) -> bool:
        return name.lower() in self._attributes

    def setAttribute(self, name: str, value: object) -> None:
        if name.lower().startswith("on"):
            raise Untranslated(f"the page sets the handler {name} from text as it runs")
        self._attributes[name.lower()] = to_text(value)

    def removeAttribute(self, name: str) -> None:
        self._attributes.pop(name.lower(), None)

    def getElementsByTagName(self, tag: str) -> "list[Element]":
        return Collection.of_all(each for each in self._descendants() if tag.lower() in ("*", each._tag))

    def getElementsByClassName(self, name: str) -> "list[Element]":
        return Collection.of_all(each for each in self._descendants() if name in each.className.split())

    def querySelectorAll(self, selector: str) -> "list[Element]":
        outer, _, inner = selector.strip().partition(" ")
        if inner and "[" not in outer:
            found = {
                each for parent in self.querySelectorAll(outer) for each in parent.querySelectorAll(inner)
            }
            return Collection.of_all(each for each in self._descendants() if each in found)
        if not (parts := _SELECTOR.fullmatch(selector)):
            raise Untranslated(
                f"webcl.js takes selectors of the form tag#id.class[name=value], got {selector!r}"
            )
        tag, identifier, kind, name, value, checked = parts.groups()
        return Collection.of_all(
            each
            for each in self.getElementsByTagName(tag or "*")
            if identifier in (None, each.id)
            and kind in (None, *each.className.split())
            and (not name or each.getAttribute(name) == value)
            and (not checked or each.checked or each.selected)
        )

    def querySelector(self, selector: str) -> "Element | None":
        return next(iter(self.querySelectorAll(selector)), None)

    @property
    def value(self) -> str:
        text = self.textContent if self._tag == "textarea" else " ".join(self.textContent.split())
        return self._attributes.get("value", "on" if self.type in ("checkbox", "radio") else text)

    @value.setter
    def value(self, value: object) -> None:
        self.setAttribute("value", "" if value is None else value)

    @property
    def checked(self) -> bool:
        return self.hasAttribute("checked")

    @checked.setter
    def checked(self, value: object) -> None:
        self.removeAttribute("checked")
        if truthy(value):
            for other in self._root()._descendants():
                if other.type == self.type == "radio" and other.name == self.name != "":
                    other.removeAttribute("checked")
            self.setAttribute("checked", "")

    def click(self) -> None:
        if self.disabled:
            return
        before = self.checked
        if self.type in ("checkbox", "radio"):
            self.checked = self.type == "radio" or not before
        fire(self, "click", button=0, clientX=0, clientY=0)
        if self.checked != before:
            fire(self, "change")

    def focus(self) -> None:
        """Does nothing."""

    blur = focus


class _Builder(HTMLParser):
    def __init__(self, root: Element) -> None:
        super().__init__()
        self._open = [root]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        while len(self._open) > 1 and self._open[-1]._tag in _ENDS.get(tag, ()):
            self._open.pop()
        element = self._open[-1].appendChild(create(tag))
        for name, value in attrs:
            element._attributes.setdefault(name, value or "")
        if tag not in _VOID:
            self._open.append(element)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        depth = max((depth for depth, element in enumerate(self._open) if element._tag == tag), default=0)
        if depth and tag not in ("body", "html"):
            del self._open[depth:]

    def handle_data(self, data: str) -> None:
        self._open[-1]._add_text(data)


def parse_into(element: Element, markup: str) -> None:
    builder = _Builder(element)
    builder.feed(markup)
    builder.close()
