"""Races and expiry, with a store for each request."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.base import UpdateError
from django.contrib.sessions.exceptions import SessionInterrupted
from django.core.exceptions import ImproperlyConfigured
from django.test import override_settings
from support import in_parallel, wait_until

from handstamp.django import SessionStore

pytestmark = pytest.mark.usefixtures("engine")
HOUR = timedelta(hours=1)


def loaded(key):
    store = SessionStore(key)
    store.keys()
    return store


@pytest.fixture
def key(engine, name):
    store = SessionStore()
    store.update({SESSION_KEY: name, "cart": [1], "old": 1})
    store.save()
    return store.session_key


def test_parallel_writes_all_survive_and_a_removed_key_stays_removed(key, client, name):
    stores = [loaded(key) for _ in range(26)]
    remover = loaded(key)
    del remover["old"]
    remover["cart"].append(2)
    remover.save()

    def write(number):
        stores[number][number] = 2**64 + number
        stores[number].save()

    in_parallel(26, write)
    written = {str(number): 2**64 + number for number in range(26)}
    assert client.check(key).data == {SESSION_KEY: name, "cart": [1, 2], **written}


def test_a_late_save_does_not_revive_a_kicked_user(key, client, name):
    store = loaded(key)
    client.kick(name)
    store["late"] = True
    for _ in range(2):
        with pytest.raises(UpdateError):
            store.save()
    assert client.sessions(name) == []


@pytest.mark.parametrize("method", ["cycle_key", "create", "load"])
def test_a_new_key_does_not_revive_a_kicked_user(key, client, name, method):
    store = loaded(key)
    client.kick(name)
    getattr(store, method)()
    store.save()
    session = client.check(store.session_key)
    assert (session.user_id, session.data, client.sessions(name)) == (None, {}, [])


def test_clearing_the_data_logs_out_everywhere(key, client, name):
    store = SessionStore(key)
    store.clear()
    store["note"] = "bye"
    store.save()
    assert (client.sessions(name), client.check(store.session_key).data) == ([], {"note": "bye"})


def test_removing_the_login_leaves_the_guest_only_what_was_just_set(key, client, name):
    store = SessionStore(key)
    del store[SESSION_KEY]
    store["cart"].append(2)
    store["old"] = 1
    store.update({"note": "bye"})
    store.save()
    assert client.sessions(name) == []
    assert client.check(store.session_key).data == {"old": 1, "note": "bye"}


def test_a_guests_new_key_is_in_force_once_it_is_saved(client):
    old = client.start_guest().token
    store = SessionStore(old)
    store.cycle_key()
    store["trusted"] = True
    store.save()
    assert not SessionStore().exists(old)
    assert client.check(store.session_key).data == {"trusted": True}


@override_settings(SESSION_COOKIE_AGE=3600)
def test_a_rotated_token_gets_a_guest_once_no_request_can_be_late(key, client):
    client.rotate(key)
    store = SessionStore(key)
    store["a"] = 1

    def saved():
        with suppress(SessionInterrupted):
            store.save()
        return store.session_key

    assert not saved()
    wait_until(saved)
    session = client.check(store.session_key)
    assert (session.user_id, session.data, session.idle_timeout) == (None, {"a": 1}, HOUR)


def test_a_user_id_in_a_guests_data_is_no_login(client, name):
    assert SESSION_KEY not in SessionStore(client.start_guest(data={SESSION_KEY: name}).token)


def test_another_applications_login_keeps_its_user_and_timeouts(client, name):
    store = SessionStore(client.login(name, idle_timeout=HOUR).token)
    store["a"] = 1
    store.save()
    assert [session.idle_timeout for session in client.sessions(name)] == [HOUR]


def test_an_expiry_in_the_past_is_a_logout(key, client, name):
    store = SessionStore(key)
    store.set_expiry(-HOUR)
    store.save()
    assert client.sessions(name) == []


@pytest.mark.parametrize(
    ("sliding", "expiry", "slides"),
    [
        (False, None, False),
        (False, 3600, False),
        (True, None, True),
        (True, 3600, True),
        (True, HOUR, False),
    ],
)
def test_the_timeouts_are_djangos(client, sliding, expiry, slides):
    age = 3600 if expiry is None else 600
    with override_settings(SESSION_SAVE_EVERY_REQUEST=sliding, SESSION_COOKIE_AGE=age):
        store = SessionStore()
        store.create()
        store.set_expiry(expiry)
        store.save()
    session = client.check(store.session_key)
    assert abs(session.expires_at - datetime.now(UTC) - HOUR) < timedelta(minutes=1)
    # Without the idle timeout, what is left is the lifetime.
    end = client.set_timeouts(store.session_key, idle_timeout="never").expires_at
    assert (end > session.expires_at + HOUR) == slides


@override_settings(SESSION_COOKIE_AGE=10**9)
def test_an_age_past_the_servers_limit_is_cut_to_it(client):
    store = SessionStore()
    store.create()
    store.save()
    assert client.check(store.session_key).idle_timeout == timedelta(days=400)


@pytest.mark.parametrize(
    "cookie", ["a\r\nX-Session-Token: b", "张三" * 9, "x" * 100_000, "\udcff" * 9], ids=range(4)
)
def test_a_cookie_of_garbage_is_no_session(cookie):
    assert loaded(cookie).session_key is None


@override_settings(HANDSTAMP_API_KEY="")
def test_a_missing_key_is_named():
    with pytest.raises(ImproperlyConfigured, match="HANDSTAMP_API_KEY"):
        SessionStore().create()
