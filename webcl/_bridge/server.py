"""Serves a folder on the loopback interface, with WebCL in each page. Neither a page nor a visitor is trusted.

- Every request must name this server in Host, which defeats DNS rebinding, and hold the run's secret. The
  browser gets that from the first address it opens, and keeps it in a cookie that scripts cannot read.
- A WebCL call must also come from this origin, and other origins may neither embed nor frame our files.
- No file is served from outside the folder, whatever the path or a link says, and no hidden one.
- Each page has a session of its own, which has only the table's members.
"""

import codecs
import json
import mimetypes
import re
import secrets
import shutil
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import TCPServer
from urllib.parse import quote, unquote

from webcl._bridge import protocol, table
from webcl._bridge.options import Options
from webcl._bridge.protocol import HEADER, Message
from webcl._bridge.session import Session
from webcl._bridge.tracing import Tracing
from webcl._idl.errors import WebCLException
from webcl._runtime import waiting

#: Opening one page more than this ends the session of the oldest.
MOST_PAGES = 64

_OURS = "/.webcl"
_SOURCES = ("client.js", "tracing.js", "page.js")
_TAG = f'<script src="{_OURS}/client.js"></script>'.encode()
#: What must stay ahead of our script: after anything else, a browser ignores the doctype.
_PROLOGUE = re.compile(rb"(\xef\xbb\xbf)?((\s|<!--.*?-->|<\?.*?>)*+<!doctype[^>]*>)?", re.I | re.S)


class Refusal(Exception):
    """Ends a request with an HTTP status and a sentence."""


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = folder.resolve()
        self.options = options
        self.table = table.load(strict=options.strict)
        #: The path of the page that was asked for.
        self.entry = ""
        self.host = f"127.0.0.1:{self.server_address[1]}"
        self.origin = f"http://{self.host}"
        self.secret = secrets.token_urlsafe(24)
        self.cookie = f"webcl-{self.server_address[1]}={self.secret}"
        #: How many files and calls have been asked for, from which one can tell that a page has gone quiet.
        self.requests = 0
        self.sessions: dict[str, tuple[Session, threading.Lock]] = {}

    def server_bind(self) -> None:
        """Leaves out HTTPServer's look-up of the host's name, which can take seconds."""
        TCPServer.server_bind(self)

    def address_of(self, page: Path) -> str:
        """Makes `page` the entry, and returns what a browser must open first."""
        self.entry = f"/{page.resolve().relative_to(self.folder).as_posix()}"
        return f"{self.origin}{quote(self.entry)}?{self.secret}"

    def script(self) -> bytes:
        limits = [protocol.TEXT_LIMIT, protocol.PAGE_LIMIT]
        own = {"table": self.table, "limits": limits, "address": self.origin + _OURS, "entry": self.entry}
        settings = json.dumps(own | self.options.for_client())
        sources = "\n".join((table.SCRIPTS / name).read_text(encoding="utf-8") for name in _SOURCES)
        return f"((module) => {{\n{sources}\nstartPage({settings});\n}})();\n".encode()

    def open_session(self) -> str:
        name = secrets.token_hex(8)
        self.sessions[name] = self.options.session(self.table, protocol.PAGE_LIMIT), threading.Lock()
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
def serving(
    folder: Path, *, strict: bool, code: str | None = None, tracing: Tracing | None = None
) -> Iterator[Server]:
    with Server(folder, Options(strict, code, tracing)) as server:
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
        path, _, query = self.path.partition("?")
        try:
            is_first = self._admit(query)
            self.server.requests += 1
            if is_first:
                cookie = f"{self.server.cookie}; Path=/; HttpOnly; SameSite=Strict"
                self._send(
                    [],
                    status=HTTPStatus.SEE_OTHER,
                    headers={"Location": self.server.origin + path, "Set-Cookie": cookie},
                )
            elif path == f"{_OURS}/client.js":
                self._send([self.server.script()], "text/javascript; charset=utf-8")
            else:
                self._send_file(path)
        except Refusal as refusal:
            self._refuse(*refusal.args)

    def do_POST(self) -> None:
        try:
            self._admit("")
            if self.headers.get("Origin") != self.server.origin:
                raise Refusal(HTTPStatus.FORBIDDEN, f"calls must come from {self.server.origin}")
            match self.path.split("/")[1:]:
                case [".webcl", "call", name]:
                    self._send(self._answer(name))
                case [".webcl", "open"] if not self._length():
                    self._send([self.server.open_session().encode()])
                case [".webcl", "close", name] if not self._length():
                    self.server.close_session(name)
                    self._send([])
                case _:
                    raise Refusal(HTTPStatus.NOT_FOUND, "nothing here takes this request")
        except Refusal as refusal:
            self._refuse(*refusal.args)
        except WebCLException as error:
            self._refuse(HTTPStatus.SERVICE_UNAVAILABLE, str(error))

    def _admit(self, query: str) -> bool:
        """Checks the host and the secret. Returns whether that came in `query`, and not in the cookie."""
        if self.headers.get("Host") != self.server.host:
            raise Refusal(HTTPStatus.FORBIDDEN, f"this server answers only to {self.server.host}")
        if secrets.compare_digest(query.encode(), self.server.secret.encode()):
            return True
        cookies = [cookie.strip().encode() for cookie in self.headers.get("Cookie", "").split(";")]
        if not any(secrets.compare_digest(cookie, self.server.cookie.encode()) for cookie in cookies):
            raise Refusal(HTTPStatus.FORBIDDEN, "open the whole address that `webcl run` printed")
        return False

    def _length(self) -> int:
        length = self.headers.get("Content-Length", "")
        if not re.fullmatch("[0-9]{1,18}", length):
            raise Refusal(HTTPStatus.LENGTH_REQUIRED, "a request must state its Content-Length")
        return int(length)

    def _answer(self, name: str) -> Message:
        length = self._length()
        header = self.rfile.read(min(length, HEADER.size))
        sizes = HEADER.unpack(header.ljust(HEADER.size, b"\0"))
        if sizes[0] > protocol.TEXT_LIMIT or sizes[1] > protocol.PAGE_LIMIT:
            limits = f"{protocol.TEXT_LIMIT} bytes of text and {protocol.PAGE_LIMIT} of arrays"
            raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"a message may hold {limits}, got {sizes}")
        if len(header) < HEADER.size or HEADER.size + sum(sizes) != length:
            raise Refusal(HTTPStatus.BAD_REQUEST, f"a message of {length} bytes cannot have parts of {sizes}")
        if (found := self.server.sessions.get(name)) is None:
            raise Refusal(HTTPStatus.GONE, "this page's WebCL objects are gone; reload it")
        session, turn = found
        with turn:
            text, data = self.rfile.read(sizes[0]), session.memory.take(sizes[1])
            if len(text) + self.rfile.readinto(data.data) < sum(sizes):
                raise Refusal(HTTPStatus.BAD_REQUEST, "the message was cut short")
            waiting.event_loop.alone = True
            reply = session.answer(text, data)
        self.server.requests += not protocol.only_waits(text)
        return reply

    def _send_file(self, path: str) -> None:
        folder = self.server.folder
        try:
            file = (folder / unquote(path).lstrip("/")).resolve()
            file = (file / "index.html").resolve() if file.is_dir() else file
            if any(part.startswith(".") for part in file.relative_to(folder).parts) or not file.is_file():
                raise FileNotFoundError
            stream = file.open("rb")
        except (OSError, ValueError, RuntimeError):
            raise Refusal(HTTPStatus.NOT_FOUND, "the folder being served has no such file") from None
        kind = mimetypes.guess_type(file)[0] or "text/plain"
        with stream:
            if kind == "text/html":
                self._send([with_client(stream.read())], kind)
            else:
                self._begin(HTTPStatus.OK, kind, file.stat().st_size, {})
                shutil.copyfileobj(stream, self.wfile)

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
        for piece in pieces:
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


def with_client(page: bytes) -> bytes:
    """The page, with the client as its first script."""
    if page.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        page = page.decode("utf-16", errors="replace").encode("utf-8-sig")
    prologue = _PROLOGUE.match(page)
    at = prologue.end() if prologue else 0
    return page[:at] + _TAG + page[at:]
