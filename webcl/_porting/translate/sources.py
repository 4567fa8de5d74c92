"""Gathers a program's files into one tree: a page's scripts and handlers, or a script and what it requires."""

import json
import os
import posixpath
import re
import urllib.parse
from dataclasses import dataclass, field
from pathlib import Path

from webcl._addresses import in_any_case
from webcl._porting.translate.comments import split_heading
from webcl._porting.translate.pages import Handler, Page, Script
from webcl._porting.translate.parser import function_of, parse
from webcl._porting.translate.tree import Function, Node, Place, PortError
from webcl.js._node import MODULES

#: The most bytes that a program's files may have together.
MOST_BYTES = 4 * 2**20

_JQUERY = re.compile(r"jquery[^/]*\.js$", re.IGNORECASE)
#: The methods of arrays whose second argument is `this` for the first.
_VISITING = frozenset({"forEach", "map", "filter", "some", "every", "find", "findIndex"})
_MODULE = "var module = {exports: {}}, exports = module.exports;"


@dataclass
class Program:
    top: Function
    file: Path
    root: Path
    page: Page | None
    #: The scripts that were left out, and why. What they define is unknown.
    skipped: list[tuple[Place, str]] = field(default_factory=list)
    #: The addresses of scripts that are not there.
    missing: list[tuple[Place, str]] = field(default_factory=list)


def gather(file: Path, root: Path | None, code: str | None) -> Program:
    """`code` is to run once the program has loaded."""
    return _Gatherer(file, root).program(code)


def _template(text: str, place: Place) -> Node:
    """Statements of our own, all at `place`."""
    block = parse(text, place)
    for node in block.walk(functions=True):
        node.place = place
    return block


def _prepend(block: Node, statements: list[Node]) -> None:
    """Puts statements first in a file, below its heading."""
    if block.kids:
        statements[0].comments, block.kids[0].comments = split_heading(block.kids[0].comments)
    block.kids[:0] = statements


def _is_node_webcl(file: Path) -> bool:
    manifests = (folder / "package.json" for folder in file.parents[:2])
    return any(
        each.is_file() and re.search(rb'"name"\s*:\s*"(node-)?webcl"', each.read_bytes())
        for each in manifests
    )


def _mentions(block: Node, *names: str) -> bool:
    return any(node.kind == "name" and node.text in names for node in block.walk(functions=True))


class _Gatherer:
    def __init__(self, file: Path, root: Path | None) -> None:
        self._shown, self._file = file, file.resolve()
        self._root = (root or file.parent).resolve()
        self._bytes = 0
        self._skipped: list[tuple[Place, str]] = []
        self._missing: list[tuple[Place, str]] = []
        #: The name of each required file's function, or "" while that file is being read.
        self._modules: dict[Path, str] = {self._file: ""}
        self._definitions: list[Node] = []

    def _start(self, file: Path) -> Place:
        relative = os.path.relpath(file, self._file.parent)
        return Place(os.path.normpath(self._shown.parent / relative), 1, 1)

    def _read(self, file: Path) -> str:
        try:
            self._bytes += file.stat().st_size
            if self._bytes > MOST_BYTES:
                raise PortError(
                    f"{self._start(file).file}: a program is limited to {MOST_BYTES} bytes, and with this file has "
                    f"{self._bytes}; move data to files that it reads, and leave out libraries that only draw"
                )
            text = file.read_text("utf-8-sig", "replace")
        except OSError as error:
            raise PortError(f"{self._start(file).file}: {error.strerror}") from None
        if "\0" in text[:64]:
            raise PortError(f"{self._start(file).file} is UTF-16, or is not text; save it as UTF-8")
        return text

    def program(self, code: str | None) -> Program:
        start, page = self._start(self._file), None
        entry = None if code is None else parse(code, Place("--eval", 1, 1))
        if self._file.suffix.lower() == ".xhtml":
            raise PortError(f"{self._shown}: XHTML is not translated; save the page as HTML")
        if self._file.suffix.lower() in (".html", ".htm"):
            if not self._file.is_relative_to(self._root):
                raise PortError(f"--root must be a folder that holds {self._shown}, got {self._root}")
            page = Page(self._read(self._file), start.file)
            scripts = [*map(self._script, page.scripts), *map(self._handler, page.handlers)]
            if entry is not None:  # A timer comes after `load`.
                scripts.append(_template("setTimeout(0, 0)", entry.place))
                scripts[-1].kids[0].kids[0].kids[1] = function_of(entry, "start")
        else:
            main = self._node_script(self._file, entry)
            if _mentions(main, "module", "exports") or any(node.kind == "this" for node in main.walk()):
                _prepend(main, _template(_MODULE, start).kids)
            scripts = [main.make("block", "script", *self._definitions), main]
        node = function_of(Node("block", start, kids=scripts), "")
        visiting = _VISITING - set(map(_own_method, node.walk(functions=True)))
        for each in node.walk(functions=True):
            _simplify(each, visiting)
        return Program(node.value, self._file, self._root, page, self._skipped, self._missing)

    def _script(self, script: Script) -> Node:
        nothing = Node("block", script.place, "script")
        if script.is_module:
            nothing.kids.append(
                nothing.make("expression", "", nothing.make("untranslated", "a module script"))
            )
            return nothing
        if script.address is None:
            return parse(script.text, script.place)
        address = urllib.parse.urlsplit(script.address)
        if address.scheme or address.netloc or _JQUERY.search(address.path):
            self._skipped.append((script.place, f"the library {script.address!r}"))
            return nothing
        path = urllib.parse.unquote(address.path)
        written = in_any_case(self._root if path.startswith("/") else self._file.parent, path).resolve()
        # To a browser, the folder above the root is the root.
        folder = f"/{self._file.parent.relative_to(self._root).as_posix()}"
        file = in_any_case(self._root, posixpath.normpath(posixpath.join(folder, path))).resolve()
        if not (file if file.is_file() else written).is_relative_to(self._root):
            raise PortError(
                f"{script.place}: the script {script.address!r} is outside {self._root}; "
                "give --root a folder that holds both"
            )
        if not file.is_file():
            self._missing.append((script.place, script.address))
            nothing.comments = [
                "",
                f"# There is no script {script.address!r}, so a browser goes on without it.",
            ]
            return nothing
        block = parse(self._read(file), self._start(file))
        block.comments = ["", f"# ---- {script.address!r} ----".replace("'", ""), ""]
        return block

    def _handler(self, handler: Handler) -> Node:
        match handler.path:
            case ("window", _):
                target = "window"
            case ("id", str(identifier)):
                target = f"document.getElementById({json.dumps(identifier)})"
            case (tag, number):
                target = f"document.getElementsByTagName({json.dumps(tag)})[{number}]"
        block = _template(f"{target}[{json.dumps(handler.name)}] = 0", handler.place)
        try:
            body = parse(handler.text, handler.place)
        except PortError:  # A browser finds this out only when the event comes.
            body = block.make(
                "block", "", block.make("expression", "", block.make("untranslated", "a syntax error"))
            )
        block.kids[0].kids[0].kids[1] = function_of(body, "", *["event"] * _mentions(body, "event"))
        return block

    def _node_script(self, file: Path, entry: Node | None = None) -> Node:
        block = parse(self._read(file), self._start(file))
        block.kids += entry.kids if entry else []
        for name, path in (("__filename", file), ("__dirname", file.parent)):
            if _mentions(block, name):
                parts = block.make("name", name), block.make("path", value=path)
                _prepend(block, [block.make("declare", "var", *parts)])
        for node in block.walk(functions=True):
            if node.kind == "binary" and {kid.text for kid in node.kids} == {"main", "module"}:
                is_main = (file == self._file) == (node.text in ("==", "==="))
                node.kind, node.text, node.kids = "constant", str(is_main).lower(), []
            elif node.kind == "call" and (node.kids[0].kind, node.kids[0].text) == ("name", "require"):
                self._require(node, file.parent)
        return block

    def _require(self, call: Node, folder: Path) -> None:
        if [kid.kind for kid in call.kids[1:]] != ["string"]:
            return call.refuse("`require` of a computed name")
        request = call.kids[1].text
        if request.removeprefix("node:") in MODULES:
            return None
        endings = ("", ".js", ".json", "/index.js") if request.startswith((".", "/")) else ()
        file = next(
            (each.resolve() for end in endings if os.path.isfile(each := folder / (request + end))), None
        )
        name = Path(request).name.removesuffix(".js").removeprefix("node-")
        if name in ("webcl", "clUtils") and (file is None or _is_node_webcl(file)):
            call.kind, call.text, call.kids = "library", "WebCL" if name == "webcl" else "clu", []
        elif file is None:
            call.refuse(f"the module {request!r}")
        elif loader := self._module(file):
            call.kids = [call.make("name", loader)]
        else:
            call.refuse(f"a circular `require` of {request!r}")
        return None

    def _module(self, file: Path) -> str:
        if file not in self._modules:
            self._modules[file] = ""
            start = self._start(file)
            name = "require_" + re.sub(r"\W", "_", file.stem, flags=re.ASCII)
            if file.suffix == ".json":
                body = parse(f"return ({self._read(file)}\n);", start)
            else:
                body = self._node_script(file)
                _prepend(body, _template(_MODULE, start).kids)
                body.kids += _template("return module.exports", start).kids
            name += str(len(self._definitions)) if name in self._modules.values() else ""
            function = function_of(body, name)
            function.value.module = True
            self._definitions.append(body.make("define", "", body.make("name", name), function))
            self._modules[file] = name
        return self._modules[file]


def _own_method(node: Node) -> str:
    """The name of the property that a node sets, unless it only makes up for an old browser's `Array.prototype`."""
    if node.kind not in ("pair", "assign") or (node.kind == "assign" and node.kids[0].kind == "name"):
        return ""
    path = [each.text for each in node.kids[0].walk()]
    return "" if path[1:] == ["prototype", "Array"] else path[0] or path[-1]


def _simplify(node: Node, visiting: frozenset[str]) -> None:
    """Rewrites a few forms as others that mean the same. The methods `visiting` are sure to be those of arrays."""
    kids = node.kids
    if node.kind == "index" and kids[1].kind == "string" and kids[1].text.isidentifier():
        node.kind, node.text = "member", kids.pop().text
    elif (
        node.kind == "call"
        and len(kids) > 1
        and kids[0].text in ("setTimeout", "setInterval")
        and kids[1].kind == "string"
    ):
        try:
            kids[1] = function_of(parse(kids[1].text, kids[1].place), "")
            kids[1].value.is_global = True
        except PortError:
            kids[1].refuse("a syntax error")
    elif node.kind == "call" and len(kids) == 3 and kids[0].kind == "member" and kids[0].text in visiting:
        kids[1:] = [node.make("call", "", node.make("member", "bind", kids[1]), kids[2])]
