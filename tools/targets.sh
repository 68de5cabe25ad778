# Building for other targets, which several scripts share. Source tools/setup.sh first,
# and set $triple to Rust's name for the target.
# shellcheck shell=sh disable=SC2154

# Whether the compiler $1 has the standard library of $triple.
has_library() {
    ls "$("$1" --print target-libdir --target "$triple")"/libstd-*.rlib >/dev/null 2>&1
}

need_conda_rust() {
    # The oldest Rust that the project supports, since conda-forge's libraries lag behind.
    version=$(sed -n 's/^rust-version = "\(.*\)"/\1.0/p' "$root/Cargo.toml")
    conda=$root/target/cross/rust-$version
    [ ! -e "$conda/complete" ] || return 0
    have micromamba || fail "Rust's library for $triple is missing, and rustup did not add it." \
        "Make \`rustup target add $triple\` work, or install micromamba, and run this again"
    echo "Installing Rust $version from conda-forge in $conda" >&2
    rm -rf "$conda"
    micromamba create --yes --quiet --root-prefix "$root/target/cross/mamba" --prefix "$conda" \
        --override-channels --channel conda-forge "rust=$version" "rust-src=$version" \
        "rust-std-wasm32-unknown-unknown=$version" "rust-std-aarch64-unknown-linux-gnu=$version" \
        </dev/null >&2 || fail "neither rustup nor micromamba could install Rust for $triple"
    : >"$conda/complete"
}

# Runs the cargo command $1 for $triple, with the first toolchain that can be had for it.
cargo_for_target() (
    action=$1
    shift
    if ! has_library rustc && ! { have rustup && rustup target add "$triple" >&2; }; then
        need_conda_rust
        PATH=$conda/bin:$PATH
        # Under `cargo test` this names the other toolchain's cargo, which clippy would run.
        unset CARGO
        if ! has_library rustc; then
            export RUSTC_BOOTSTRAP=1
            set -- -Zbuild-std "$@"
        fi
    fi
    cargo "$action" --target "$triple" "$@"
)

# Lets Wine run the programs in the folder $1, with a prefix of its own in $scratch.
set_up_wine() {
    # The overrides keep a new prefix from offering to download .NET and a browser.
    export WINEPREFIX="$scratch/wine" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
    x86_64-w64-mingw32-gcc -shared "$root/tools/lab/portable/bcryptprimitives.c" -o "$1/bcryptprimitives.dll"
}
