"""The engine's settings."""

from functools import cache

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.signals import setting_changed
from django.dispatch import receiver

from .._client import Client
from .._values import LoginOptions


@cache
def client() -> Client:
    """The engine's own client, for calls such as `client().kick(user.pk)`."""
    try:
        return Client(
            getattr(settings, "HANDSTAMP_URL", None),
            getattr(settings, "HANDSTAMP_API_KEY", None),
            timeout=getattr(settings, "HANDSTAMP_TIMEOUT", 5),
            ca_file=getattr(settings, "HANDSTAMP_CA_FILE", None),
        )
    except ValueError as error:
        raise ImproperlyConfigured(str(error)) from None


def login_options() -> LoginOptions:
    options: LoginOptions = getattr(settings, "HANDSTAMP_LOGIN", LoginOptions())
    return options


@receiver(setting_changed)
def _forget_client(*, setting: str, **_: object) -> None:
    if setting.startswith("HANDSTAMP_"):
        client.cache_clear()
