"""A page as its user meets it: opened by its printed address, in a browser that `webcl run` does not drive."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests import processes
from tests.bridge.hosts import COMMAND, eventually, needs_chromium
from webcl._bridge import chromium

PROGRAMS = Path(__file__).with_name("programs")


@contextmanager
def shown(page, *options):
    """The process, and the address that it has printed."""
    environment = os.environ | {"BROWSER": "true", "WEBCL_CPU_AS_GPU": ""}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, page, *options], text=True, env=environment, **pipes) as python:
        try:
            yield python, python.stdout.readline().split()[1]
        finally:
            python.kill()


@contextmanager
def neighbour():
    """Another server on this machine. It keeps the path and headers of each request, and serves its `page`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.seen.append(f"{self.path}\n{self.headers}{body.decode()}")
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(server.page.encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.page = [], ""
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


@needs_chromium
@pytest.mark.skipif(sys.platform != "linux", reason="other systems would open their default browser")
def test_from_a_link_in_another_page_to_ctrl_c(tmp_path):
    with neighbour() as other, chromium.launched(chromium.find_chromium()) as browser:
        (tmp_path / "a.html").write_text(f"""<script src="../common/util.js"></script><script>
            try {{ webcl.createContext(webcl.DEVICE_TYPE_ACCELERATOR) }} catch {{}}
            const build = (source, then) => webcl.createContext().createProgram(source).build(null, "", then);
            try {{ build("first") }} catch {{}}
            build("second", () => (new Image().src = "http://127.0.0.1:{other.server_port}/done"));
            </script>""")
        with shown(tmp_path / "a.html") as (python, address):
            other.page = f"<script>location = {address!r}</script>"
            tab, _ = browser.open_tab("", "unused")
            browser.post("Page.navigate", tab, url=f"http://localhost:{other.server_port}/")
            [request] = eventually(lambda: [each for each in other.seen if each.startswith("/done")])
            base = browser.ask("Runtime.evaluate", tab, expression="location.pathname")["result"]["value"]
            assert "Cookie" not in request and base.split("/")[1] not in request

            python.send_signal(signal.SIGINT)
            said = python.communicate(timeout=processes.TIMEOUT)[1]
            for words in ("/common/util.js", "--root", "no DEVICE_TYPE_ACCELERATOR", "first", "second"):
                assert words in said
            shows = {"expression": "document.documentElement.innerText"}
            assert "has stopped" in eventually(
                lambda: browser.ask("Runtime.evaluate", tab, **shows)["result"]["value"]
            )


@needs_chromium
@pytest.mark.skipif(sys.platform != "linux", reason="other systems would open their default browser")
def test_a_scripts_output_and_its_error_reach_the_terminal(tmp_path):
    (tmp_path / "a.js").write_text("require('node-webgl');\nconsole.log('é', 1, '\\x1b');\nabsent();")
    with (
        shown(tmp_path / "a.js") as (python, address),
        chromium.launched(chromium.find_chromium()) as browser,
    ):
        browser.post("Page.navigate", browser.open_tab("", "unused")[0], url=address)
        _, logged, error = (python.stdout.readline() for _ in range(3))
    assert logged == "é 1 \ufffd\n"
    assert error.endswith("absent is not defined (/a.js:3)\n")


@pytest.mark.skipif(not os.environ.get("WEBCL_TEST_FIREFOX"), reason="WEBCL_TEST_FIREFOX names no Firefox")
@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs xvfb-run: headless Firefox has no WebGL")
def test_the_checks_pass_in_firefox(tmp_path):
    folder = shutil.copytree(PROGRAMS, tmp_path / "site")
    (tmp_path / "profile").mkdir()
    (tmp_path / "profile/user.js").write_text('user_pref("media.autoplay.default", 0);')
    with neighbour() as other:
        report = f"navigator.sendBeacon('http://127.0.0.1:{other.server_port}/report', lines.join('\\n'))"
        ending = (
            f"const lines = []; console.log = (line) => lines.push(line); runChecks().then(() => {report});"
        )
        page = folder / "page.html"
        page.write_text(page.read_text("utf-8").replace("runChecks().then(close);", ending), "utf-8")
        with shown(page) as (_, address):
            command = [os.environ["WEBCL_TEST_FIREFOX"], "--profile", tmp_path / "profile", address]
            with subprocess.Popen(
                ["xvfb-run", "--auto-servernum", *command],
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                env=os.environ | {"TMPDIR": str(tmp_path)},
            ) as firefox:
                try:
                    [request] = eventually(lambda: other.seen)
                finally:
                    os.killpg(firefox.pid, signal.SIGTERM)
    results = [line for line in request.splitlines() if line.startswith('{"name"')]
    assert len(results) > 20
    assert [line for line in results if not line.endswith('"error":null}')] == []
