"""Every call, through both clients."""

import asyncio
import inspect
from contextlib import aclosing
from datetime import timedelta
from uuid import uuid4

import pytest
from support import Server

import handstamp
from handstamp import AsyncClient, Client, Invalid, NoSession

USER_IDS = [
    *(-4, 0, "null", "a", "A", "a:b", "a*", "{x}", "}", "a/b", "a%2Fb", "a+b@c", "a b?c#d", "张三"),
    *(9007199254740992, 9007199254740993, 2**200, uuid4()),
]
VALUES = [1234567890123456789, 2**64, -(10**40), 0.1, [], {}, None, "😀", "\ud83d", "\r\n"]


@pytest.fixture
def api(connect, server):
    return connect(server.url)


def reason(api, token):
    with pytest.raises(NoSession) as ended:
        api.check(token)
    return ended.value.reason


def test_both_clients_have_the_same_methods():
    def methods(kind):
        return [name for name, _ in inspect.getmembers(kind) if name[0] != "_"]

    assert methods(Client) == methods(AsyncClient)


def test_a_session_lives_through_its_calls(api, name):
    api.ready()
    guest = api.start_guest(data={"cart": 1, "gone": 1})
    issued = api.login(
        name, previous_token=guest.token, remove=["gone"], lifetime=timedelta(hours=2)
    )
    assert issued.token in issued.set_cookie
    assert issued.token not in repr(issued)
    assert api.write(issued.token, increment={"cart": 2}).data == {"cart": 3}
    with pytest.raises(handstamp.VersionConflict):
        api.write(issued.token, set={"a": 1}, if_version=issued.session.version)
    assert api.set_timeouts(issued.token, idle_timeout="never").idle_timeout is None
    assert api.set_profile(name, {"role": "admin"}) == 1
    rotated = api.rotate(issued.token, reauthenticated=True)
    assert api.check(rotated.token, passive=True, max_age="1h").profile == {"role": "admin"}
    assert api.session(name, issued.session.id).data == {"cart": 3}
    assert "Max-Age=0" in api.logout(rotated.token)
    assert [reason(api, it.token) for it in (guest, rotated)] == ["rotated", "logged_out"]
    assert reason(api, "") == "missing"


def test_values_come_back_exactly(api, name):
    data = {str(number): value for number, value in enumerate(VALUES)}
    token = api.rotate(api.login(name, data=data).token).token
    assert api.write(token, set={"more": 1}).data == {**data, "more": 1}


def test_each_user_id_round_trips_and_is_kicked_alone(api):
    tokens = [api.login(user_id).token for user_id in USER_IDS]
    for user_id, token in zip(USER_IDS, tokens, strict=True):
        assert api.check(token).user_id == str(user_id)
        assert [session.user_id for session in api.sessions(user_id)] == [str(user_id)]
        assert api.kick(user_id) == 1


def test_a_kick_is_narrowed_as_asked(api, name):
    kept, one, _, _ = (api.login(name, device=it).session.id for it in ("web", "web", "web", "tv"))
    assert api.kick_session(name, one, message="a&b=c") == 1
    assert api.kick(name, device="web", except_id=kept) == 1
    assert api.kick_users([name, "nobody"]) == handstamp.Kicked(2, ["nobody"])
    token = api.login(name).token
    assert api.kick_everyone() >= 1
    assert reason(api, token) == "kicked"


def test_a_slip_never_widens_a_kick_or_logs_in_none(api, name):
    api.login(name)
    for slip in (
        *(lambda id=id: api.kick_session(name, id) for id in ("", ".", "..", None)),
        lambda: api.kick(name, device=""),
        lambda: api.kick_users(name),
        lambda: api.login(None),
        lambda: api.login(name, devise="web"),
    ):
        with pytest.raises(Invalid):
            slip()
    assert len(api.sessions(name)) == 1


def test_a_ban_blocks_login_until_it_is_lifted(api, name):
    ban = api.ban(name, duration="1h", message="spam")
    assert api.banned(name) == ban
    with pytest.raises(handstamp.Banned) as refusal:
        api.login(name)
    assert (refusal.value.until, refusal.value.message) == (ban.until, "spam")
    api.unban(name)
    assert api.banned(name) is None


def test_attempts_are_throttled_until_a_reset(api, name):
    with pytest.raises(handstamp.Throttled) as refusal:
        for _ in range(100):
            api.count_attempt(name=name)
    assert refusal.value.retry_after > 1
    api.reset_attempts(name=name)
    api.count_attempt(name=name)


def test_parallel_tasks_lose_no_increment_on_any_loop(server, client, name):
    token, api = client.login(name).token, server.client(AsyncClient)

    async def increment():
        await asyncio.gather(*(api.write(token, increment={"n": 1}) for _ in range(25)))

    for _ in range(2):
        asyncio.run(increment())
    assert client.check(token).data == {"n": 50}


def test_events_come_by_page_and_by_stream():
    async def replay(cursor):
        async with aclosing(server.client(AsyncClient).stream_events(after=cursor)) as pages:
            await anext(pages)
            return await anext(pages)

    with Server() as server:
        client = server.client()
        pages = client.stream_events()
        start = next(pages).cursor
        client.login("alice")
        page = next(pages)
        assert [(it.type, it.user_id) for it in page.events] == [("session_started", "alice")]
        assert page == client.events(after=start) == asyncio.run(replay(start))
        with pytest.raises(Invalid):
            next(client.stream_events(after="nonsense"))
        with pytest.raises(Invalid):
            asyncio.run(replay("nonsense"))
    with pytest.raises(handstamp.Unavailable):
        next(pages)
