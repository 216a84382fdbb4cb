# shellcheck shell=sh
# Sourced by the scripts that run tests, lints and benchmarks. Installs what is not on PATH.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/handstamp/tools
if [ "$(id -u)" = 0 ]; then sudo=; else sudo=sudo; fi

has() {
    command -v "$1" >/dev/null
}

missing() {
    echo "error: $1 is missing. $2" >&2
    exit 1
}

# install_debian WHAT PACKAGE
install_debian() {
    has apt-get || missing "$1" "Install it with your package manager. Debian calls it $2."
    echo "Installing $2 with apt-get, for $1" >&2
    $sudo apt-get update -qq >&2 &&
        $sudo env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends "$2" >&2 && return
    missing "$1" "As root, run: apt-get install $2"
}

# use_conda WHAT PACKAGE puts conda-forge's build first on PATH. That takes no root, and starts no
# service as Debian's servers do. The installer is the conda project's own library, from PyPI.
use_conda() {
    prefix=$tools/${2%%=*}
    if ! echo "$2" | cmp -s - "$prefix/installed"; then
        python3 -c 'import ensurepip' 2>/dev/null || install_debian "Python's venv" python3-venv
        echo "Installing $2 from conda-forge into $prefix" >&2
        [ -x "$tools/installer/bin/pip" ] || python3 -m venv "$tools/installer"
        "$tools/installer/bin/pip" install --quiet --disable-pip-version-check py-rattler==0.30.0
        "$tools/installer/bin/python" -c '
import asyncio, sys, rattler
async def install(package, prefix):
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [package], virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=False)
asyncio.run(install(*sys.argv[1:]))' "$2" "$prefix" ||
            missing "$1" "conda-forge's $2 did not install: put your own on PATH."
        echo "$2" >"$prefix/installed"
    fi
    PATH=$prefix/bin:$PATH
}

# need COMMAND DEBIAN_PACKAGE
need() {
    has "$1" && return
    install_debian "$1" "$2"
    has "$1" || missing "$1" "$2 is installed: put the program on PATH."
}

# need_conda COMMAND PACKAGE
need_conda() {
    has "$1" && return
    use_conda "$1" "$2"
    has "$1" || missing "$1" "conda-forge's $2 does not have it: put your own on PATH."
}

# need_unpacked COMMAND DEBIAN_PACKAGE, where conda-forge lacks it and installing starts a service.
need_unpacked() {
    PATH=$PATH:$tools/$2-deb/usr/bin
    if ! has "$1" && has apt-get; then
        echo "Unpacking Debian's $2 into $tools/$2-deb" >&2
        mkdir -p "$tools/$2-deb"
        (cd "$tools/$2-deb" &&
            { apt-get download -qq "$2" || { $sudo apt-get update -qq && apt-get download -qq "$2"; }; } &&
            dpkg-deb --extract ./*.deb . && rm ./*.deb) >&2 || true
    fi
    has "$1" || missing "$1" "It comes with $2: install that and put it on PATH."
}

need_rust() {
    has cargo || missing Rust "Get it from https://rustup.rs"
    need cc build-essential
}

need_java() {
    if ! javac --release 17 -version >/dev/null 2>&1; then
        use_conda "A JDK, 17 or later," openjdk=17
        export JAVA_HOME="$prefix/lib/jvm"
    fi
    need_conda mvn maven=3
}

need_python() {
    python3 -c 'import ensurepip, sys; assert sys.version_info >= (3, 11)' 2>/dev/null ||
        use_conda "Python 3.11 or later" python=3.11
}
