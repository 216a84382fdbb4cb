"""Django's stock login views on the engine."""

import pytest
from django.conf import settings
from django.contrib.auth import user_logged_in
from django.contrib.auth.models import User
from django.test import Client as Browser
from django.test import override_settings
from support import COOKIE, send, wait_until

from handstamp import Client, Unavailable

OURS = settings.GUIDE_MIDDLEWARE
GATED = [*OURS, "django.contrib.auth.middleware.LoginRequiredMiddleware"]


def log_in(user, browser=None, path="/login", status=302):
    browser = browser or Browser(raise_request_exception=False, headers={"user-agent": "lynx"})
    browser.last = browser.post(path, {"username": user.username, "password": "secret"})
    assert browser.last.status_code == status
    return browser


def who(browser):
    response = browser.get("/me")
    assert response.status_code == 200
    return response.text


@pytest.mark.parametrize("path", ["/login", "/async-login"])
def test_a_login_is_listed_and_kicked_by_primary_key(user, client, path):
    browsers = [log_in(user, path=path) for _ in range(2)]
    assert [who(browser) for browser in browsers] == [user.username] * 2
    assert len(client.sessions(user.pk)) == 2
    assert client.kick(user.pk) == 2
    assert [who(browser) for browser in browsers] == ["", ""]


def test_logout_ends_the_session(user, client):
    browser = log_in(user)
    assert browser.post("/logout").cookies["sessionid"].value == ""
    assert client.sessions(user.pk) == []


def test_a_cart_follows_the_first_login_and_not_the_second(user, client, name):
    browser = Browser()
    browser.post("/data", {"cart": "tea"})
    assert log_in(user, browser).get("/data").json() == {"cart": "tea"}
    other = User.objects.create_user(name + "2", password="secret")
    assert log_in(other, browser).get("/data").json() == {}
    assert client.sessions(user.pk) == []


@pytest.mark.parametrize("path", ["/login", "/async-login"])
def test_a_banned_user_is_refused_before_anyone_hears_of_a_login(user, client, path):
    client.ban(user.pk, message="No <spam>")
    browser, heard = Browser(), []
    browser.post("/data", {"cart": "tea"})

    def hear(**_):
        heard.append(True)

    user_logged_in.connect(hear)
    assert log_in(user, browser, path, 403).last.text == "No &lt;spam&gt;"
    assert (who(browser), browser.get("/data").json(), heard) == ("", {"cart": "tea"}, [])
    client.unban(user.pk)
    assert (who(log_in(user, browser, path)), heard) == (user.username, [True])


@override_settings(HANDSTAMP_LOGIN={"limit": {"max": 1, "overflow": "refuse"}})
def test_a_full_limit_refuses_another_browser_but_not_the_same_one(user):
    first = log_in(user)
    assert who(log_in(user, status=403)) == ""
    assert who(log_in(user, first)) == user.username


def test_a_password_change_rotates_the_token_and_keeps_the_session(user, client):
    browser = log_in(user)
    token, [before] = browser.cookies["sessionid"].value, client.sessions(user.pk)
    form = {"old_password": "secret", "new_password1": "other", "new_password2": "other"}
    assert browser.post("/password", form).cookies["sessionid"].value != token
    assert who(browser) == user.username
    assert [session.id for session in client.sessions(user.pk)] == [before.id]


def test_force_login_works_in_a_sites_own_tests(user, client):
    browser = Browser()
    browser.force_login(user)
    assert (who(browser), len(client.sessions(user.pk))) == (user.username, 1)


@override_settings(SESSION_COOKIE_NAME=COOKIE, SESSION_COOKIE_SECURE=True, MIDDLEWARE=OURS)
def test_under_our_cookie_name_forward_auth_knows_the_user(user, client, server):
    cookie = log_in(user).cookies[COOKIE].coded_value
    assert send(server, "GET /auth", cookie, {"x-forwarded-method": "GET"}).headers[
        "x-user-id"
    ] == str(user.pk)
    [session] = client.sessions(user.pk)
    assert (session.ip, session.user_agent) == ("127.0.0.1", "lynx")


@pytest.mark.parametrize(
    ("middleware", "status"), [(settings.MIDDLEWARE, 500), (OURS, 503), (GATED, 503)]
)
def test_a_bad_api_key_leaves_the_cookie(user, middleware, status):
    with override_settings(MIDDLEWARE=middleware):
        browser = log_in(user)
        with override_settings(HANDSTAMP_API_KEY="wrong"):
            for response in browser.get("/me"), browser.post("/logout"):
                assert (response.status_code, response.cookies) == (status, {})
        assert who(browser) == user.username


@pytest.mark.parametrize("path", ["/login", "/async-login"])
@pytest.mark.parametrize(("middleware", "status"), [(settings.MIDDLEWARE, 500), (OURS, 503)])
def test_a_fault_in_the_login_leaves_the_guest(user, client, monkeypatch, middleware, status, path):
    def fail(*_, **__):
        raise Unavailable("the store is away")

    monkeypatch.setattr(Client, "login", fail)
    with override_settings(MIDDLEWARE=middleware):
        browser = Browser(raise_request_exception=False)
        token = browser.post("/data", {"cart": "tea"}).cookies["sessionid"].value
        assert log_in(user, browser, path, status).last.cookies == {}
    assert client.check(token).data == {"cart": "tea"}


@pytest.mark.parametrize("sliding", [False, True])
@pytest.mark.parametrize("middleware", [settings.MIDDLEWARE, OURS])
def test_a_request_from_before_the_login_leaves_the_cookie(user, middleware, sliding):
    with override_settings(MIDDLEWARE=middleware, SESSION_SAVE_EVERY_REQUEST=sliding):
        browser, late = Browser(), Browser()
        late.cookies["sessionid"] = browser.post("/data", {"a": "b"}).cookies["sessionid"].value
        log_in(user, browser)
        responses = late.get("/me"), late.get("/plain"), late.post("/data", {"a": "c"})
        read = 400 if sliding and middleware != OURS else 200
        assert [response.status_code for response in responses] == [read, read, 400]
        assert [response.cookies for response in responses] == [{}] * 3
        assert who(log_in(user, late)) == user.username


@override_settings(SESSION_SAVE_EVERY_REQUEST=True)
@pytest.mark.parametrize("path", ["/me", "/plain"])
def test_a_read_with_a_logged_out_cookie_is_a_visitors(user, client, path):
    browser = log_in(user)
    client.logout(browser.cookies["sessionid"].value)
    response = browser.get(path)
    assert (response.status_code, response.cookies["sessionid"].value) == (200, "")


@override_settings(MIDDLEWARE=OURS)
def test_a_frozen_store_is_503_and_the_cookie_works_afterwards(user, fragile):
    with override_settings(HANDSTAMP_URL=fragile.url):
        browser = log_in(user)
        with fragile.store.frozen():
            # A guest's first write fails only when the response is on its way.
            for response in Browser().post("/data", {"a": "b"}), browser.get("/me"):
                assert (response.status_code, response.cookies) == (503, {})
            assert browser.get("/plain").status_code == 200
        wait_until(fragile.is_ready)
        assert who(browser) == user.username
