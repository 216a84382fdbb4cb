"""The two clients. They differ only in how they wait."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from contextlib import closing
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import pycurl

from . import _calls
from ._stream import POLL, EventStream
from ._transport import Transport
from ._values import EventPage
from ._wire import Call

P = ParamSpec("P")
T = TypeVar("T")

# Left to itself, libcurl closes all but a few whenever few calls are in flight.
_KEPT_CONNECTIONS = 100


def _blocking(build: Callable[P, Call[T]]) -> Callable[Concatenate["Client", P], T]:
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        with self._transport.transfer(build(*args, **kwargs)) as transfer:
            transfer.curl.perform()
            # Read while the handle is ours, and judged after it has gone back to the pool.
            reply = transfer.reply()
        return reply()

    method.__name__, method.__doc__ = build.__name__, build.__doc__
    return method


def _awaited(
    build: Callable[P, Call[T]],
) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    async def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        with self._transport.transfer(build(*args, **kwargs)) as transfer:
            await self._multi().perform(transfer.curl)
            reply = transfer.reply()
        return reply()

    method.__name__, method.__doc__ = build.__name__, build.__doc__
    return method


class _Base:
    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        timeout: float = 5,
        ca_file: str | None = None,
    ) -> None:
        """`url` and `api_key` default to the variables `HANDSTAMP_URL` and `HANDSTAMP_API_KEY`.

        `timeout` is the seconds that a whole call may take. `ca_file` holds the certificates to
        trust for `https`, in place of the system's.
        """
        self._transport = Transport(url, api_key, timeout, ca_file)
        self._multis: dict[asyncio.AbstractEventLoop, pycurl.AsyncCurlMulti] = {}


class Client(_Base):
    """Make one and share it among threads."""

    login = _blocking(_calls.login)
    start_guest = _blocking(_calls.start_guest)
    check = _blocking(_calls.check)
    write = _blocking(_calls.write)
    set_timeouts = _blocking(_calls.set_timeouts)
    rotate = _blocking(_calls.rotate)
    logout = _blocking(_calls.logout)
    visit = _blocking(_calls.visit)
    sessions = _blocking(_calls.sessions)
    session = _blocking(_calls.session)
    kick = _blocking(_calls.kick)
    kick_session = _blocking(_calls.kick_session)
    kick_users = _blocking(_calls.kick_users)
    kick_everyone = _blocking(_calls.kick_everyone)
    set_profile = _blocking(_calls.set_profile)
    ban = _blocking(_calls.ban)
    banned = _blocking(_calls.banned)
    unban = _blocking(_calls.unban)
    count_attempt = _blocking(_calls.count_attempt)
    reset_attempts = _blocking(_calls.reset_attempts)
    events = _blocking(_calls.events)
    ready = _blocking(_calls.ready)

    def stream_events(self, *, after: str | None = None) -> Generator[EventPage, None, None]:
        """Events as they happen, from `after` or from now. The first page has only the cursor.

        Raises `Unavailable` when the stream breaks: go on after the last page's cursor.
        """
        with (
            self._transport.transfer(_calls.event_stream(after)) as transfer,
            closing(pycurl.CurlMulti()) as multi,
        ):
            stream, running = EventStream(transfer), 1
            multi.add_handle(transfer.curl)
            while running:
                multi.select(POLL)
                _, running = multi.perform()
                yield from stream.pages()
            for _, code, cause in multi.info_read()[2]:
                raise pycurl.error(code, cause)
            raise stream.ending()

    def close(self) -> None:
        """Closes the idle connections."""
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(_Base):
    """Make one and share it among asyncio tasks."""

    login = _awaited(_calls.login)
    start_guest = _awaited(_calls.start_guest)
    check = _awaited(_calls.check)
    write = _awaited(_calls.write)
    set_timeouts = _awaited(_calls.set_timeouts)
    rotate = _awaited(_calls.rotate)
    logout = _awaited(_calls.logout)
    visit = _awaited(_calls.visit)
    sessions = _awaited(_calls.sessions)
    session = _awaited(_calls.session)
    kick = _awaited(_calls.kick)
    kick_session = _awaited(_calls.kick_session)
    kick_users = _awaited(_calls.kick_users)
    kick_everyone = _awaited(_calls.kick_everyone)
    set_profile = _awaited(_calls.set_profile)
    ban = _awaited(_calls.ban)
    banned = _awaited(_calls.banned)
    unban = _awaited(_calls.unban)
    count_attempt = _awaited(_calls.count_attempt)
    reset_attempts = _awaited(_calls.reset_attempts)
    events = _awaited(_calls.events)
    ready = _awaited(_calls.ready)

    async def stream_events(self, *, after: str | None = None) -> AsyncGenerator[EventPage, None]:
        """Like `Client.stream_events`."""
        with self._transport.transfer(_calls.event_stream(after)) as transfer:
            stream, running = EventStream(transfer), True
            async with pycurl.AsyncCurlMulti() as multi:
                over = multi.add_handle(transfer.curl)
                while running:
                    _, waiting = await asyncio.wait([over], timeout=POLL)
                    running = bool(waiting)
                    for page in stream.pages():
                        yield page
                await over
            raise stream.ending()

    async def close(self) -> None:
        """Closes the running loop's connections, and cancels the calls on them."""
        if multi := self._multis.pop(asyncio.get_running_loop(), None):
            await multi.aclose()
        self._transport.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _multi(self) -> pycurl.AsyncCurlMulti:
        """It holds the connections, and serves one loop. Test clients start a loop a request."""
        loop = asyncio.get_running_loop()
        if (multi := self._multis.get(loop)) is None:
            multi = pycurl.AsyncCurlMulti()
            multi.setopt(pycurl.M_MAXCONNECTS, _KEPT_CONNECTIONS)
            others = {it: its for it, its in self._multis.items() if not it.is_closed()}
            self._multis = {**others, loop: multi}
        return multi
