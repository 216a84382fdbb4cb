"""Calls on libcurl, which takes the least CPU time a call of Python's usual HTTP libraries."""

import math
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Generic, TypeVar
from urllib.parse import urlsplit

import pycurl

from ._errors import Unavailable
from ._wire import Call, token_header

T = TypeVar("T")

# Seconds. Less than the server's default `client_timeout`, so that it never closes a connection
# just as a call sets out on it.
_MAX_IDLE = 20


class Transfer(Generic[T]):
    """A handle that is set up for one call, and what has come back."""

    def __init__(self, curl: pycurl.Curl, call: Call[T]) -> None:
        self.curl = curl
        self.received = bytearray()
        self._call = call
        self._sent = False
        curl.setopt(pycurl.WRITEFUNCTION, self.received.extend)

    def send_once(self, *_: object) -> int:
        """libcurl sends again when a reused connection dies, though the call may have arrived."""
        again, self._sent = self._sent, True
        return pycurl.PREREQFUNC_ABORT if again else pycurl.PREREQFUNC_OK

    def status(self) -> int:
        return int(self.curl.getinfo(pycurl.RESPONSE_CODE))

    def reply(self) -> Callable[[], T]:
        """Gives the value or raises the error, and no longer needs the handle."""
        retry_after = int(self.curl.getinfo(pycurl.RETRY_AFTER))
        return partial(self._call.outcome, self.status(), self.received, retry_after)


class Transport:
    """A pool of handles, each of which keeps its connection. Safe across threads and forks."""

    def __init__(
        self, url: str | None, api_key: str | None, timeout: float, ca_file: str | None
    ) -> None:
        self._url = _base_url(os.environ.get("HANDSTAMP_URL") if url is None else url)
        key = _api_key(os.environ.get("HANDSTAMP_API_KEY") if api_key is None else api_key)
        if not 0 < timeout < math.inf:
            raise ValueError("handstamp's timeout must be a positive number of seconds")
        self._headers = [
            f"Authorization: Bearer {key}",
            "Content-Type: application/json",
            "Expect:",
        ]
        self._timeout = timeout
        self._ca_file = ca_file
        # By process: a child that used its parent's connection could get another user's session.
        self._idle: defaultdict[int, list[pycurl.Curl]] = defaultdict(list)

    @contextmanager
    def transfer(self, call: Call[T]) -> Iterator[Transfer[T]]:
        """For the caller to perform. A handle whose call failed or was cancelled is not reused."""
        idle = self._idle[os.getpid()]
        try:
            curl = idle.pop()
        except IndexError:
            curl = self._new_handle()
        transfer = Transfer(curl, call)
        token = [] if call.token is None else [token_header(call.token)]
        curl.setopt(pycurl.URL, self._url + call.target)
        curl.setopt(pycurl.HTTPHEADER, self._headers + token)
        curl.setopt(pycurl.CUSTOMREQUEST, call.method)
        if call.body:
            curl.setopt(pycurl.POSTFIELDS, call.body)
        else:
            curl.setopt(pycurl.HTTPGET, True)
        curl.setopt(pycurl.TIMEOUT_MS, math.ceil(max(self._timeout, call.min_timeout) * 1000))
        curl.setopt(pycurl.PREREQFUNCTION, None if call.repeatable else transfer.send_once)
        try:
            yield transfer
        except pycurl.error as error:
            cut_off = error.args[0] == pycurl.E_ABORTED_BY_CALLBACK
            cause = "the connection closed before the reply" if cut_off else error.args[-1]
            raise Unavailable(f"no answer from handstamp at {self._url}: {cause}") from error
        idle.append(curl)

    def close(self) -> None:
        for curl in self._idle.pop(os.getpid(), ()):
            curl.close()

    def _new_handle(self) -> pycurl.Curl:
        curl = pycurl.Curl()
        # Keys and tokens must not go to the proxy that `http_proxy` names for the internet.
        curl.setopt(pycurl.PROXY, "")
        curl.setopt(pycurl.NOSIGNAL, True)
        curl.setopt(pycurl.MAXAGE_CONN, _MAX_IDLE)
        curl.setopt(pycurl.CONNECTTIMEOUT_MS, math.ceil(self._timeout * 1000))
        if self._ca_file:
            curl.setopt(pycurl.CAINFO, self._ca_file)
        return curl


def _base_url(url: str | None) -> str:
    url = "http://127.0.0.1:7600" if url is None else url.strip().rstrip("/")
    parts = urlsplit(url)
    plain = url.isascii() and not (parts.query or parts.fragment or "@" in parts.netloc)
    if parts.scheme not in ("http", "https") or not parts.hostname or not plain:
        raise ValueError("HANDSTAMP_URL must be like http://127.0.0.1:7600, with no password")
    return url


def _api_key(key: str | None) -> str:
    # Read from a file, it may have a byte order mark and a line end.
    key = (key or "").removeprefix("\ufeff").strip()
    if not (key and key.isascii() and key.isprintable()):
        raise ValueError("HANDSTAMP_API_KEY must be set, to one line of ASCII")
    return key
