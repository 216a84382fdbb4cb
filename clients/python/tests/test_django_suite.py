"""Django's own tests for session engines. Only its source distribution has them."""

import subprocess
import sys
import tarfile
from importlib import import_module

import django
import pytest
from django.test import SimpleTestCase
from support import PACKAGE

from handstamp.django import SessionStore


def download_suite():
    release, downloads = f"django-{django.__version__}", PACKAGE / ".downloads"
    tests = downloads / release / "tests"
    if not (tests / "sessions_tests/tests.py").exists():
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", downloads]
        subprocess.run([*pip, "--no-binary=django", f"django=={django.__version__}"], check=True)
        with tarfile.open(downloads / f"{release}.tar.gz") as archive:
            (tests / "sessions_tests").mkdir(parents=True, exist_ok=True)
            # By name, since `extractall` has no safe filter before Python 3.11.4.
            for name in "__init__.py", "models.py", "tests.py":
                path = f"{release}/tests/sessions_tests/{name}"
                (downloads / path).write_bytes(archive.extractfile(path).read())
    return tests


def import_mixin():
    sys.path.append(str(download_suite()))
    # The module defines a model, which needs an installed application.
    with SimpleTestCase().modify_settings(INSTALLED_APPS={"append": "sessions_tests"}):
        return import_module("sessions_tests.tests").SessionTestsMixin


@pytest.mark.usefixtures("engine")
class TestEngine(import_mixin(), SimpleTestCase):
    backend = SessionStore
