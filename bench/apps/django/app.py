"""The benchmark application on Django: `app.py PORT URL`.

A `redis://` URL picks Django's cache engine, and any other the handstamp engine. Neither reads a
user from a database, which would cost both the same.
"""

import itertools
import logging
import sys

import waitress
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse
from django.urls import path

writes = itertools.count()


def login(request):
    user = request.GET["user"]
    # Cycling starts a session in the cache, and a request with no cookie has no id to fixate.
    if request.session.session_key:
        request.session.cycle_key()
    request.session[SESSION_KEY] = user
    request.session["profile"] = {
        "name": f"User {user}",
        "email": f"user{user}@example.com",
        "role": "customer",
        "locale": "en-GB",
        "timezone": "Europe/Amsterdam",
    }
    return HttpResponse("ok")


def profile(request):
    user = request.session.get(SESSION_KEY)
    return HttpResponse(user) if user else HttpResponse(status=401)


def write(request):
    if SESSION_KEY not in request.session:
        return HttpResponse(status=401)
    request.session["seen"] = next(writes)
    return HttpResponse("ok")


def logout(request):
    request.session.flush()
    return HttpResponse("ok")


def engine(url):
    if not url.startswith("redis://"):
        return {"SESSION_ENGINE": "handstamp.django", "HANDSTAMP_URL": url}
    cache = {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": url}
    return {
        "SESSION_ENGINE": "django.contrib.sessions.backends.cache",
        "CACHES": {"default": cache},
    }


urlpatterns = [path(view.__name__, view) for view in (login, profile, write, logout)]

if __name__ == "__main__":
    port, url = sys.argv[1:]
    settings.configure(
        SECRET_KEY="the same on every instance",
        ALLOWED_HOSTS=["127.0.0.1"],
        ROOT_URLCONF=__name__,
        # The second gives each reply the Content-Length that keeps its connection open.
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.common.CommonMiddleware",
        ],
        SESSION_COOKIE_AGE=30 * 60,
        SESSION_SAVE_EVERY_REQUEST=True,
        **engine(url),
    )
    # It warns whenever a request waits for a thread.
    logging.getLogger("waitress.queue").disabled = True
    # One process, which the run can pause and weigh.
    waitress.serve(get_wsgi_application(), host="127.0.0.1", port=int(port), connection_limit=1000)
