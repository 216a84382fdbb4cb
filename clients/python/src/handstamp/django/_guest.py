"""Starts a guest, unless its cookie could replace a newer login's."""

from .._values import Issued, LoginOptions
from .._wire import given
from ._settings import client

#: Why a token may have ended while the browser was being sent another.
RETIRED = ("rotated", "logged_out")


def start_guest(options: LoginOptions, retired: str | None) -> Issued:
    """Raises `NoSession` if the server finds that `retired` has only just ended."""
    if not retired:
        return client().start_guest(**options)
    headers = list(given(**{"user-agent": options["user_agent"]}).items())
    write = {"write": {"set": options["data"]}}
    found = client().visit("POST", "/", headers, peer=options["ip"], token=retired, action=write)
    token = str(found.token)
    session = client().set_timeouts(
        token, idle_timeout=options["idle_timeout"], lifetime=options["lifetime"]
    )
    return Issued(token, str(found.set_cookie), session)
