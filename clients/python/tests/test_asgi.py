"""The middleware and the dependencies, under uvicorn."""

import pytest
from support import COOKIE, PATIENCE, in_parallel, send, token_of, uvicorn, wait_until
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

FOREIGN = {"sec-fetch-site": "cross-site"}


@pytest.fixture(scope="module")
def site(server):
    with uvicorn("fastapi_site:app", server) as site:
        yield site


@pytest.fixture
def token(client, name):
    return client.login(name).token


def refused(response, status, code):
    assert (response.status_code, response.json()["code"]) == (status, code)
    assert "set-cookie" not in response.headers
    return response.json()


def test_a_guests_data_follows_the_login_and_the_guests_token_dies(site, client, name):
    guest = token_of(send(site, "POST /data", json={"cart": 2**64, "challenge": 1}))
    assert refused(send(site, "GET /me", guest), 401, "no_session")["reason"] == "guest"
    login = send(site, f"POST /login?name={name}", guest, {"user-agent": "lynx"})
    assert login.headers["cache-control"] == "no-store"
    session = client.check(token_of(login))
    assert (session.user_id, session.ip, session.user_agent) == (name, "127.0.0.1", "lynx")
    assert session.data == {"cart": 2**64, "before": True, "after": True}
    assert send(site, "GET /me", guest).json()["reason"] == "rotated"


def test_a_read_sets_no_cookie_and_varies_on_it(site, token, name):
    response = send(site, "GET /me", token)
    assert (response.json(), response.headers["vary"]) == (name, "Cookie")
    nobody = send(site, "GET /data")
    assert nobody.json() == {}
    assert "set-cookie" not in {*response.headers, *nobody.headers}
    assert send(site, "GET /maybe").json() is None
    assert send(site, "GET /static/plain", token).json() is False


def test_a_kicked_client_is_told_why(site, client, token, name):
    client.kick(name, message="bye")
    problem = refused(send(site, "GET /me", token), 401, "no_session")
    assert (problem["reason"], problem["message"]) == ("kicked", "bye")


def test_parallel_writes_all_survive(site, token):
    in_parallel(26, lambda n: send(site, "POST /data", token, json={n: n}).raise_for_status())
    assert send(site, "GET /data", token).json() == {str(n): n for n in range(26)}


def test_a_change_from_one_to_true_is_a_change(site, token):
    for value in 1, True:
        send(site, "POST /data", token, json={"a": value})
    assert send(site, "GET /data", token).json()["a"] is True


def test_a_write_after_a_kick_is_refused_and_starts_nothing(site, token):
    assert refused(send(site, "POST /overtaken", token), 401, "no_session")["reason"] == "kicked"


def test_a_write_that_fails_replaces_the_response(site, token):
    refused(send(site, "POST /data", token, json={"a": "x" * 70_000}), 413, "too_large")


@pytest.mark.parametrize("path", ["/logout", "/clear"])
def test_logout_ends_every_cookie_presented(site, client, token, name, path):
    both = f"{token}; {COOKIE}={client.login(name).token}"
    assert token_of(send(site, f"POST {path}", both)) == ""
    assert client.sessions(name) == []


@pytest.mark.parametrize("path", ["/logout", "/clear"])
def test_what_is_set_after_a_logout_goes_to_a_guest(site, client, token, path):
    session = client.check(token_of(send(site, f"POST {path}?note=bye", token)))
    assert (session.user_id, session.data) == (None, {"note": "bye"})


def test_a_late_write_does_not_replace_a_newer_cookie(site, client, token):
    client.rotate(token)
    refused(send(site, "POST /data", token, json={"a": 1}), 401, "no_session")


def test_a_refused_login_leaves_the_guest_as_it_was(site, client, name):
    guest = client.start_guest(data={"challenge": 1}).token
    client.ban(name)
    refused(send(site, f"POST /login?name={name}", guest), 403, "banned")
    assert client.check(guest).data == {"challenge": 1}


def test_keys_set_before_a_login_reach_it_past_another_users_session(site, client, name):
    other = client.login(name + "2", data={"cart": 1}).token
    token = token_of(send(site, f"POST /login?name={name}", other))
    assert client.check(token).data == {"before": True, "after": True}


def test_a_second_action_goes_on_from_the_first(site, client, name):
    response = send(site, f"POST /login-and-rotate?name={name}")
    assert token_of(response) == response.json()
    assert client.check(response.json()).user_id == name


def test_a_limit_and_a_ban_refuse_the_login(site, client, name):
    logins = in_parallel(20, lambda _: send(site, f"POST /login?name={name}"))
    assert sorted(login.status_code for login in logins) == [200] + [409] * 19
    client.ban(name)
    refused(send(site, f"POST /login?name={name}"), 403, "banned")


def test_odd_neighbours_and_a_dead_twin_do_not_hide_the_cookie(site, client, token, name):
    dead = client.login(name).token
    client.logout(dead)
    cookies = f'a="; {COOKIE}={token}; {COOKIE}={dead}; b=张三; c='.encode() + b"\xff"
    assert send(site, "GET /me", headers={"cookie": cookies}).json() == name


def test_another_site_may_use_a_bearer_token_but_no_cookie(site, token, name):
    refused(send(site, "POST /data", token, FOREIGN, {"a": 1}), 403, "cross_site")
    refused(send(site, f"POST /login?name={name}", None, FOREIGN), 403, "cross_site")
    bearer = {**FOREIGN, "authorization": f"Bearer {token}"}
    assert send(site, "POST /data", None, bearer, {"b": 1}).status_code == 200
    assert send(site, "GET /data", token).json() == {"b": 1}


def test_a_websocket_has_the_session_unless_another_site_opens_it(site, client, token, name):
    def greeting(origin):
        url, cookie = f"ws://127.0.0.1:{site.port}/socket", {"cookie": f"{COOKIE}={token}"}
        with connect(
            url, origin=origin, additional_headers=cookie, open_timeout=PATIENCE, proxy=None
        ) as socket:
            return socket.recv(PATIENCE)

    assert greeting(site.url) == name
    assert client.check(token).data == {"socket": True}
    with pytest.raises(InvalidStatus, match="403"):
        greeting("https://elsewhere.example")


def assert_unavailable(site, token):
    lines = ["GET /me", "GET /maybe", "GET /data", "POST /logout", "POST /login?name=a"]
    for response in in_parallel(len(lines), lambda n: send(site, lines[n], token)):
        refused(response, 503, "unavailable")
    refused(send(site, "POST /data", json={"a": 1}), 503, "unavailable")
    assert send(site, "GET /plain", token).status_code == 200


def test_a_bad_api_key_is_503_and_not_logged_out(server, token):
    with uvicorn("fastapi_site:app", server, key="wrong") as site:
        assert_unavailable(site, token)


def test_a_frozen_store_is_503_and_the_cookie_works_afterwards(fragile, name):
    token = fragile.client().login(name).token
    with uvicorn("fastapi_site:app", fragile) as site:
        with fragile.store.frozen():
            assert_unavailable(site, token)
        wait_until(fragile.is_ready)
        assert send(site, "GET /me", token).json() == name
