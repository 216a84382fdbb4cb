# Sourced by `run` and `lint`, with $bench set to this folder.

# need COMMAND DEBIAN_PACKAGE
need() {
    command -v "$1" >/dev/null && return
    if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
        apt-get update -qq >&2 && apt-get install -y -qq "$2" >&2 && return
    fi
    echo "error: $1 is missing; on Debian or Ubuntu: sudo apt-get install $2" >&2
    exit 1
}

need_java() {
    need javac default-jdk-headless
    need mvn maven
}

need_venv() {
    cmp -s "$bench/requirements.txt" "$bench/.venv/requirements.txt" && return
    python3 -m venv "$bench/.venv"
    "$bench/.venv/bin/pip" install --quiet --disable-pip-version-check \
        --requirement "$bench/requirements.txt" >&2
    cp "$bench/requirements.txt" "$bench/.venv/"
}
