//! `tools/run` on a pretend machine, whose programs are scripts that say how they were called.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::{Ended, User, repository};

/// Installs SDL, and reads its input as the real one may.
const APT: &str = r#"echo "apt-get $*"; read -r _; [ "$1" = update ] || : > "$HOME/sdl2""#;

/// An ordinary user's machine with Rust and a C compiler, but no SDL and no package manager.
fn machine() -> User {
    let user = User::new();
    fs::create_dir(user.path("bin")).unwrap();
    for real in ["dirname", "sed", "env"] {
        let folders = std::env::var_os("PATH").unwrap();
        let mut paths = std::env::split_paths(&folders).map(|folder| folder.join(real));
        symlink(paths.find(|path| path.exists()).unwrap(), user.path("bin").join(real)).unwrap();
    }
    add(&user, "id", "echo 1000");
    add(&user, "cc", "");
    add(&user, "rustc", "echo rustc 1.200.0-nightly '(0 2040-01-01)'");
    add(&user, "pkg-config", r#"[ -e "$HOME/sdl2" ]"#);
    add(&user, "cargo", r#"read -r input; shift $(($# - 1)); echo "$1" "$input"; [ -e "$1" ]"#);
    user
}

fn add(user: &User, program: &str, script: &str) {
    let path = user.path("bin").join(program);
    // A child writes it: a file that this process had open could be busy in another test's fork.
    let mut writer = user.command("sh", "-c");
    writer.args([r#"printf '#!/bin/sh\n%s\n' "$1" > "$0""#.as_ref(), path.as_os_str()]).arg(script);
    user.spawn(&mut writer).wait().success();
    fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
}

fn run(user: &User) -> Ended {
    user.write("my match", "input\n");
    let mut command = user.command(repository().join("tools/run"), "verify");
    command.arg("my match").env("PATH", user.path("bin"));
    user.spawn(command.stdin(fs::File::open(user.path("my match")).unwrap())).wait()
}

#[test]
fn only_what_is_missing_is_installed_and_the_callers_folder_and_streams_are_kept() {
    let user = machine();
    add(&user, "apt-get", APT);
    add(&user, "sudo", r#"echo "sudo $*" >&2; "$@""#);
    let first = run(&user).success();
    assert_eq!(first.out, "my match input\n");
    let install = "apt-get install -y -qq --no-install-recommends libsdl2-dev\n";
    assert!(first.err.contains(&format!("noninteractive {install}")), "{first:?}");

    let second = run(&user).success();
    assert!(second.out == first.out && second.err.is_empty(), "{second:?}");
}

#[test]
fn packages_that_cannot_be_installed_are_named() {
    let user = machine();
    run(&user).refuses(&["install these", "sdl2"]);
    add(&user, "apt-get", APT);
    run(&user).refuses(&["root", "libsdl2-dev"]);
    add(&user, "sudo", "exit 1");
    run(&user).refuses(&["root", "libsdl2-dev"]);
}

#[test]
fn an_old_or_missing_rust_is_named() {
    let user = machine();
    add(&user, "rustc", "echo rustc 1.63.0");
    run(&user).refuses(&[env!("CARGO_PKG_RUST_VERSION"), "1.63.0", "rustup update"]);
    fs::remove_file(user.path("bin/cargo")).unwrap();
    run(&user).refuses(&[env!("CARGO_PKG_RUST_VERSION"), "rustup.rs"]);
}
