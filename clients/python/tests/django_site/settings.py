"""A stock site, with the guide's settings."""

import os  # noqa: F401 (the guide's example uses it)

from support import PATIENCE, guide_examples

exec(guide_examples()[1])
HANDSTAMP_TIMEOUT = PATIENCE

SECRET_KEY = "for the tests"
ALLOWED_HOSTS = ["testserver"]
ROOT_URLCONF = "django_site.urls"
INSTALLED_APPS = ["django.contrib.auth", "django.contrib.contenttypes", "django.contrib.sessions"]
# Shared, since async views reach it from another thread.
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": "file:site?mode=memory&cache=shared",
    }
}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Tests run on the engine alone unless they ask for the guide's middleware.
GUIDE_MIDDLEWARE = MIDDLEWARE  # noqa: F821
MIDDLEWARE = ["django.contrib.sessions.middleware.SessionMiddleware", *GUIDE_MIDDLEWARE[1:]]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "OPTIONS": {
            "loaders": [("django.template.loaders.locmem.Loader", {"403.html": "{{ exception }}"})]
        },
    }
]
