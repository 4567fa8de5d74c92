"""`document`, and the requests that a page makes for its files."""

import urllib.parse
from os import PathLike
from pathlib import Path
from typing import Any

from webcl._addresses import in_any_case
from webcl._idl.coercion import to_text, truthy, undefined
from webcl.js import _elements as elements
from webcl.js import _tables  # noqa: F401
from webcl.js._arrays import Uint8Array
from webcl.js._elements import Collection, Element
from webcl.js._events import EventTarget, fire
from webcl.js._json import JSON
from webcl.js._loop import loop
from webcl.js._objects import Host, Untranslated


class _Location(Host):
    """A page's address, which has no query."""

    search: str = ""
    hash: str = ""
    protocol: str = "http:"
    href: str = "http://127.0.0.1/"

    def toString(self) -> str:
        return self.href

    __str__ = toString


class Document(Element):
    """The page. It is empty until `load` is called."""

    readyState: str = "loading"
    location = _Location()
    URL: str = location.href

    def __init__(self) -> None:
        super().__init__("#document")
        self._folder = self._site = Path()

    def load(
        self, markup: str, folder: str | PathLike[str] = ".", root: str | PathLike[str] | None = None
    ) -> None:
        """Takes the page's HTML, whose scripts are not run. Its files are in `folder`, and `/` is `root`."""
        self._folder, self._site = Path(folder), Path(root or folder)
        self.innerHTML = markup
        loop.survives_errors = True

    def _file(self, address: object) -> Path:
        parts = urllib.parse.urlsplit(to_text(address))
        if parts.scheme or parts.netloc:
            raise Untranslated(f"webcl.js loads only the page's own files, got {to_text(address)[:60]}")
        path = urllib.parse.unquote(parts.path)
        return in_any_case(self._site if path.startswith("/") else self._folder, path)

    def _part(self, tag: str) -> Element:
        return self.querySelector(tag) or self.appendChild(elements.create(tag))

    @property
    def body(self) -> Element:
        return self._part("body")

    @property
    def head(self) -> Element:
        return self._part("head")

    @property
    def documentElement(self) -> Element:
        return self._part("html")

    @property
    def forms(self) -> list[Element]:
        return self.getElementsByTagName("form")

    @property
    def scripts(self) -> list[Element]:
        return self.getElementsByTagName("script")

    def __getattr__(self, name: str) -> Any:
        return (not name.startswith("_") and Collection.named(self.forms, name)) or super().__getattr__(name)

    def getElementById(self, identifier: object) -> Element | None:
        return next((each for each in self._descendants() if each.id == to_text(identifier) != ""), None)

    def getElementsByName(self, name: str) -> list[Element]:
        return Collection.of_all(each for each in self._descendants() if each.name == name)

    def createElement(self, tag: str) -> Element:
        return elements.create(tag)

    def createTextNode(self, text: object) -> Element:
        return Element("#text", to_text(text))

    def write(self, *markup: object) -> None:
        text = "".join(map(to_text, markup))
        if "<script" in text.lower():
            raise Untranslated("the page writes a script as it runs")
        elements.parse_into(self.body, text)

    def writeln(self, *markup: object) -> None:
        self.write(*markup, "\n")


document = Document()


class XMLHttpRequest(EventTarget):
    """Reads one of the page's files."""

    DONE: int = 4
    readyState: int = 0
    status: int = 0
    statusText: str = ""
    responseText: str = ""
    responseType: str = ""
    response: Any = ""

    def open(self, method: str, address: object, asynchronous: object = True) -> None:
        if method.upper() != "GET":
            raise Untranslated(f"webcl.js has no server to send a {method} to")
        self._path, self._asynchronous, self.readyState = document._file(address), truthy(asynchronous), 1

    def send(self, body: object = undefined) -> None:
        if self._asynchronous:
            loop.add(self._receive, 1, ())
        else:
            self._receive()

    def _receive(self) -> None:
        try:
            data, self.status, self.statusText = self._path.read_bytes(), 200, "OK"
        except OSError:
            data, self.status, self.statusText = b"", 404, "Not Found"
        self.response = self.responseText = data.decode("utf-8-sig", "replace")
        if self.responseType == "arraybuffer":
            self.response = Uint8Array(bytearray(data)).buffer
        elif self.responseType == "json":
            self.response = JSON.parse(self.responseText) if data else None
        self.readyState = self.DONE
        for kind in ("readystatechange", "load", "loadend"):
            fire(self, kind)

    def setRequestHeader(self, *_: object) -> None:
        """Does nothing."""

    overrideMimeType = setRequestHeader
