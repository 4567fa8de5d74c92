"""Original JavaScript calling this library: `webcl run`.

`js/client.js` turns each WebCL call into a message (`protocol`), which a `session.Session` answers. The client
knows the names in `table` and no rule. `node` carries the messages over pipes; `server` carries them over HTTP
for a page, which `chromium` can show without a window.
"""

import re
from pathlib import Path

PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_REQUIRES_WEBGL = re.compile(rb"""^(?:(?!//).)*?require\(\s*["']node-webgl["']""", re.MULTILINE)


class HostError(Exception):
    """Node or the browser cannot be started, or has gone. The message is for the user."""


def is_page(program: Path) -> bool:
    return program.suffix.lower() in PAGE_SUFFIXES


def needs_browser(program: Path) -> bool:
    """Whether it is a page, or a script for node-webgl, which imitates a browser and so runs in one."""
    return is_page(program) or (
        program.suffix != ".py" and bool(_REQUIRES_WEBGL.search(program.read_bytes()))
    )
