import asyncio
import os
import uuid
from contextlib import ExitStack, closing

import django
import pytest
from django.core.management import call_command
from django.test import override_settings
from support import KEY, PATIENCE, Server, redis, wait_until

from handstamp import AsyncClient, Client

os.environ |= {"DJANGO_SETTINGS_MODULE": "django_site.settings"}
# The `engine` fixture puts a real server's in their place.
os.environ |= {"HANDSTAMP_URL": "unset", "HANDSTAMP_API_KEY": KEY}
django.setup()


@pytest.fixture(scope="session")
def server():
    with Server() as server:
        yield server


@pytest.fixture(scope="session")
def fragile():
    """A server, with the Redis that a test may freeze as its `store`."""
    with redis() as store, Server(f"redis://127.0.0.1:{store.port}", store_deadline="2s") as server:
        server.store = store
        wait_until(server.is_ready)
        yield server


@pytest.fixture
def client(server):
    with server.client() as client:
        yield client


class Awaiting:
    """An `AsyncClient` that a test calls as it calls a `Client`."""

    def __init__(self, client, runner):
        self._client, self._runner = client, runner

    def __getattr__(self, name):
        method = getattr(self._client, name)
        return lambda *args, **kwargs: self._runner.run(method(*args, **kwargs))


@pytest.fixture(params=[Client, AsyncClient])
def connect(request):
    """Makes clients. The test runs once with each kind."""
    with asyncio.Runner() as runner, ExitStack() as stack:

        def connect(url, key=KEY, timeout=PATIENCE, **options):
            client = request.param(url, key, timeout=timeout, **options)
            client = client if request.param is Client else Awaiting(client, runner)
            return stack.enter_context(closing(client))

        yield connect


@pytest.fixture
def name():
    """A user id that no other test has."""
    return uuid.uuid4().hex


@pytest.fixture
def engine(server):
    with override_settings(HANDSTAMP_URL=server.url):
        yield


@pytest.fixture(scope="session")
def database():
    call_command("migrate", verbosity=0)


@pytest.fixture
def user(database, engine, name):
    from django.contrib.auth.models import User

    return User.objects.create_user(name, password="secret")
