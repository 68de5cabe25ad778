//! The menu and the sound, in real windows and with real key presses.

use crate::support::{Relay, Signal, Stream, User, Window, list, wait_for, wait_until};

/// Hosting from the menu listens here too.
const OWN_RELAY: &str = "--listen 127.0.0.1:0 --inspect 127.0.0.1:0";
const IN_GAME: &str = "snake - Tickwire";
/// A second of two channels of 32-bit samples.
const SECOND_BYTES: usize = 48_000 * 2 * 4;

/// Goes down the open menu to `entry`. The window's title names the one in focus.
fn go_to(window: &Window, entry: &str) {
    loop {
        let title = wait_for("the menu", || Some(window.title()).filter(|it| it.contains("menu")));
        if title.ends_with(entry) {
            return;
        }
        window.press("Down");
        // The words after "Nearby" also change by themselves, when a game is found.
        let focus = |title: &str| title.split_inclusive("Nearby").next().map(str::to_owned);
        wait_until("the focus to move", || focus(&window.title()) != focus(&title));
    }
}

fn write(window: &Window, text: &str) {
    let keys = text.chars().map(|character| match character {
        '.' => "period".to_owned(),
        ':' => "colon".to_owned(),
        _ => character.to_string(),
    });
    window.press(&format!("Delete {}", Vec::from_iter(keys).join(" ")));
}

/// The log in `folder` that shows `name` joining.
fn log_with(user: &User, folder: &str, name: &str) -> Stream {
    wait_for(&format!("{name} to join"), || {
        let files = std::fs::read_dir(user.path(folder)).ok()?;
        let mut logs = files.map(|file| Stream::at(file.unwrap().path()));
        logs.find(|log| log.events("join").iter().any(|event| event["join"] == name))
    })
}

#[test]
fn a_player_takes_a_name_plays_bots_joins_an_address_and_is_remembered() {
    let user = User::new();
    let relay = Relay::start(&user, "");
    let window = Window::open(&user, &format!("play {OWN_RELAY} --logs own --record first --json"));
    Stream::at(user.path("first")).await_line("check", 1);
    window.press("Escape");
    go_to(&window, "Name");
    write(&window, "miraq");
    window.press("BackSpace");
    go_to(&window, "bots");
    window.press("Return");
    window.await_title(IN_GAME);
    let against_bots = log_with(&user, "own", "mira");
    against_bots.await_event("join", 6);

    let frozen = Relay::start(&user, "--logs frozen");
    frozen.process.signal(Signal::SIGSTOP);
    window.press("Escape");
    go_to(&window, "Join");
    write(&window, &frozen.listen.to_string());
    window.press("Return");
    window.process.says("could not reach");
    window.await_title("Join");
    against_bots.await_event("leave", 6);
    assert!(against_bots.events("leave").iter().all(|event| event["leave"] == "quit"));

    write(&window, &relay.listen.to_string());
    window.press("Return");
    window.await_title(IN_GAME);
    let log = relay.log("snake");
    assert_eq!(log.await_event("join", 1)["join"], "mira");
    let first = window.quit_with("q Return").json();
    assert!(first["name"] == "player" && first["seat"].is_null(), "{first}");
    assert!(Stream::at(user.path("first")).events("join").is_empty());

    for (options, name) in [("--name bo", "bo"), ("", "mira")] {
        let window = Window::open(&user, &format!("play {OWN_RELAY} --json {options}"));
        assert_eq!(window.quit_with("q Return").json()["name"], name);
    }
}

#[test]
fn a_player_starts_a_guarded_room_on_a_relay_and_another_finds_it_in_the_list() {
    let user = User::new();
    let relay = Relay::start(&user, "--idle-time 100ms");
    relay.visit("--room old");
    relay.process.says("the room has left memory room=old");
    let browsing = |name: &str| {
        let window = Window::open(&user, &format!("play --connect {} --name {name}", relay.listen));
        window.press("Escape");
        go_to(&window, "Rooms");
        window.press("Return");
        window.await_title("Snake, 0 of 32");
        window
    };
    let host = browsing("ada");
    go_to(&host, "Game");
    host.press("Right");
    go_to(&host, "New room");
    host.press("Return");
    host.await_title("Room name");
    write(&host, "old");
    go_to(&host, "Password");
    write(&host, "sesame");
    host.press("Return");
    host.await_title("Room name");
    write(&host, "cove");
    host.press("Return");
    assert_eq!(relay.await_players("cove", 1)["has_password"], true);

    let friend = browsing("bo");
    friend.press("Right");
    friend.await_title("Pirates in cove, 1 of 64, password");
    friend.press("Return");
    friend.await_title("Password");
    write(&friend, "sesame");
    friend.press("Return");
    assert_eq!(relay.log("cove").await_event("join", 2)["join"], "bo");
}

#[test]
fn a_player_starts_a_room_with_settings_and_another_gets_there_by_quick_play() {
    let user = User::new();
    let relay = Relay::start(&user, "");
    let [host, stranger] = ["ada", "bo"].map(|name| {
        let window = Window::open(&user, &format!("play duel {OWN_RELAY} --name {name}"));
        window.press("Escape");
        go_to(&window, "Join");
        write(&window, &relay.listen.to_string());
        window.press("Down Return");
        window
    });
    go_to(&host, "New room");
    host.press("Return");
    write(&host, "ring");
    go_to(&host, "Value");
    write(&host, "12");
    go_to(&host, "Start");
    host.press("Return Up Up");
    write(&host, "5");
    host.press("Down Down Return");
    assert_eq!(relay.await_players("ring", 1)["header"]["settings"]["lives"], 5);
    go_to(&stranger, "Quick play");
    stranger.press("Return");
    assert_eq!(relay.await_players("ring", 2)["players"][1]["name"], "bo");
}

#[test]
fn a_friend_can_join_the_address_that_a_host_is_shown() {
    let user = User::new();
    let window = Window::open(&user, &format!("play {OWN_RELAY} --logs own --name ada"));
    window.press("Escape");
    go_to(&window, "friends");
    window.press("Return");
    let address = window.process.says("Friends choose snake and join ");
    assert!(address.starts_with("127.0.0.1:"), "{address}");
    let log = log_with(&user, "own", "ada");
    let friend = user.run(&format!("bots snake --connect {address} --count 1 --seconds 1 --json"));
    assert_eq!(list(&friend.success().json()["bots"])[0]["seat"], 1);
    log.await_event("join", 2);
    go_to(&window, "Quit");
    window.quit_with("Return");
}

#[test]
fn eating_is_heard_unless_muted_and_mute_is_remembered() {
    let user = User::new();
    let samples = |file: &str| std::fs::read(user.path(file)).unwrap_or_default();
    let is_silent = |file| samples(file).iter().all(|&byte| byte == 0);
    // The player only watches, so the bots' bites are all that there is to hear.
    let watch = |file: &str| {
        let options = format!("play {OWN_RELAY} --bots 5 --rate 30 --seed 1 --record {file}.log");
        let mut command = user.tickwire(&options);
        Window::of(&user, command.env("SDL_AUDIODRIVER", "disk").env("SDL_DISKAUDIOFILE", file))
    };

    let window = watch("loud");
    wait_until("a bite to be heard", || !is_silent("loud"));
    window.quit_with("m q Return");

    let window = watch("muted");
    let log = Stream::at(user.path("muted.log"));
    let length = |check: usize| -> usize {
        let tick = log.await_line("check", check)["check"].as_u64().unwrap();
        let snakes = user.state(&log, tick)["snakes"].take();
        list(&snakes).iter().map(|snake| list(&snake["body"]).len()).sum()
    };
    // Bots may sit down before the recording starts, so their joins cannot be counted.
    let mut checks = 1..;
    wait_until("the bots to sit", || {
        let tick = log.await_line("check", checks.next().unwrap())["check"].as_u64().unwrap();
        list(&user.state(&log, tick)["snakes"]).len() == 5
    });
    let at_first = length(checks.next().unwrap());
    wait_until("a bot to eat", || length(checks.next().unwrap()) > at_first);
    let so_far = samples("muted").len();
    wait_until("the device to play on", || samples("muted").len() > so_far + SECOND_BYTES / 2);
    assert!(is_silent("muted"));
    window.press("m");
    wait_until("a bite to be heard again", || !is_silent("muted"));
    window.quit_with("q Return");
}

#[test]
fn a_game_on_the_network_is_joined_from_the_menu() {
    let (user, place) = (User::new(), crate::peers::on_loopback());
    let _others = user.start(&format!("bots pirates {place} --room cove --record theirs"));
    let theirs = Stream::at(user.path("theirs"));
    theirs.await_event("join", 1);
    let beacons = place.trim_start_matches("--lan");
    let window = Window::open(&user, &format!("play {OWN_RELAY} {beacons} --name mira"));
    window.press("Escape");
    go_to(&window, "Nearby: Pirates in cove, 1 playing");
    window.press("Return");
    assert_eq!(theirs.await_event("join", 2)["join"], "mira");
    window.await_title("pirates (cove) - Tickwire");
    window.quit_with("q Return");
    assert_eq!(theirs.await_event("leave", 1)["leave"], "quit");
}
