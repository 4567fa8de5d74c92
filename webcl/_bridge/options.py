"""How a script or a page is to be run."""

from collections.abc import Sequence
from typing import NamedTuple

from webcl._bridge.session import Session
from webcl._bridge.table import Table
from webcl._bridge.tracing import TracedSession, Tracing


class Options(NamedTuple):
    strict: bool = False
    #: JavaScript to evaluate once the program has loaded.
    code: str | None = None
    tracing: Tracing | None = None
    #: What a script is given.
    arguments: Sequence[str] = ()

    def session(self, table: Table, limit: int) -> Session:
        return Session(table, limit) if self.tracing is None else TracedSession(table, limit, self.tracing)

    def for_client(self) -> dict[str, object]:
        return {"code": self.code, "tracing": self.tracing and self.tracing.for_client()}
