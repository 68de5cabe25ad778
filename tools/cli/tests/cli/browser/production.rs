//! The page on relays as operators run them: from an archive, with passwords, and in a cluster.

use std::process::Command;

use super::{Chromium, Table, page_folder};
use crate::support::{Nats, Relay, Signal, User, repository, wait_for};

#[test]
#[ignore = "it is slow, so `tools/test --full` runs it"]
fn the_archive_unpacked_elsewhere_serves_a_game() {
    let user = User::new();
    let mut package = Command::new(repository().join("tools/package"));
    package.args(["--binary", env!("CARGO_BIN_EXE_tickwire"), "--web", page_folder(), "--out"]);
    let archive = user.spawn(package.arg(user.path("made"))).wait().success().out;
    user.spawn(user.command("tar", "--strip-components=1 -xzf").arg(archive.trim_end()))
        .wait()
        .success();
    assert!(user.read("tickwire.service").contains("ExecStart=/opt/tickwire/tickwire relay"));

    let options = "relay --listen 127.0.0.1:0 --inspect 127.0.0.1:0 --check-every 5";
    let relay =
        Relay::of(&user, user.spawn(user.command(user.path("tickwire"), options).current_dir("/")));
    let table = Table { bots: relay.bots("--count 2"), log: relay.log("snake"), relay };
    let chromium = Chromium::start(&user);
    let tab = chromium.tab().open(&table.url(""));
    tab.join();
    table.steer(&tab);
    table.await_agreement(&tab);
}

#[test]
fn a_room_is_started_with_a_password_and_a_friend_is_asked_for_it() {
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "snake", ""), Chromium::start(&user));
    let host = table.open_menu(&chromium);
    host.write("#room", "den");
    host.write("#room-password", "sesame");
    host.click("#start");
    host.await_drawn("den");
    host.join();
    table.relay.bots("--room den --password sesame --seconds 0").wait().success();

    let friend = chromium.tab().open(host.run("location.href").as_str().unwrap());
    for (words, password) in
        [("Room den has a password", "guess"), ("That is not its password", "sesame")]
    {
        friend.await_text(words);
        friend.write("#password", password);
        friend.click("#unlocking button");
    }
    let seat = friend.join();
    friend.reload();
    assert_eq!(friend.await_seat(), seat);
    friend.press("Escape");
    friend.await_text("needs a password");
}

#[test]
fn the_name_of_a_room_that_is_only_stored_is_taken() {
    let user = User::new();
    let table = Table::start(&user, "snake", "--idle-time 100ms");
    table.relay.visit("--room den");
    table.relay.process.says("the room has left memory room=den");
    let chromium = Chromium::start(&user);
    let host = table.open_menu(&chromium);
    host.write("#room", "den");
    host.write("#room-password", "sesame");
    host.click("#start");
    host.await_text("that name is taken");
    assert!(table.relay.room("den").is_none());
}

#[test]
fn a_page_follows_its_room_to_another_relay_and_keeps_its_seat_when_that_one_dies() {
    let user = User::new();
    std::os::unix::fs::symlink(page_folder(), user.path("web")).unwrap();
    let (nats, chromium) = (Nats::start(&user), Chromium::start(&user));
    let owner = nats.relay("a", "--check-every 5");
    let table = Table { bots: owner.bots("--count 2"), log: owner.log("snake"), relay: owner };
    let other = nats.relay("b", "--web web --check-every 5");
    let tab = chromium.tab().open(&format!("http://{}/", other.listen));
    let seat = tab.join();
    table.await_agreement(&tab);

    table.relay.process.stop(Signal::SIGKILL);
    wait_for("the other relay to take over", || other.logs("snake").pop());
    let table = Table { bots: table.bots, log: other.log("snake"), relay: other };
    table.steer(&tab);
    assert_eq!(table.await_agreement(&tab)["seat"], seat);
    assert!(table.log.events("leave").is_empty());
}
