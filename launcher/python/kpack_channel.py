"""The connection to kpack's runner, whose other end is runtime/frameworks/pytest.cpp.

The runner writes a request to a file, and reads lines of JSON from another. Each line is written at
once, so a verdict survives a later crash.
"""

from __future__ import annotations

import json
import os
from typing import Any


class Channel:
    def __init__(self, request_path: str) -> None:
        """With no `request_path` there is no runner, and whatever is sent is dropped."""
        self._request_path = request_path
        self.request: dict[str, Any] = self._read_request() if request_path else {}
        if not self.request:
            return
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
        self._answers = os.open(self.request["answers"], flags, 0o600)
        self._write = os.write  # A test may patch os.write.
        self._process = os.getpid()
        self.may_wait = bool(self.request["fifo"])
        if self.may_wait:
            # With O_NONBLOCK, this does not wait for a runner that has already given up.
            self._fifo = os.open(self.request["fifo"], os.O_RDONLY | os.O_NONBLOCK)
            os.set_blocking(self._fifo, True)
            self._output = os.dup(1)  # pytest is about to capture the original.

    def _read_request(self) -> dict[str, Any]:
        with open(self._request_path, encoding="utf-8") as file:
            return dict(json.load(file))

    def send(self, event: str, **fields: object) -> None:
        if not self.request or os.getpid() != self._process:
            return
        line = json.dumps({"event": event, **fields}, ensure_ascii=False) + "\n"
        # A lone surrogate can occur only inside a JSON string, where replacing it is safe.
        self._write(self._answers, line.encode("utf-8", "replace"))

    def wait_for_cases(self) -> None:
        """Waits, after a list, until the runner has replaced the request or has given up."""
        self.send("waiting")
        self._write(self._output, b"\n")  # The runner looks at the answers when output comes.
        if os.read(self._fifo, 1):
            self.request = self._read_request()
        os.close(self._fifo)
        os.close(self._output)
