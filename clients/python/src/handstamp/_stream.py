"""The server-sent events of `/v1/events/stream`, read from a transfer that someone else drives."""

import json
import time
from collections.abc import Iterator

import pycurl

from ._errors import Unavailable
from ._transport import Transfer
from ._values import Event, EventPage

# Seconds. The server sends a comment every 15.
_MAX_SILENCE = 45
#: Seconds between looks at what has arrived.
POLL = 0.05


class EventStream:
    def __init__(self, transfer: Transfer[None]) -> None:
        transfer.curl.setopt(pycurl.TIMEOUT_MS, 0)
        self._transfer = transfer
        self._cursor = ""
        self._heard_at = time.monotonic()

    def pages(self) -> Iterator[EventPage]:
        """A page for each whole message that has arrived since the last call."""
        received = self._transfer.received
        while self._transfer.status() == 200 and (end := received.find(b"\n\n")) >= 0:
            lines = (line.partition(":") for line in received[:end].decode().split("\n"))
            del received[: end + 2]
            if page := self._page({name: value.lstrip(" ") for name, _, value in lines}):
                yield page
            self._heard_at = time.monotonic()
        if time.monotonic() - self._heard_at > _MAX_SILENCE:
            raise Unavailable(f"the event stream was silent for {_MAX_SILENCE} s")

    def ending(self) -> Unavailable:
        """Raises the server's refusal, if that is why the transfer is over."""
        self._transfer.reply()()
        return Unavailable("the event stream ended")

    def _page(self, fields: dict[str, str]) -> EventPage | None:
        trimmed = fields.get("event") == "trimmed"
        if not trimmed and "id" not in fields:
            return None
        self._cursor = fields.get("id", self._cursor)
        has_event = "data" in fields and not trimmed
        events = [Event._from_json(json.loads(fields["data"]))] if has_event else []
        return EventPage(events, self._cursor, trimmed)
