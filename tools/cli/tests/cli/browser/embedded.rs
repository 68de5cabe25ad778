//! A wasm program that has a `Connection` and a frame loop of its own, and nothing of our page.

use super::{Chromium, built_page};
use crate::support::{Relay, User, repository};

#[test]
fn a_program_with_its_own_frame_loop_plays_over_either_carrier() {
    let (user, built) =
        (User::new(), built_page("TICKWIRE_TEST_TALLY", "client", &["--example", "tally"]));
    user.spawn(user.command("cp", "-R").args([&built, "web"])).wait().success();
    for (from, to) in [("tally.html", "web/index.html"), ("tally.js", "web/tally.js")] {
        std::fs::copy(repository().join("client/examples").join(from), user.path(to)).unwrap();
    }
    let (relay, chromium) = (Relay::start(&user, "--web web"), Chromium::start(&user));
    let url = format!("http://{}/", relay.listen);

    let first = chromium.tab().open(&url);
    first.await_text("6 over Web");
    relay.log("tally").await_line("snapshot", 1);
    let late = chromium.tab().prepare("delete window.WebTransport").open(&url);
    late.await_text("12 over WebSocket");
}
