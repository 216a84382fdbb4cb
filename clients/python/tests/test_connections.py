"""Pooling, deadlines and what is sent again. A scripted peer breaks connections on cue."""

import os
import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import KEY, PATIENCE, free_port

from handstamp import BadApiKey, Client, NoSession, Unavailable

ENDED = (200, b'{"ended":1,"banned":false}')


class Scripted(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self):
        self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.requests.append(self.connection)
        if (reply := self.server.script.pop(0)) is None:
            self.close_connection = True
            return
        status, body = reply
        self.wfile.write(
            b"HTTP/1.1 %d X\r\ncontent-length: %d\r\n\r\n%s" % (status, len(body), body)
        )

    do_GET = do_DELETE = do_PATCH = do_POST = answer


@contextmanager
def scripted(*script, tls=None):
    """Gives each request the next reply. None closes the connection in its place."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as peer:
        peer.script, peer.requests = list(script), []
        peer.url = f"{'https' if tls else 'http'}://127.0.0.1:{peer.server_port}"
        if tls:
            peer.socket = tls.wrap_socket(peer.socket, server_side=True)
        threading.Thread(target=peer.serve_forever, args=[0.01]).start()
        try:
            yield peer
        finally:
            peer.shutdown()


def test_calls_share_a_connection_also_after_a_refusal(connect):
    gone = (404, b'{"code":"no_session","detail":"","reason":"idle"}')
    with scripted(gone, ENDED) as peer:
        api = connect(peer.url)
        with pytest.raises(NoSession):
            api.check("token")
        api.kick("alice")
        assert peer.requests[0] is peer.requests[1]


def test_a_connection_closed_while_idle_fails_no_change(connect):
    with scripted(*[ENDED] * 4) as peer:
        api = connect(peer.url)
        for _ in range(4):
            assert api.kick_everyone() == 1
            peer.requests[-1].shutdown(socket.SHUT_RDWR)
        assert len(peer.requests) == 4


def test_a_change_whose_reply_is_lost_is_not_sent_again(connect):
    with scripted(ENDED, None, ENDED) as peer:
        api = connect(peer.url)
        api.kick("alice")
        with pytest.raises(Unavailable, match="closed before the reply"):
            api.write("token", increment={"n": 1})
        assert len(peer.requests) == 2


def test_a_read_whose_reply_is_lost_is_sent_again(connect):
    with scripted(ENDED, None, ENDED) as peer:
        api = connect(peer.url)
        api.kick("alice")
        assert (api.banned("alice"), len(peer.requests)) == (None, 3)


def test_a_forked_child_does_not_use_its_parents_connection():
    with scripted(*[ENDED] * 3) as peer, Client(peer.url, KEY, timeout=PATIENCE) as client:
        client.kick("alice")
        if (child := os.fork()) == 0:
            try:
                client.kick("alice")
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        client.kick("alice")
        first, childs, last = peer.requests
        assert first is last is not childs


@pytest.mark.parametrize(
    "reply",
    [
        (404, b"<h1>no</h1>"),
        (401, b""),
        (200, b"{}"),
        (502, b"\xff"),
        (404, b'{"code":"not_found","detail":""}'),
    ],
)
def test_a_strange_reply_is_unavailable_and_not_logged_out(connect, reply):
    with scripted(reply) as peer, pytest.raises(Unavailable):
        connect(peer.url).check("token")


@pytest.mark.parametrize("body", [b"<h1>Welcome</h1>", b"", b"[]"])
def test_a_200_that_is_no_json_object_is_no_success(connect, body):
    with scripted((200, body)) as peer, pytest.raises(Unavailable):
        connect(peer.url).count_attempt(name="alice")


def test_a_dead_or_silent_server_is_unavailable(connect, server):
    with pytest.raises(Unavailable) as fault:
        connect(f"http://127.0.0.1:{free_port()}").check("the-token")
    assert "the-token" not in str(fault.value) and KEY not in str(fault.value)
    with server.frozen(), pytest.raises(Unavailable, match="timed out"):
        connect(server.url, timeout=0.2).check("token")


def test_https_trusts_the_ca_file_and_no_stranger(connect, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=tests"
    command += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-out", certificate, "-keyout", key], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with scripted(ENDED, tls=tls) as peer:
        with pytest.raises(Unavailable, match="self-signed certificate"):
            connect(peer.url).kick("alice")
        assert connect(peer.url, ca_file=str(certificate)).kick("alice") == 1


def test_a_wrong_key_has_its_own_error(connect, server):
    with pytest.raises(BadApiKey):
        connect(server.url, "wrong").check("token")


def test_settings_from_files_work_and_no_proxy_is_used(connect, server, monkeypatch):
    with scripted() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert connect(f"{server.url}/\n", f"\ufeff{KEY}\r\n").sessions("nobody") == []


@pytest.mark.parametrize(
    ("url", "key", "named"),
    [
        ("127.0.0.1:7600", KEY, "URL"),
        ("http://a:b@127.0.0.1", KEY, "URL"),
        ("http://127.0.0.1", "a\nb", "API_KEY"),
    ],
)
def test_a_bad_setting_is_named(url, key, named):
    with pytest.raises(ValueError, match=f"HANDSTAMP_{named}"):
        Client(url, key)
