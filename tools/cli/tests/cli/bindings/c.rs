//! The C library as it is installed, and LÖVE on it.

use super::{SHARED, built, compile};
use crate::support::{Relay, User, Window, wait_until};

#[test]
fn the_example_builds_through_pkg_config_and_leaks_nothing() {
    let user = User::new();
    compile(&user, "c/examples/tug.c", "tug", SHARED);
    let relay = Relay::start(&user, "");
    let valgrind =
        "--error-exitcode=9 --leak-check=full --errors-for-leak-kinds=definite,indirect ./tug pull";
    let run = |address: &str| {
        user.spawn(&mut user.command("valgrind", &format!("{valgrind} {address}"))).wait()
    };
    assert!(run(&relay.listen.to_string()).success().out.contains("seated: joined in seat 0"));
    assert_eq!(relay.log("tug").await_event("do", 10)["do"], 3);
    assert!(run("no:such:address").exits(2).err.contains("the port must be"));
}

#[test]
#[ignore = "the debug build of the library has windows, and would need SDL too"]
fn the_static_library_needs_only_what_pkg_config_names() {
    let user = User::new();
    let flags =
        "$(pkg-config --static --cflags --libs tickwire | sed s/-ltickwire/-l:libtickwire.a/)";
    compile(&user, "c/examples/tug.c", "tug", flags);
    assert!(!user.spawn(&mut user.command("ldd", "tug")).wait().out.contains("tickwire"));
    user.spawn(&mut user.command(user.path("tug"), "check --matches 1")).wait().success();
}

#[test]
fn love_plays_in_a_window_beside_a_rust_bot_on_a_slow_link() {
    let user = User::new();
    let relay = Relay::start(&user, "");
    let bot = user.spawn(
        &mut user.command(built("tug-rust"), &format!("bots --json --connect {}", relay.listen)),
    );
    let log = relay.log("tug");
    log.await_event("join", 1);
    let mut love = user.command(built("tug-love"), &format!("{} 150", relay.listen));
    let window = Window::of(&user, love.env("ALSOFT_DRIVERS", "null"));
    assert_eq!(log.await_event("join", 2)["join"], "love");
    wait_until("a pull", || {
        window.press("space");
        log.events("do").iter().any(|event| event["seat"] == 1)
    });
    log.play_on(60);
    window.quit_with("Escape");
    assert!(
        log.await_event("leave", 1)["leave"] == "quit"
            && relay.metric("failed_checks_total") == 0.0
    );
    Relay::dismiss(bot);
}
