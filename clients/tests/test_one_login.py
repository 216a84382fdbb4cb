"""One login, made through Spring, holds in every other stack until the command line kicks it.

It runs in the Python client's environment, with that package's test support: `./test languages`.
"""

import re
import subprocess
from contextlib import ExitStack

import httpx2
from support import (
    COOKIE,
    KEY,
    PACKAGE,
    PATIENCE,
    ROOT,
    Process,
    Server,
    free_port,
    redis,
    send,
    token_of,
    uvicorn,
    wait_until,
)

BINARIES = ROOT / "target/debug"
# Without `user`, conda-forge's nginx wants a group `nobody` when run as root. Debian has none.
NGINX_MAIN = """user root; daemon off; master_process off; pid pid; events {}
http {
    access_log off; client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
    uwsgi_temp_path tmp; scgi_temp_path tmp;
    include nginx.conf;
    server { listen 127.0.0.1:BACKEND; return 200 $http_x_user_id; }
}"""


def spring(server):
    return Process(
        *("java", "-XX:TieredStopAtLevel=1", "-jar"),
        *(ROOT / "clients/spring/example/target/example.jar", "--server.port={port}"),
        *("--server.address=127.0.0.1", f"--handstamp.url={server.url}"),
        HANDSTAMP_API_KEY=KEY,
    )


def nginx(server, folder):
    """On the shipped file, before a backend that answers with the user that it is told of."""
    proxy, backend = Process("nginx", "-p", folder, "-c", "main", "-e", "stderr"), free_port()
    shipped = (ROOT / "deploy/proxies/nginx.conf").read_text()
    ports = {":7600": server.port, ":3000": backend, ":8080": proxy.port}
    shipped = re.sub("|".join(ports), lambda port: f":{ports[port[0]]}", shipped)
    (folder / "nginx.conf").write_text(shipped)
    (folder / "main").write_text(NGINX_MAIN.replace("BACKEND", str(backend)))
    return proxy


def log_in(site):
    form = send(site, "GET /login")
    csrf = re.search(r'name="_csrf"[^>]*value="([^"]+)"', form.text)[1]
    answer = httpx2.post(
        f"{site.url}/login",
        data={"username": "alice", "password": "password", "_csrf": csrf},
        headers={"cookie": f"{COOKIE}={token_of(form)}"},
        timeout=PATIENCE,
        trust_env=False,
    )
    return token_of(answer)


def test_a_spring_login_holds_in_fastapi_axum_and_nginx_until_the_command_line_kicks_it(tmp_path):
    with ExitStack() as stack:
        start = stack.enter_context
        store = f"redis://127.0.0.1:{start(redis()).port}"
        # The example's app name, which is what makes the library and the server share sessions.
        server = start(Server(store, app="shop"))
        wait_until(server.is_ready)
        java = start(spring(server))
        python = start(uvicorn("fastapi_app:app", server, PACKAGE / "examples"))
        rust = start(Process(BINARIES / "shop", "--port", "{port}", "--store", store))
        proxy = start(nginx(server, tmp_path))
        token = log_in(java)

        def answers():
            routes = [(java, "/me"), (python, "/me"), (rust, "/profile"), (proxy, "/")]
            return [send(site, f"GET {path}", token) for site, path in routes]

        # Often enough that both the server and the library answer from memory.
        for _ in range(3):
            by_java, by_python, by_rust, by_proxy = answers()
            assert (by_java.text, by_proxy.text) == ("alice", "alice")
            assert by_python.json() == {"user_id": "alice"}
            assert '<dd id="user">alice</dd>' in by_rust.text

        variables = {"HANDSTAMP_URL": server.url, "HANDSTAMP_API_KEY": KEY}
        subprocess.run([BINARIES / "handstamp", "kick", "alice"], env=variables, check=True)

        by_java, *others = answers()
        assert by_java.status_code == 302
        assert by_java.headers["location"].endswith("/login")
        for answer in others:
            assert (answer.status_code, answer.json()["reason"]) == (401, "kicked")
