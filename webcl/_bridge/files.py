"""The files of a page's folder, as a browser is to get them."""

import codecs
import posixpath
import re
from pathlib import Path
from urllib.parse import unquote

from webcl._addresses import in_any_case

#: What must stay ahead of our script. After anything else a browser ignores the doctype, and XML has only one root.
_PROLOGUES = {
    "text/html": re.compile(rb"(\xef\xbb\xbf)?((\s|<!--.*?-->|<\?.*?>)*+<!doctype[^>]*>)?", re.I | re.S),
    "application/xhtml+xml": re.compile(rb"""(<!--.*?-->|<[?!]|[^<])*+<([^>"']|"[^"]*"|'[^']*')*+>""", re.S),
}
PAGE_TYPES = tuple(_PROLOGUES)
_RANGE = re.compile(r"bytes=([0-9]{0,18})-([0-9]{0,18})")


def find(folder: Path, path: str) -> Path | None:
    """The file or folder that a URL's path names, unless that is hidden or, even by a link, outside `folder`."""
    try:
        found = in_any_case(folder, posixpath.normpath(f"/{unquote(path)}")).resolve()
        is_hidden = any(part.startswith(".") for part in found.relative_to(folder).parts)
        return found if not is_hidden and (found.is_file() or found.is_dir()) else None
    except (OSError, ValueError, RuntimeError):
        return None


def with_client(page: bytes, address: str, kind: str = "text/html") -> bytes:
    """The page, with the script at `address` as its first."""
    tag = f'<script xmlns="http://www.w3.org/1999/xhtml" src="{address}"></script>'.encode()
    if page.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        page = page.decode("utf-16", errors="replace").encode("utf-8-sig")
    prologue = _PROLOGUES[kind].match(page)
    at = prologue.end() if prologue else 0
    return page[:at] + tag + page[at:]


def asked_range(header: str, size: int) -> range | None:
    """The bytes that a Range header asks for, which may be none. None for a header that a server may ignore."""
    asked = _RANGE.fullmatch(header)
    if asked is None or not (asked[1] or asked[2]):
        return None
    if not asked[1]:
        return range(max(0, size - int(asked[2])), size)
    return range(int(asked[1]), min(size, int(asked[2]) + 1) if asked[2] else size)
