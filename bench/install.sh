# Sourced by `run` and `lint`, with $bench set to this folder.

. "$bench/../scripts/need.sh"

need_venv() {
    cmp -s "$bench/requirements.txt" "$bench/.venv/requirements.txt" && return
    need_python
    python3 -m venv "$bench/.venv"
    "$bench/.venv/bin/pip" install --quiet --disable-pip-version-check \
        --requirement "$bench/requirements.txt" >&2
    cp "$bench/requirements.txt" "$bench/.venv/"
}
