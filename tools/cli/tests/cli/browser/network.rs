//! What lies between a page and its relay.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::thread;

use serde_json::{Value, json};
use tickwire::Game;
use tickwire_games::space::Space;
use tickwire_protocol::wire::limits::MAX_PART_BYTES;

use super::{Chromium, Tab, Table, page_folder};
use crate::support::{Proxy, Relay, Signal, User, lasting_address, number, wait_for, wait_until};

const MAX_START_MS: f64 = 3000.0;

/// Presses the space bar as soon as the page says to, and notes when the player has a seat.
const HURRY: &str = "
    const timer = setInterval(() => {
        const says = words => written.some(it => it.text == words);
        if (says('press space to join')) dispatchEvent(new KeyboardEvent('keydown', { code: 'Space' }));
        if (says('playing')) window.playingAfterMs = performance.now(), clearInterval(timer);
    }, 20);";

/// What the relay says of its WebTransport.
fn transport(user: &User, table: &Table) -> Value {
    let mut wget = user.command("wget", &format!("-qO- {}", table.url("transport")));
    user.spawn(&mut wget).wait().success().json()
}

/// A tab whose WebTransport goes through a UDP proxy.
fn behind_proxy<'a>(
    chromium: &'a Chromium,
    transport: &Value,
    loss_percent: u32,
) -> (Tab<'a>, Proxy) {
    let relay = SocketAddr::from(([127, 0, 0, 1], number(&transport["port"]) as u16));
    let proxy = Proxy::start(relay, 60, 25, loss_percent);
    let detour = format!(
        "window.WebTransport = class extends WebTransport {{
            constructor(_, options) {{ super('https://{}/', options); }}
        }};",
        proxy.address
    );
    let tab = chromium.tab().prepare(&detour);
    // The page's policy names the relay's own port, and would bar the proxy's.
    tab.call("Page.setBypassCSP", json!({"enabled": true}));
    (tab, proxy)
}

/// A busy machine can make any one load slow, so it is the quickest that counts.
#[track_caller]
fn assert_starts_in_time(tab: &Tab) {
    wait_until("a load that is playing within 3 s", || {
        let taken_ms = wait_for("the page to play", || tab.run("window.playingAfterMs").as_f64());
        println!("playing after {taken_ms:.0} ms");
        if taken_ms >= MAX_START_MS {
            tab.run("addEventListener('pagehide', () => localStorage.clear())");
            tab.reload();
        }
        taken_ms < MAX_START_MS
    });
}

#[test]
fn webtransport_holds_through_loss_reordering_and_a_snapshot_in_parts() {
    let user = User::new();
    // A saved game with a crowd, whose ships stay although their players never come.
    let header = json!({"tickwire": 1, "room": "space", "game": "space", "rules": Space::RULES,
        "rate": 30, "seats": 255, "check_every": 5, "grace_ms": 600_000});
    let joins = Vec::from_iter((0..240).map(|seat| json!({"seat": seat, "join": "idle"})));
    user.write("crowd", format!("{header}\n{}\n", json!({"tick": 1, "events": joins})));
    let table = Table::start(&user, "space", "--from crowd");
    let chromium = Chromium::start(&user);
    let (tab, proxy) = behind_proxy(&chromium, &transport(&user, &table), 10);
    let tab = tab.open(&table.url("#carrier=webtransport"));
    tab.join();
    table.steer(&tab);

    let account = table.await_agreement(&tab);
    assert!(account["carrier"] == "WebTransport" && account["reconnects"] == 0, "{account}");
    let snapshots = table.log.lines("snapshot");
    let loaded = snapshots.iter().find(|line| line["snapshot"] == account["first_tick"]).unwrap();
    let loaded_bytes = loaded["data"].as_str().unwrap().len() * 3 / 4;
    assert!(loaded_bytes > 2 * MAX_PART_BYTES, "the snapshot had {loaded_bytes} bytes");
    assert!(proxy.stop().0 > 0, "the proxy lost nothing");
    table.compare_with_bots(&[account]);
}

#[test]
fn with_udp_blocked_the_page_falls_back_in_time() {
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "snake", ""), Chromium::start(&user));
    let (tab, proxy) = behind_proxy(&chromium, &transport(&user, &table), 100);
    let tab = tab.prepare(HURRY).open(&table.url(""));
    assert_starts_in_time(&tab);
    assert_eq!(table.await_agreement(&tab)["carrier"], "WebSocket");
    assert!(proxy.stop().0 > 0, "WebTransport was never tried");
}

#[test]
fn on_plain_http_under_a_prefix_the_page_plays_in_time_and_copies_its_link() {
    let user = User::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let page = format!("http://games.test:{}/play/", listener.local_addr().unwrap().port());
    let table = Table::start(&user, "snake", &format!("--public-url {page}"));
    reverse_proxy(listener, "/play/", table.relay.listen);
    let chromium = Chromium::start(&user);
    let tab = chromium.tab().prepare(HURRY).open(&page);
    assert_starts_in_time(&tab);
    assert_eq!(tab.run("[isSecureContext, 'clipboard' in navigator]"), json!([false, false]));
    assert_eq!(table.await_agreement(&tab)["carrier"], "WebSocket");

    tab.press("Escape");
    tab.await_element("#rooms a");
    // The word shows only for a moment.
    wait_until("the link to be copied", || {
        tab.click("#copy");
        tab.run("document.body.innerText.includes('Copied')") == true
    });
    tab.click("#room");
    tab.call("Input.dispatchKeyEvent", json!({"type": "keyDown", "commands": ["paste"]}));
    assert_eq!(
        tab.run("document.activeElement.value"),
        format!("{page}#room=snake&game=snake&key={}", table.relay.key())
    );
}

/// Passes on what is asked for under `prefix`, without it, and nothing else.
fn reverse_proxy(listener: TcpListener, prefix: &str, relay: SocketAddr) {
    const MAX_CONNECTIONS: usize = 256;
    let wanted = format!("GET {prefix}");
    thread::spawn(move || {
        for mut front in listener.incoming().take(MAX_CONNECTIONS).flatten() {
            let Ok(mut back) = TcpStream::connect(relay) else { return };
            let (mut from, mut to) = (back.try_clone().unwrap(), front.try_clone().unwrap());
            thread::spawn(move || (std::io::copy(&mut from, &mut to), to.shutdown(Shutdown::Both)));
            let wanted = wanted.clone();
            thread::spawn(move || {
                let mut buffer = [0; 4096];
                while let Ok(length @ 1..) = front.read(&mut buffer) {
                    let _ = match buffer[..length].strip_prefix(wanted.as_bytes()) {
                        Some(rest) => back.write_all(&[b"GET /", rest].concat()),
                        None if buffer.starts_with(b"GET ") => break,
                        None => back.write_all(&buffer[..length]),
                    };
                }
                back.shutdown(Shutdown::Both)
            });
        }
    });
}

#[test]
fn webtransport_is_chosen_and_a_renewed_certificate_drops_nobody() {
    let user = User::new();
    let (table, chromium) =
        (Table::start(&user, "snake", "--renew-every 2000"), Chromium::start(&user));
    let tab = chromium.tab().open(&table.url(""));
    // On a busy machine WebSocket may win a race that it would otherwise lose.
    let await_webtransport = || {
        wait_until("WebTransport to be chosen", || {
            tab.await_drawn("bot-1");
            tab.account()["carrier"] == "WebTransport" || (tab.reload(), false).1
        });
    };
    await_webtransport();
    tab.join();

    let first = transport(&user, &table)["hashes"].take();
    wait_until("every certificate to be replaced", || {
        let hashes = transport(&user, &table)["hashes"].take();
        hashes.as_array().unwrap().iter().all(|hash| !first.as_array().unwrap().contains(hash))
    });
    table.steer(&tab);
    let account = table.await_agreement(&tab);
    assert!(account["carrier"] == "WebTransport" && account["reconnects"] == 0, "{account}");
    tab.reload();
    await_webtransport();
}

#[test]
fn a_page_of_another_origin_is_let_in_only_if_allowed() {
    let user = User::new();
    let stranger = Relay::start(&user, "");
    let origin = format!("http://{}", stranger.listen);
    let chromium = Chromium::start(&user);
    let tab = chromium.tab();
    // It stands for a site that sets no limits on its own scripts.
    tab.call("Page.setBypassCSP", json!({"enabled": true}));
    let tab = tab.open(&format!("{origin}/healthz"));

    for (options, is_allowed) in
        [(String::new(), false), (format!("--allow-origin {origin}"), true)]
    {
        let user = User::new();
        let table = Table::start(&user, "snake", &options);
        let outcomes = tab.run(&format!(
            "{{ const {{ port, hashes }} = {}, relay = '{}';
                const serverCertificateHashes = hashes.map(hash => ({{
                    algorithm: 'sha-256', value: Uint8Array.from(hash.match(/../g), it => parseInt(it, 16))
                }}));
                const session = new WebTransport(`https://127.0.0.1:${{port}}/`, {{ serverCertificateHashes }});
                session.closed.catch(() => {{}});
                Promise.allSettled([
                    session.ready,
                    new Promise((onopen, onerror) => Object.assign(new WebSocket(`ws://${{relay}}/`), {{ onopen, onerror }})),
                    fetch(`http://${{relay}}/rooms`),
                ]).then(all => all.map(it => it.status == 'fulfilled')) }}",
            transport(&user, &table),
            table.relay.listen
        ));
        assert_eq!(outcomes, json!(vec![is_allowed; 3]), "with {options:?}");
    }
}

#[test]
fn a_relay_that_has_gone_is_named_and_the_page_goes_on_when_it_is_back() {
    let user = User::new();
    let table = Table::at(&user, lasting_address(), "snake", "");
    let chromium = Chromium::start(&user);
    // The page's clock can be put forward, past the minute for which a client tries by itself.
    let clock = "const now = performance.now.bind(performance); window.skippedMs = 0;
                 performance.now = () => now() + skippedMs;";
    let tab = chromium.tab().prepare(clock).open(&table.url(""));
    let seat = tab.join();
    let listen = table.relay.listen;
    table.relay.process.stop(Signal::SIGTERM);
    tab.await_drawn("connection lost");
    tab.run("skippedMs = 61000");
    tab.await_text("The relay does not answer");

    let mut again = user.tickwire(&format!("relay --listen {listen} --inspect 127.0.0.1:0 --web"));
    let _relay = user.spawn(again.arg(page_folder()));
    tab.await_true("!document.body.innerText.includes('The relay does not answer')");
    assert_eq!(tab.await_seat(), seat);
}

#[test]
fn a_browser_s_own_limit_on_datagrams_is_obeyed_in_both_directions() {
    let user = User::new();
    let table = Table::start(&user, "sandbox", "--set bodies=300");
    table.log.await_line("snapshot", 1);
    let chromium = Chromium::start(&user);
    let (tab, proxy) = behind_proxy(&chromium, &transport(&user, &table), 0);
    let limit = "Object.defineProperty(WebTransportDatagramDuplexStream.prototype, 'maxDatagramSize', { value: 1024 });
        window.largest = 0;
        const note = bytes => (largest = Math.max(largest, bytes?.length ?? 0));
        const [{ write }, { read }] = [WritableStreamDefaultWriter.prototype, ReadableStreamDefaultReader.prototype];
        WritableStreamDefaultWriter.prototype.write = function (bytes) { return note(bytes), write.call(this, bytes); };
        ReadableStreamDefaultReader.prototype.read = async function () {
            const chunk = await read.call(this);
            return note(chunk.value), chunk;
        };";
    let tab = tab.prepare(limit).open(&table.url("#carrier=webtransport"));
    tab.await_drawn("press space to join");
    let account = table.await_agreement(&tab);
    assert!(number(&account["first_tick"]) > 0 && number(&tab.run("largest")) <= 1024, "{account}");
    assert!(proxy.stop().1 > 500);
}
