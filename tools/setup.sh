# Set-up that the scripts in tools share. They set $root and then source this file.
# shellcheck shell=sh disable=SC2154

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 2
}

have() {
    command -v "$1" >/dev/null 2>&1
}

# Runs a command under its name, and says how long it took.
step() {
    printf '\n== %s\n' "$*" >&2
    began=$(date +%s)
    "$@"
    printf '== %s s: %s\n' $(($(date +%s) - began)) "$*" >&2
}

need_rust() {
    # The shell that ran rustup's installer does not have it on its path yet.
    have cargo || PATH=${CARGO_HOME:-${HOME:-}/.cargo}/bin:$PATH
    wanted=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")
    if ! have cargo || ! found=$(rustc --version); then
        fail "Tickwire needs Rust $wanted or later, and found none: see https://rustup.rs"
    fi
    found=${found#rustc }
    found=${found%% *}
    minor=${found#*.}
    wanted_minor=${wanted#*.}
    [ "${minor%%.*}" -ge "${wanted_minor%%.*}" ] ||
        fail "Tickwire needs Rust $wanted or later, and this is $found: run \`rustup update\`"
}

is_present() {
    case $1 in
        sdl2) pkg-config --exists sdl2 2>/dev/null ;;
        python3) python3 -c 'import ensurepip' 2>/dev/null ;;
        firefox) have firefox || have firefox-esr ;;
        chromium) have chromium || have chromium-browser || have google-chrome ;;
        ip | nft | nats-server) (PATH=$PATH:/usr/sbin:/sbin && have "$1") ;;
        *) have "$1" ;;
    esac
}

# The packages that provide $2 under the package manager $1.
packages_for() {
    case $1:$2 in
        apt-get:cc) echo gcc libc6-dev ;;
        *:cc | pacman:c++) echo gcc ;;
        apt-get:c++) echo g++ ;;
        dnf:c++) echo gcc-c++ ;;
        dnf:pkg-config) echo pkgconf-pkg-config ;;
        pacman:pkg-config | brew:pkg-config) echo pkgconf ;;
        apt-get:sdl2) echo libsdl2-dev ;;
        dnf:sdl2) echo SDL2-devel ;;
        pacman:sdl2) echo sdl2-compat ;;
        apt-get:Xvfb) echo xvfb ;;
        dnf:Xvfb) echo xorg-x11-server-Xvfb ;;
        pacman:Xvfb) echo xorg-server-xvfb ;;
        apt-get:setxkbmap) echo x11-xkb-utils ;;
        pacman:setxkbmap) echo xorg-setxkbmap ;;
        dnf:ip) echo iproute ;;
        apt-get:python3) echo python3-venv ;;
        pacman:python3 | brew:python3) echo python ;;
        *:promtool) echo prometheus ;;
        apt-get:firefox) echo firefox-esr ;;
        apt-get:luacheck) echo lua-check ;;
        apt-get:wine) echo wine wine64 ;;
        apt-get:x86_64-w64-mingw32-gcc) echo gcc-mingw-w64-x86-64-win32 ;;
        *:node) echo nodejs ;;
        *:ip) echo iproute2 ;;
        *:nft) echo nftables ;;
        *:unshare) echo util-linux ;;
        pacman:telnet) echo inetutils ;;
        *) echo "$2" ;;
    esac
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_with() {
    installer=$1
    shift
    [ "$installer" = brew ] || [ "$(id -u)" = 0 ] || have sudo || return
    case $installer in
        apt-get)
            # One dead source fails the update, and need not stop the install.
            as_root apt-get update -qq || true
            as_root env DEBIAN_FRONTEND=noninteractive \
                apt-get install -y -qq --no-install-recommends "$@"
            ;;
        dnf) as_root dnf install -y "$@" ;;
        pacman) as_root pacman -S --needed --noconfirm "$@" ;;
        brew) brew install "$@" ;;
    esac
}

# Installs whichever of these are missing. Each is a command, or `sdl2`.
need() {
    for manager in apt-get dnf pacman brew none; do
        if have $manager; then break; fi
    done
    packages=
    for thing; do
        is_present "$thing" || packages="$packages $(packages_for $manager "$thing")"
    done
    [ -n "$packages" ] || return 0
    [ $manager != none ] ||
        fail "install these, with their development files, and run this again:$packages"

    echo "Installing with $manager:$packages" >&2
    # Standard input and output belong to the command that runs afterwards.
    # shellcheck disable=SC2086
    install_with $manager $packages </dev/null >&2 ||
        fail "install these with $manager, which may need root, and run this again:$packages"
    for thing; do
        is_present "$thing" || fail "$thing is still missing after installing$packages"
    done
}

need_build_tools() {
    need_rust
    need cc pkg-config sdl2
    # The linker does not look in Homebrew's folder by itself.
    if have brew; then
        LIBRARY_PATH=${LIBRARY_PATH:+$LIBRARY_PATH:}$(pkg-config --variable=libdir sdl2)
        export LIBRARY_PATH
    fi
}

# Sets $python to a Python of the checkout's own, which has what `pip install "$@"` installs.
need_python() {
    need python3
    python=$root/target/tools/python/bin/python
    "$python" -m pip --version >/dev/null 2>&1 || python3 -m venv --clear "$root/target/tools/python"
    "$python" -m pip install --quiet --disable-pip-version-check "$@" </dev/null >&2 ||
        fail "pip could not install $*"
}

# Installs the package $1 of conda-forge, which has what the system's own packages lack, and puts it first
# on the path. $2 says where else to get it.
need_conda_package() {
    prefix=$root/target/tools/${1%%=*}
    if [ ! -d "$prefix/conda-meta" ]; then
        have micromamba || fail "install $2, or micromamba, and run this again"
        micromamba create --yes --quiet --root-prefix "$root/target/cross/mamba" --prefix "$prefix" \
            --override-channels --channel conda-forge "$1" </dev/null >&2 ||
            { rm -rf "$prefix" && fail "micromamba could not install $1"; }
    fi
    PATH=$prefix/bin:$prefix/lib/dotnet:$PATH
}

need_node() {
    have node || have micromamba || need node npm
    have npm && node -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(+(a * 100 + b < 2019))' ||
        need_conda_package nodejs=22 "Node 20.19 or later from https://nodejs.org"
}

need_dotnet() {
    export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
    # This is the last that has .NET Standard's libraries without a download from NuGet.
    case $(dotnet --version 2>/dev/null) in
        9.0.[2-9]* | [1-9][0-9].*) ;;
        *) need_conda_package dotnet-sdk=9 "the .NET SDK 9.0.200 or later from https://dot.net" ;;
    esac
}
