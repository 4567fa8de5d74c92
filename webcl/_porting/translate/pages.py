"""Takes a page apart: its scripts, the handlers in its attributes, and the markup that is left."""

from collections import Counter
from html import escape
from html.entities import html5
from html.parser import HTMLParser
from typing import NamedTuple

from webcl._porting.translate.tree import Place

_JAVASCRIPT = (
    "",
    "module",
    *(f"{a}/{b}script" for a in ("text", "application") for b in ("java", "ecma", "x-java")),
)
#: The handlers that `<body>` sets on the window.
_OF_WINDOW = ("onload", "onunload", "onbeforeunload", "onresize", "onerror", "onfocus", "onblur")


class Script(NamedTuple):
    place: Place
    address: str | None
    text: str
    is_module: bool


class Handler(NamedTuple):
    place: Place
    #: How a script finds the element: by "id" and its value, by a tag and its number, or as the "window".
    path: tuple[str, str | int]
    name: str
    text: str


class Page(HTMLParser):
    """`markup` lacks the text of scripts, styles and handlers. Kernels, being scripts of other types, are in it."""

    def __init__(self, text: str, file: str) -> None:
        super().__init__(convert_charrefs=False)
        self.scripts: list[Script] = []
        self.handlers: list[Handler] = []
        self.identifiers: set[str] = set()
        #: Those by which a form and its controls can be found.
        self.names: set[str] = set()
        self._file = file
        self._pieces: list[str] = []
        self._counts: Counter[str] = Counter()
        self._inside = ""
        self.feed(text)
        self.close()
        self.markup = "".join(self._pieces).strip() + "\n"

    def _place(self) -> Place:
        line, column = self.getpos()
        return Place(self._file, line, column + 1)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in reversed(attrs)}
        identifier = attributes.get("id", "")
        path: tuple[str, str | int] = (tag, self._counts[tag])
        if identifier and identifier not in self.identifiers:
            self.identifiers.add(identifier)
            path = ("id", identifier)
        self._counts[tag] += 1
        self.names |= {identifier, attributes.get("name", "")}
        handlers = [name for name in reversed(attributes) if name.startswith("on")]
        for name in handlers:
            target = ("window", "") if tag == "body" and name in _OF_WINDOW else path
            self.handlers.append(Handler(self._place(), target, name, attributes[name]))
        kept = "".join(f' {name}="{escape(value or "")}"' for name, value in attrs if name not in handlers)
        self._pieces.append(f"<{tag}{kept}>" if handlers else self.get_starttag_text() or "")
        kind = attributes.get("type", "").partition(";")[0].strip().lower()
        self._inside = tag if tag == "style" or (tag == "script" and kind in _JAVASCRIPT) else ""
        if self._inside == "script":
            self.scripts.append(Script(self._place(), attributes.get("src"), "", kind == "module"))

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        self._inside = ""
        self._pieces.append(f"</{tag}>")

    def handle_data(self, data: str) -> None:
        if not self._inside:
            self._pieces.append(data)
        elif self._inside == "script" and (script := self.scripts[-1]).address is None:
            self.scripts[-1] = script._replace(
                place=script.place if script.text else self._place(), text=script.text + data
            )

    def handle_entityref(self, name: str) -> None:
        self._pieces.append(f"&{name};" if f"{name};" in html5 else f"&{name}")

    def handle_charref(self, name: str) -> None:
        self._pieces.append(f"&#{name};")

    def handle_comment(self, data: str) -> None:
        self._pieces.append(f"<!--{data}-->")
