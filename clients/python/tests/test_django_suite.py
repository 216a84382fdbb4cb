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
            wanted = [
                it for it in archive if it.name.startswith(f"{release}/tests/sessions_tests/")
            ]
            archive.extractall(downloads, wanted, filter="data")
    return tests


def import_mixin():
    sys.path.append(str(download_suite()))
    # The module defines a model, which needs an installed application.
    with SimpleTestCase().modify_settings(INSTALLED_APPS={"append": "sessions_tests"}):
        return import_module("sessions_tests.tests").SessionTestsMixin


@pytest.mark.usefixtures("engine")
class TestEngine(import_mixin(), SimpleTestCase):
    backend = SessionStore
