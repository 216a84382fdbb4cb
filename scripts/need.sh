# shellcheck shell=sh
# Sourced by the scripts that run tests, lints and benchmarks. Installs what is missing.

# Debian puts nginx there, which is not on an ordinary user's PATH.
PATH=$PATH:/usr/sbin
if [ "$(id -u)" = 0 ]; then sudo=; else sudo=sudo; fi

# install_debian WHAT PACKAGE...
install_debian() {
    what=$1
    shift
    if command -v apt-get >/dev/null; then
        echo "Installing $* for $what" >&2
        $sudo apt-get update -qq >&2 &&
            $sudo env DEBIAN_FRONTEND=noninteractive \
                apt-get install -y -qq --no-install-recommends "$@" >&2 && return
    fi
    echo "error: $what is missing. On Debian: sudo apt-get install $*" >&2
    echo "Elsewhere, install it with your package manager and put it on PATH." >&2
    exit 1
}

# need COMMAND DEBIAN_PACKAGE
need() {
    command -v "$1" >/dev/null || install_debian "$1" "$2"
}

# need_unpacked FOLDER COMMAND DEBIAN_PACKAGE, where installing would also start a service.
need_unpacked() {
    PATH=$PATH:$1/$3/usr/bin
    command -v "$2" >/dev/null && return
    mkdir -p "$1/$3"
    if command -v apt-get >/dev/null; then
        (cd "$1/$3" && { apt-get download "$3" || { $sudo apt-get update -qq && apt-get download "$3"; }; } &&
            dpkg-deb --extract ./*.deb . && rm ./*.deb) >&2
    fi
    command -v "$2" >/dev/null && return
    echo "error: $2 is missing. It comes with $3: install that and put it on PATH." >&2
    exit 1
}

# need_conda FOLDER COMMAND PACKAGE, for what Debian lacks or has only in an old version.
need_conda() {
    PATH=$PATH:$1/$3/bin
    command -v "$2" >/dev/null && return
    if ! command -v micromamba >/dev/null; then
        echo "error: $2 is missing. Put it on PATH, or install micromamba" >&2
        echo "(https://mamba.readthedocs.io) and run this again to get it from conda-forge." >&2
        exit 1
    fi
    echo "Installing $3 into $1" >&2
    micromamba create --quiet --yes --prefix "$1/$3" --channel conda-forge "$3" >&2
}

need_java() {
    need javac default-jdk-headless
    need mvn maven
}

need_python() {
    python3 -c 'import ensurepip' 2>/dev/null || install_debian "Python's venv" python3-venv
}
