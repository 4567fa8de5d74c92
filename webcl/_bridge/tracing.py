"""The bridge's part in `webcl trace`, whose other half is `js/tracing.js`.

A traced program's request has a second line, `[file, line, draws]`: where it was made, and how many random numbers
have been drawn. One more request, `now`, reads the clock that a traced port would read.
"""

import json
import random
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from webcl import _repeatable
from webcl._bridge import protocol
from webcl._bridge.protocol import Data, Message
from webcl._bridge.session import Session
from webcl._bridge.table import Table


class Tracing(threading.local):
    #: The path or URL, and the line, of the request that this thread is answering.
    origin: tuple[str, int] | None = None
    draws = 0

    def __init__(self, note_crash: Callable[[str], None]) -> None:
        #: Is told of each exception that a page leaves uncaught.
        self.note_crash = note_crash

    def for_client(self) -> dict[str, object]:
        return {"generator": random.Random(_repeatable.SEED).getstate()[1], "start": _repeatable.START}


class TracedSession(Session):
    def __init__(self, table: Table, limit: int, tracing: Tracing) -> None:
        super().__init__(table, limit)
        self._tracing = tracing

    def answer(self, text: bytes, data: Data) -> Message:
        if text == b'["now"]':
            return protocol.integer_reply(int(_repeatable.now()))
        with self._from_origin(text) as request:
            return super().answer(request, data)

    def perform_unanswered(self, text: bytes, data: Data) -> None:
        with self._from_origin(text) as request:
            super().perform_unanswered(request, data)

    @contextmanager
    def _from_origin(self, text: bytes) -> Iterator[bytes]:
        request, _, origin = text.partition(b"\n")
        match json.loads(origin or "null"):
            case [str(file), int(line), int(draws)]:
                self._tracing.origin, self._tracing.draws = (file, line), draws
            case _:
                self._tracing.origin = "?", 0
        try:
            yield request
        finally:
            self._tracing.origin = None
