# Sourced by `test` and `lint`, in this folder. Makes .venv, unless it is up to date.
if ! cat requirements-dev.txt pyproject.toml | cmp -s - .venv/installed; then
    python3 -m venv .venv
    .venv/bin/pip install --quiet --disable-pip-version-check --no-compile \
        --requirement requirements-dev.txt --editable . >&2
    cat requirements-dev.txt pyproject.toml >.venv/installed
fi
