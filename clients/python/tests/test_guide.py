"""The guide's examples and ways to install. Its Django settings are those of `django_site`."""

import runpy
import shutil
import subprocess
import sys

import pytest
from fastapi.testclient import TestClient
from support import KEY, PACKAGE, guide_examples, send, token_of, uvicorn


def test_the_fastapi_example_works(server, name):
    assert guide_examples()[0] == (PACKAGE / "examples/fastapi_app.py").read_text()
    with uvicorn("fastapi_app:app", server, PACKAGE / "examples") as site:
        guest = token_of(send(site, "POST /cart?item=tea"))
        token = token_of(send(site, f"POST /login?name={name}", guest))
        assert send(site, "GET /me", token).json() == {"user_id": name}
        send(site, "POST /cart?item=jam", token)
        assert send(site, "POST /cart?item=bun", token).json() == ["tea", "jam", "bun"]
        send(site, "POST /logout", token)
        assert send(site, "GET /me", token).json()["reason"] == "logged_out"


def test_an_applications_own_tests_can_use_the_test_client(server, name, monkeypatch):
    monkeypatch.setenv("HANDSTAMP_URL", server.url)
    app = runpy.run_path(PACKAGE / "examples/fastapi_app.py")["app"]
    # Its cookie jar sends a Secure cookie over https only.
    browser = TestClient(app, base_url="https://testserver")
    browser.post(f"/login?name={name}")
    assert browser.get("/me").json() == {"user_id": name}


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", folder, PACKAGE)
    [built] = folder.glob("handstamp-*.whl")
    return built


def git_url(folder):
    """A repository of today's files, which need not be committed yet."""
    ignored = shutil.ignore_patterns(".*", "__pycache__")
    shutil.copytree(PACKAGE, folder / "clients/python", ignore=ignored)
    git = ("git", "-C", folder, "-c", "user.name=tests", "-c", "user.email=tests@example.com")
    run(*git, "init", "--quiet")
    run(*git, "add", ".")
    run(*git, "commit", "--quiet", "--no-gpg-sign", "--message=Add the package")
    return f"git+{folder.as_uri()}#subdirectory=clients/python"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_client_example_works_from_a_fresh_install(server, tmp_path, source):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--quiet",
        source(tmp_path / "source"),
    )
    assert list(tmp_path.glob("venv/lib/*/site-packages/handstamp/py.typed"))
    variables = {"HANDSTAMP_URL": server.url, "HANDSTAMP_API_KEY": KEY}
    printed = run(python, "-c", guide_examples()[2], cwd=tmp_path, env=variables)
    assert printed == "kicked Please log in again\n"
