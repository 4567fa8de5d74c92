"""Serves a folder on the loopback interface, with WebCL in each page. Neither a page nor a visitor is trusted.

- Every request must name this server in Host, which defeats DNS rebinding, and hold the run's secret. The
  browser gets that from the first address it opens, and keeps it in a cookie that scripts cannot read.
- A browser sends a cookie to every port of its host. So the folder is served under a random path, to which the
  cookie is confined. A page's request for a path outside that, such as /common/util.js, is redirected into it.
- A WebCL call must also come from this origin, and other origins may neither embed nor frame our files.
- No file is served from outside the folder, whatever the path or a link says, and no hidden one.
- Each page has a session of its own, which has only the table's members.
"""

import json
import mimetypes
import re
import secrets
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import TCPServer
from typing import Any, BinaryIO
from urllib.parse import quote, unquote

from webcl._bridge import files, helpers, is_page, protocol, table
from webcl._bridge.options import Options
from webcl._bridge.protocol import HEADER, Data, Message
from webcl._bridge.session import Session
from webcl._idl.errors import WebCLException
from webcl._runtime import waiting

#: Opening one page more than this ends the session of the oldest.
MOST_PAGES = 64

_OURS = "/.webcl"
_SOURCES = ("client.js", "tracing.js", "webgl.js", "page.js")
_SCRIPT_SOURCES = ("clutils.js", "node-webgl.js", "script.js")
_SCRIPT_PAGE = b'<!doctype html><meta charset="utf-8"><body style="margin: 0; background: black">'
#: Bytes of a file that are sent in one go.
_PIECE = 1 << 16
#: Seconds that a page keeps its objects after it says that it is going, since its own handlers run later.
_PARTING = 2.0
#: How many different things are said about a run's pages.
_MOST_REPORTS = 100


class Refusal(Exception):
    """Ends a request with an HTTP status and a sentence."""


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = folder.resolve()
        self.options = options
        self.table = table.load(strict=options.strict, has_webgl=True)
        #: The path of the page that was asked for.
        self.entry = ""
        #: If that is a script's page, the script's path and the helpers that it is given.
        self._script: tuple[str, object] | None = None
        self.host = f"127.0.0.1:{self.server_address[1]}"
        self.origin = f"http://{self.host}"
        #: The path under which the folder is served.
        self.base = f"/{secrets.token_hex(8)}"
        self.client = f"{self.base}{_OURS}/client.js"
        self.secret = secrets.token_urlsafe(24)
        self.cookie = f"webcl-{self.server_address[1]}={self.secret}"
        #: How many files and calls have been asked for, from which one can tell that a page has gone quiet.
        self.requests = 0
        self.sessions: dict[str, tuple[Session, threading.Lock]] = {}
        #: Is told what the user should know, and a page may keep to itself: a missing file, a failed build.
        self.listener: Callable[[str], None] = lambda text: None
        self._reported: set[str] = set()
        #: Is given a page's uncaught errors and a script's output, where no driver of the browser sees them.
        self.console: Callable[[str], None] | None = None

    def server_bind(self) -> None:
        """Leaves out HTTPServer's look-up of the host's name, which can take seconds."""
        TCPServer.server_bind(self)

    def address_of(self, page: Path) -> str:
        """Makes a page, or a node-webgl script, the entry, and returns what a browser must open first."""
        self.entry = f"/{page.resolve().relative_to(self.folder).as_posix()}"
        if not is_page(page):
            self._script, self.entry = (
                (self.entry, helpers.add_to(self.table, images=False)),
                f"{_OURS}/script",
            )
        return f"{self.origin}{quote(self.entry)}?{self.secret}"

    def script(self) -> bytes:
        limits = [protocol.TEXT_LIMIT, protocol.PAGE_LIMIT]
        places = {"address": self.origin + self.base + _OURS, "entry": self.base + self.entry}
        script = self._script and {"file": self._script[0], "args": self.options.arguments}
        own = {"table": self.table, "limits": limits, "script": script, "echo": bool(self.console), **places}
        settings = json.dumps(own | self.options.for_client())
        names = (*_SOURCES, *(_SCRIPT_SOURCES if script else ()))
        sources = "\n".join((table.SCRIPTS / name).read_text(encoding="utf-8") for name in names)
        return f"((module) => {{\n{sources}\nstartPage({settings});\n}})();\n".encode()

    def report(self, text: str) -> None:
        if text not in self._reported and len(self._reported) < _MOST_REPORTS:
            self._reported.add(text)
            self.listener(text)

    def open_session(self) -> str:
        name = secrets.token_hex(8)
        session = self.options.session(self.table, protocol.PAGE_LIMIT)
        session.serve_page(self.report)
        if self._script is not None:
            session.expose(self._script[1])  # As object 1.
        self.sessions[name] = session, threading.Lock()
        for oldest in list(self.sessions)[:-MOST_PAGES]:
            self.close_session(oldest)
        return name

    def close_session(self, name: str) -> None:
        if found := self.sessions.pop(name, None):
            found[0].close()

    def handle_error(
        self, request: socket.socket | tuple[bytes, socket.socket], client_address: object
    ) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # Browsers hang up whenever they like.
            super().handle_error(request, client_address)


@contextmanager
def serving(folder: Path, **options: Any) -> Iterator[Server]:
    """Takes the fields of `Options`."""
    with Server(folder, Options(**options)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), name="webcl-server", daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
            for name in list(server.sessions):
                server.close_session(name)


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def log_message(self, format: str, *args: object) -> None:
        """Keeps quiet: the terminal is for the page's console."""

    def do_GET(self) -> None:
        server = self.server
        path, mark, query = self.path.partition("?")
        try:
            self._check_host()
            if _same(query, server.secret):
                # Lax, since the address may have been clicked on another site's page.
                cookie = f"{server.cookie}; Path={server.base}/; HttpOnly; SameSite=Lax"
                self._redirect(path, {"Set-Cookie": cookie})
            elif not _under(server.base, path) and _under(
                server.origin + server.base, self.headers["Referer"]
            ):
                self._redirect(self.path)
            elif (path := self._admit(path)) == f"{_OURS}/alive":
                self._send([])
            elif path == f"{_OURS}/client.js":
                self._send([server.script()], "text/javascript; charset=utf-8")
            elif path == f"{_OURS}/script":
                self._send([files.with_client(_SCRIPT_PAGE, server.client)], "text/html")
            else:
                server.requests += 1
                self._send_file(path, mark + query)
        except Refusal as refusal:
            self._refuse(*refusal.args)

    do_HEAD = do_GET

    def do_POST(self) -> None:
        try:
            self._check_host()
            path = self._admit(self.path)
            if self.headers.get("Origin") != self.server.origin:
                raise Refusal(HTTPStatus.FORBIDDEN, f"calls must come from {self.server.origin}")
            match path.split("/")[1:]:
                case [".webcl", "call", name]:
                    length, pieces = protocol.as_text(self._answer(name))
                    self._begin(HTTPStatus.OK, "text/plain; charset=utf-8", length, {})
                    self.wfile.writelines(pieces)
                case [".webcl", "open"] if not self._length():
                    self._send([self.server.open_session().encode()])
                case [".webcl", "close", name] if not self._length():
                    timer = threading.Timer(_PARTING, self.server.close_session, [name])
                    timer.daemon = True
                    timer.start()
                    self._send([])
                case [".webcl", "print"] if self.server.console and self._length() <= protocol.TEXT_LIMIT:
                    self.server.console(self.rfile.read(self._length()).decode(errors="replace"))
                    self._send([])
                case _:
                    raise Refusal(HTTPStatus.NOT_FOUND, "nothing here takes this request")
        except Refusal as refusal:
            self._refuse(*refusal.args)
        except WebCLException as error:
            self._refuse(HTTPStatus.SERVICE_UNAVAILABLE, str(error))

    def _check_host(self) -> None:
        if self.headers.get("Host") != self.server.host:
            raise Refusal(HTTPStatus.FORBIDDEN, f"this server answers only to {self.server.host}")

    def _admit(self, path: str) -> str:
        """Checks the base and the cookie, and returns the path within the base."""
        cookies = self.headers.get("Cookie", "").split(";")
        if not _under(self.server.base, path) or not any(
            _same(each.strip(), self.server.cookie) for each in cookies
        ):
            raise Refusal(HTTPStatus.FORBIDDEN, "open the whole address that `webcl run` printed")
        return path.removeprefix(self.server.base)

    def _length(self) -> int:
        length = self.headers.get("Content-Length", "")
        if not re.fullmatch("[0-9]{1,18}", length):
            raise Refusal(HTTPStatus.LENGTH_REQUIRED, "a request must state its Content-Length")
        return int(length)

    def _answer(self, name: str) -> Message:
        """The reply to the last message of a request. Any before it are a batch, and get none."""
        left = self._length()
        sizes = self._next_sizes(left)
        if (found := self.server.sessions.get(name)) is None:
            raise Refusal(HTTPStatus.GONE, "this page's WebCL objects are gone; reload it")
        session, turn = found
        with turn:
            waiting.event_loop.alone = True
            while True:
                text = self.rfile.read(sizes[0])
                data = self.rfile.read(sizes[1]) if sizes[1] < _PIECE else self._read_into(session, sizes[1])
                if len(text) + len(data) < sum(sizes):
                    raise Refusal(HTTPStatus.BAD_REQUEST, "the message was cut short")
                if not (left := left - HEADER.size - sum(sizes)):
                    reply = session.answer(text, data)
                    self.server.requests += not protocol.only_waits(text)
                    return reply
                sizes = self._next_sizes(left)
                session.perform_unanswered(text, data)
                self.server.requests += 1

    def _next_sizes(self, left: int) -> tuple[int, int]:
        header = self.rfile.read(min(left, HEADER.size))
        if len(header) < HEADER.size:
            raise Refusal(HTTPStatus.BAD_REQUEST, "the message was cut short")
        sizes = HEADER.unpack(header)
        if sizes[0] > protocol.TEXT_LIMIT or sizes[1] > protocol.PAGE_LIMIT:
            limits = f"{protocol.TEXT_LIMIT} bytes of text and {protocol.PAGE_LIMIT} of arrays"
            raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"a message may hold {limits}, got {sizes}")
        if HEADER.size + sum(sizes) > left:
            raise Refusal(HTTPStatus.BAD_REQUEST, f"a message of {left} bytes cannot have parts of {sizes}")
        return sizes

    def _read_into(self, session: Session, size: int) -> Data:
        data = session.memory.take(size)
        return data if self.rfile.readinto(data.data) == size else b""

    def _send_file(self, path: str, query: str) -> None:
        folder = self.server.folder
        file = files.find(folder, path)
        if file is not None and file.is_dir():
            if not path.endswith("/"):  # Or its page would look for its own files one folder up.
                return self._redirect(f"{path}/{query}")
            file = files.find(folder, path := f"{path}index.html")
        try:
            stream = None if file is None else file.open("rb")
        except OSError:
            stream = None
        if file is None or stream is None:
            problem = f"cannot load {unquote(path)} (serving {folder}; see --root)"
            if path != "/favicon.ico":
                self.server.report(problem)
            raise Refusal(
                HTTPStatus.NOT_FOUND, f"the folder being served has no file {unquote(path)}; see --root"
            )
        kind = mimetypes.guess_type(file)[0] or "text/plain"
        with stream:
            if kind in files.PAGE_TYPES:
                self._send([files.with_client(stream.read(), self.server.client, kind)], kind)
            else:
                self._send_bytes(stream, kind, file.stat().st_size)

    def _send_bytes(self, stream: BinaryIO, kind: str, size: int) -> None:
        """All of a file, or the range that was asked for, without which a video cannot seek."""
        part = files.asked_range(self.headers.get("Range", ""), size)
        if part is None:
            self._begin(HTTPStatus.OK, kind, len(part := range(size)), {"Accept-Ranges": "bytes"})
        elif part:
            where = {"Content-Range": f"bytes {part[0]}-{part[-1]}/{size}"}
            self._begin(HTTPStatus.PARTIAL_CONTENT, kind, len(part), where)
        else:
            self._begin(
                HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE, kind, 0, {"Content-Range": f"bytes */{size}"}
            )
        if self.command != "HEAD":
            stream.seek(part.start if part else 0)
            for at in part[::_PIECE]:
                self.wfile.write(stream.read(min(_PIECE, part.stop - at)))

    def _redirect(self, path: str, headers: dict[str, str] | None = None) -> None:
        address = self.server.origin + self.server.base + quote(path, safe="%/?&=:;,+@!$'()*~")
        self._send([], status=HTTPStatus.SEE_OTHER, headers={"Location": address, **(headers or {})})

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        # Closing, since the body may be unread.
        self._send([reason.encode()], "text/plain; charset=utf-8", status, {"Connection": "close"})

    def _send(
        self,
        pieces: Message,
        kind: str = "application/octet-stream",
        status: HTTPStatus = HTTPStatus.OK,
        headers: dict[str, str] | None = None,
    ) -> None:
        self._begin(status, kind, sum(map(len, pieces)), headers or {})
        for piece in pieces if self.command != "HEAD" else ():
            self.wfile.write(piece)

    def _begin(self, status: HTTPStatus, kind: str, length: int, headers: dict[str, str]) -> None:
        self.send_response_only(status)
        always = {
            "Content-Type": kind,
            "Content-Length": str(length),
            "Cache-Control": "no-store",
            "Cross-Origin-Resource-Policy": "same-origin",
            "X-Frame-Options": "SAMEORIGIN",
        }
        for name, value in (always | headers).items():
            self.send_header(name, value)
        self.end_headers()


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())


def _under(base: str, path: str | None) -> bool:
    return path is not None and _same(path[: len(base) + 1], f"{base}/")
