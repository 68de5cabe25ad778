//! The npm package, installed from its archive in an empty Vite project.

use super::{built, source};
use crate::browser::{Chromium, Firefox};
use crate::support::{Process, Relay, User, lasting_address, wait_until};

const PAGE: &str = r#"<!doctype html><link rel="icon" href="data:,"><script type="module">
    import { Connection } from "tickwire";
    import tug from "./tug.ts";
    const connection = new Connection(tug, new URLSearchParams(location.search).get("relay"));
    connection.sit("page");
    setInterval(() => connection.update() && connection.send(1), 50);
</script>"#;

fn archive() -> std::path::PathBuf {
    built(concat!("js/tickwire-", env!("CARGO_PKG_VERSION"), ".tgz"))
}

fn project(user: &User) {
    user.write("package.json", "{}");
    user.write("index.html", PAGE);
    std::fs::copy(source("js/examples/tug.ts"), user.path("tug.ts")).unwrap();
    user.spawn(user.command("npm", "install --offline --no-audit").arg(archive())).wait().success();
}

fn vite(user: &User, arguments: &str) -> Process {
    user.spawn(user.command(source("js/node_modules/.bin/vite"), arguments).env("NO_COLOR", "1"))
}

/// Has `open` show the page, which must join a native bot late and agree with it.
fn plays<T>(user: &User, relay: &Relay, open: impl FnOnce() -> T) {
    let bot = user.spawn(&mut user.command(
        built("tug-rust"),
        &format!("bots --json --check-every 5 --connect {}", relay.listen),
    ));
    let log = relay.log("tug");
    log.play_on(20);
    let _page = open();
    wait_until("the page's pulls", || {
        log.events("do").iter().filter(|it| it["seat"] == 1).count() > 30
    });
    assert!(relay.metric("failed_checks_total") == 0.0 && log.lines("dispute").is_empty());
    Relay::dismiss(bot);
}

#[test]
fn it_plays_in_chromium_from_vite_s_own_server() {
    let user = User::new();
    project(&user);
    let site = lasting_address();
    let server = vite(&user, &format!("--host {} --port {} --strictPort", site.ip(), site.port()));
    wait_until("Vite", || server.out().contains("ready in"));
    let (relay, chromium) =
        (Relay::start(&user, &format!("--allow-origin http://{site}")), Chromium::start(&user));
    plays(&user, &relay, || chromium.tab().open(&format!("http://{site}/?relay={}", relay.listen)));
}

#[test]
#[ignore = "it needs Firefox, and the package as it is shipped"]
fn it_has_not_grown_and_once_built_plays_in_firefox() {
    let bytes = archive().metadata().unwrap().len();
    assert!(bytes < 400_000, "{bytes} bytes");
    let user = User::new();
    project(&user);
    vite(&user, "build --assetsDir .").wait().success();
    let relay = Relay::start(&user, "--web dist");
    plays(&user, &relay, || {
        Firefox::start(&user).open(&format!("http://{0}/?relay={0}", relay.listen))
    });
}
