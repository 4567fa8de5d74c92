"""A page is untrusted: each guard of the server, tried on one that these tests start."""

import base64
import json
from contextlib import closing
from http.client import HTTPConnection

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import webcl
from tests.bridge.hosts import eventually
from webcl._bridge import protocol, table
from webcl._bridge.files import with_client
from webcl._bridge.server import MOST_PAGES, serving
from webcl._bridge.session import Session


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    top = tmp_path_factory.mktemp("top")
    folder = top / "site"
    (folder / ".git").mkdir(parents=True)
    for path in (top / "private.txt", top / "site-private.txt", folder / ".git/private.txt"):
        path.write_text("private")
    (folder / "link.txt").symlink_to(top / "private.txt")
    (folder / "loop").symlink_to(folder / "loop")
    (folder / "index.html").write_text("<p>page")
    (folder / "demo").mkdir()
    (folder / "demo/index.html").symlink_to(top / "private.txt")
    (folder / "kernel é.cl").write_text("kernel")
    with serving(folder, strict=False) as server:
        yield server


def fetch(server, path, body=None, *, method=None, base=None, **changes):
    """The response to a request as the page's browser would make it, but for `changes` to its headers."""
    headers = {"Host": server.host, "Origin": server.origin, "Cookie": f"other=1; {server.cookie}"} | changes
    with closing(HTTPConnection(*server.server_address, timeout=60)) as connection:
        method, path = (
            method or ("GET" if body is None else "POST"),
            (server.base if base is None else base) + path,
        )
        connection.request(method, path, body, {name: value for name, value in headers.items() if value})
        response = connection.getresponse()
        response.body = response.read()
        return response


class Page:
    def __init__(self, server):
        self.server = server
        self.path = f"/.webcl/call/{fetch(server, '/.webcl/open', b'').body.decode()}"

    def send(self, text, data=b""):
        """The result, and the error if there is one."""
        body = fetch(self.server, self.path, protocol.HEADER.pack(len(text), len(data)) + text + data).body
        body = base64.b64decode(body)
        result, *news = json.loads(body[8 : 8 + protocol.HEADER.unpack(body[:8])[0]])
        return result, news[0].get("error") if news else None

    def ask(self, verb, target, name, *arguments):
        return self.send(json.dumps([verb, target, name, arguments, False, []]).encode())

    def works(self):
        return self.ask("call", 0, "getPlatforms")[0][0]["interface"] == "WebCLPlatform"


@pytest.fixture(scope="module")
def page(server):
    return Page(server)


def test_it_listens_on_loopback_only(server):
    assert server.socket.getsockname()[0] == "127.0.0.1"


def test_the_address_hands_over_the_secret(server):
    response = fetch(
        server,
        server.address_of(server.folder / "index.html").removeprefix(server.origin),
        base="",
        Cookie=None,
    )
    assert response.headers["Location"] == f"{server.origin}{server.base}/index.html"
    assert response.headers["Set-Cookie"] == f"{server.cookie}; Path={server.base}/; HttpOnly; SameSite=Lax"
    assert server.secret.encode() not in fetch(server, "/.webcl/client.js").body
    with serving(server.folder, strict=True) as another:
        assert another.secret != server.secret


@pytest.mark.parametrize(
    "change", [{"Cookie": None}, {"Cookie": "webcl=é"}, {"Host": "example.invalid"}, {"base": ""}], ids=str
)
@pytest.mark.parametrize(
    ("path", "body"), [("/index.html?guess", None), ("/.webcl/client.js", None), ("/.webcl/open", b"")]
)
def test_every_request_needs_the_secret_and_our_host(server, path, body, change):
    assert fetch(server, path, body).status == 200
    assert fetch(server, path, body, **change).status == 403


@pytest.mark.parametrize("origin", [None, "null", "http://example.invalid", "http://127.0.0.1"])
def test_calls_need_our_origin(server, page, origin):
    assert fetch(server, "/.webcl/open", b"", Origin=origin).status == 403
    assert fetch(server, page.path, b"", Origin=origin).status == 403


def test_files_are_served_to_this_origin_alone(server):
    response = fetch(server, "/kernel%20%C3%A9.cl")
    assert response.body == b"kernel"
    assert response.headers["Cross-Origin-Resource-Policy"] == "same-origin"
    assert fetch(server, "/").body.endswith(b"</script><p>page")


@pytest.mark.parametrize(
    "path",
    [
        "/../private.txt",
        "/%2e%2e%2fprivate.txt",
        "/../site-private.txt",
        "/link.txt",
        "/LINK.txt",
        "/.GIT/private.txt",
        "/demo/",
        "/.git/private.txt",
        "/{top}/private.txt",
        "/loop",
        "/%00",
        "/" + "a" * 300,
    ],
)
def test_nothing_outside_the_folder_is_served(server, path):
    assert fetch(server, path.format(top=server.folder.parent)).status == 404


def test_a_name_may_be_in_the_wrong_case(server):
    assert fetch(server, "/Kernel%20%C3%89.CL").body == b"kernel"


def test_a_pages_absolute_path_leads_into_the_folder(server):
    page = f"{server.origin}{server.base}/index.html"
    response = fetch(server, "/a.js?v=1", base="", Cookie=None, Referer=page)
    assert response.headers["Location"] == f"{server.origin}{server.base}/a.js?v=1"
    refused = fetch(server, "/index.html", base="", Referer=f"{server.origin}/index.html")
    assert refused.status == 403 and server.base.encode() not in refused.body


def test_a_folder_gets_its_slash_and_a_missing_file_is_named(server):
    assert fetch(server, "/demo?n=1").headers["Location"] == f"{server.origin}{server.base}/demo/?n=1"
    assert "no file /lib/é.js" in fetch(server, "/lib/%C3%A9.js").body.decode()


@pytest.mark.parametrize(
    ("asked", "status", "where", "body"),
    [
        ("bytes=1-2", 206, "bytes 1-2/6", b"er"),
        ("bytes=4-", 206, "bytes 4-5/6", b"el"),
        ("bytes=4-99", 206, "bytes 4-5/6", b"el"),
        ("bytes=-3", 206, "bytes 3-5/6", b"nel"),
        ("bytes=6-", 416, "bytes */6", b""),
        ("bytes=0-0,2-2", 200, None, b"kernel"),
    ],
)
def test_ranges_and_head(server, asked, status, where, body):
    for method, expected in (("GET", body), ("HEAD", b"")):
        response = fetch(server, "/kernel%20%C3%A9.cl", method=method, Range=asked)
        assert (response.status, response.headers["Content-Range"], response.body) == (
            status,
            where,
            expected,
        )
        assert response.headers["Content-Length"] == str(len(body))


@pytest.mark.parametrize(
    "prologue", [b"", b"\xef\xbb\xbf", b"<!DOCTYPE html>", b"\xef\xbb\xbf\r\n<!-- > -->\r\n<!doctype html>"]
)
def test_the_client_follows_the_doctype(prologue):
    assert with_client(prologue + b"<p>", "/client.js").startswith(prologue + b"<script")


@pytest.mark.parametrize("verb", ["call", "get", "new"])
@pytest.mark.parametrize(
    "name", ["_devices", "__class__", "__init__", "WebCLContext", "WebCLEvent.__init__", "type"]
)
def test_only_members_of_webcl_can_be_reached(page, verb, name):
    result, error = page.ask(verb, 0, name)
    assert (result, error["type"]) == (None, "Error")


def test_the_members_of_webcl_native_are_not_there(page):
    context = page.ask("call", 0, "createContext")[0]["id"]
    assert hasattr(webcl.WebCLContext, "createProgramWithBinaries")
    assert "has no method" in page.ask("call", context, "createProgramWithBinaries")[1]["message"]


def test_pages_share_nothing(server):
    first, second = Page(server), Page(server)
    context = first.ask("call", 0, "createContext")[0]["id"]
    assert "there is no object" in second.ask("call", context, "release")[1]["message"]


def test_a_page_that_is_going_has_its_objects_for_a_moment(server):
    page = Page(server)
    fetch(server, page.path.replace("/call/", "/close/"), b"")
    assert page.works()
    eventually(lambda: page.path.split("/")[-1] not in server.sessions)


def test_the_oldest_page_makes_room(tmp_path):
    with serving(tmp_path, strict=True) as server:
        pages = [Page(server) for _ in range(MOST_PAGES + 1)]
        assert fetch(server, pages[0].path, bytes(8)).status == 410
        assert pages[1].works()


@pytest.mark.parametrize("sizes", [(protocol.TEXT_LIMIT + 1, 0), (0, protocol.PAGE_LIMIT + 1)])
def test_a_message_past_the_limit_is_refused_unread(server, page, sizes):
    response = fetch(
        server, page.path, protocol.HEADER.pack(*sizes), **{"Content-Length": str(8 + sum(sizes))}
    )
    assert response.status == 413
    assert str(protocol.PAGE_LIMIT).encode() in response.body
    assert page.works()


@pytest.mark.parametrize(
    "body", [b"", b"\0\0", protocol.HEADER.pack(9, 0) + b"[]", protocol.HEADER.pack(0, 0) + b"[]"]
)
def test_a_message_of_the_wrong_size_is_refused(server, page, body):
    assert fetch(server, page.path, body).status == 400
    assert page.works()


@pytest.mark.parametrize("sizes", [[0], [1, 1], [8, 0, 3], [13, 100_000, 2, 300_001]])
def test_a_reply_in_pieces_is_one_base64_text(sizes):
    message = [np.arange(size).astype(np.uint8) for size in sizes]
    length, pieces = protocol.as_text(message)
    whole = base64.b64encode(b"".join(message))
    assert (length, b"".join(pieces)) == (len(whole), whole)


def test_reads_that_overflow_one_reply_follow_in_the_next():
    session = Session(table.load(strict=True), limit=6)

    def ask(verb, target, name, *arguments):
        text = json.dumps([verb, target, name, arguments, False, []]).encode()
        return json.loads(session.answer(text, b"")[0][8:])

    context = ask("call", 0, "createContext")[0]["id"]
    queue, gate = (ask("call", context, name)[0] for name in ("createCommandQueue", "createUserEvent"))
    buffer = ask("call", context, "createBuffer", webcl.MEM_READ_WRITE, 4)[0]
    for number in (1, 2):
        array = {"array": "Uint8Array", "length": 4, "at": 0, "sent": 0, "read": number}
        ask("call", queue["id"], "enqueueReadBuffer", buffer, False, 0, 4, array, [gate])
    session._objects.find(gate["id"]).setStatus(webcl.COMPLETE)  # Unheard, so that no reply takes one early.
    first, second = ask("call", queue["id"], "finish")[1], ask("more", 0, "")[1]
    assert [(news["landed"][0][0], "more" in news) for news in (first, second)] == [(1, True), (2, False)]


def call_with(value):
    return json.dumps(["call", 0, "createContext", [value], False, []]).encode()


@pytest.mark.parametrize(
    "text",
    [
        b"",
        b"\xff",
        b"{}",
        b"[" * 100_000,
        b'["call", [], {}, 1, 2, []]',
        b'["call", 0, "getPlatforms", [], false, [12345]]',
        b'["call", 0, "getPlatforms", [], false, [0]]',
        call_with({"id": -1}),
        call_with({"array": "object", "length": 0, "at": 0}),
        *(call_with({"array": "Uint8Array", "length": 1, "at": at}) for at in (0, -8, 2**63 - 1, "0")),
        call_with({"array": "Uint8Array", "length": protocol.PAGE_LIMIT + 1, "at": 0, "sent": 0}),
        call_with({"kind": "picture", "size": [1, 1], "at": 0, "sent": 0}),
    ],
    ids=lambda text: str(text[-40:]),
)
def test_a_malformed_message_gets_an_error(page, text):
    assert page.send(text)[1]["type"] == "Error"
    assert page.works()


_numbers = st.sampled_from([0, 1, 4, 16, -1, 2**70, 0.5])
_tagged = st.fixed_dictionaries(
    {"array": st.just("Uint8Array"), "length": _numbers, "at": _numbers, "sent": _numbers},
    optional={"read": _numbers, "view": _numbers, "within": st.lists(_numbers, min_size=2, max_size=2)},
)
_values = st.one_of(st.none(), _numbers, st.text(max_size=2), st.lists(_numbers, max_size=3), _tagged)


def test_no_arguments_break_a_transfer(server):
    page = Page(server)
    context = page.ask("call", 0, "createContext")[0]["id"]
    queue = page.ask("call", context, "createCommandQueue")[0]["id"]
    buffer = page.ask("call", context, "createBuffer", webcl.MEM_READ_WRITE, 16)[0]
    methods = server.table["interfaces"]["WebCLCommandQueue"]["methods"]

    @settings(derandomize=True, deadline=None, max_examples=150, database=None)
    @given(
        st.sampled_from([name for name, row in methods.items() if "memory" in row]),
        st.lists(_values, max_size=9),
    )
    def attempt(name, arguments):
        error = page.ask("call", queue, name, buffer, *arguments)[1] or {}
        assert error.get("name") != "WEBCL_IMPLEMENTATION_FAILURE"

    attempt()
