//! What a relay serves over HTTP, and to whom.

use std::fs;
use std::net::TcpStream;

use serde_json::json;

use crate::support::{Answer, Relay, User, list, wait_for};

const UPGRADE: [&str; 4] = [
    "Connection: Upgrade",
    "Upgrade: websocket",
    "Sec-WebSocket-Version: 13",
    "Sec-WebSocket-Key: dGlja3dpcmUgcmVsYXkgMQ==",
];

#[test]
fn the_page_says_how_to_get_the_client_until_its_files_appear() {
    let user = User::new();
    let relay = Relay::start(&user, "--web site");
    assert_eq!(
        relay.process.says("Browsers open "),
        format!("http://{}/#room=snake&game=snake&key={}", relay.listen, relay.key())
    );
    // One connection serves them all, as a browser's does.
    let socket = TcpStream::connect(relay.listen).unwrap();
    let get = |path: &str, headers: &[&str]| Answer::on(&socket, path, headers);
    let page = get("/", &[]).body;
    assert!(page.contains("tools/web") && page.contains(&format!("--connect {}", relay.listen)));

    fs::create_dir(user.path("site")).unwrap();
    for name in ["index.html", "game.wasm", "game.wasm.gz", "game.wasm.br"] {
        user.write(&format!("site/{name}"), name);
    }
    let page = get("/?from=a-friend", &["Accept-Encoding: gzip"]);
    assert_eq!((page.body.as_str(), page.header("content-encoding")), ("index.html", None));
    assert_eq!(page.header("x-content-type-options"), Some("nosniff"));
    let connections = format!("connect-src 'self' https://127.0.0.1:{}", relay.listen.port() + 1);
    assert!(page.header("content-security-policy").unwrap().ends_with(&connections), "{page:?}");
    for (accepted, file, encoding) in [
        ("identity", "game.wasm", None),
        ("gzip, deflate, br", "game.wasm.br", Some("br")),
        ("br;q=0, gzip;q=0.5", "game.wasm.gz", Some("gzip")),
    ] {
        let wasm = get("/game.wasm", &[&format!("Accept-Encoding: {accepted}")]);
        assert_eq!((wasm.body.as_str(), wasm.header("content-encoding")), (file, encoding));
        assert_eq!(wasm.header("content-type"), Some("application/wasm"));
    }

    let known = format!("If-None-Match: {}", page.header("etag").unwrap());
    assert_eq!(get("/", &[&known]).status, 304);
    user.write("site/index.html", "built again");
    assert_eq!(get("/", &[&known]).body, "built again");
}

#[test]
fn no_path_leaves_the_folder() {
    let user = User::new();
    fs::create_dir_all(user.path("site/inner")).unwrap();
    for name in ["outside", "site/.hidden", "site/inner/file", "site/file"] {
        user.write(name, "text");
    }
    std::os::unix::fs::symlink(user.path("outside"), user.path("site/link")).unwrap();
    let relay = Relay::start(&user, "--web site");
    assert_eq!(Answer::to(relay.listen, "/file", &[]).body, "text");
    let absolute = format!("/{}", user.path("outside").display());
    let above = ["/../outside", "/%2e%2e/outside", "/..%2foutside", "/..\\outside", "/.."];
    let within = ["/link", "/.hidden", "/inner", "/inner/file", "/file%00", &absolute];
    for path in above.into_iter().chain(within) {
        assert_eq!(Answer::to(relay.listen, path, &[]).status, 404, "{path}");
    }
}

#[test]
fn rooms_are_listed_busiest_first() {
    let user = User::new();
    let relay = Relay::start(&user, "--seed 7");
    assert_eq!(Answer::to(relay.listen, "/healthz", &[]).body, "ok\n");
    let _bots = user.start(&format!("bots --connect http://{}/#room=den&game=space", relay.listen));
    let rooms = wait_for("a player in the list", || {
        let rooms = Answer::to(relay.listen, "/rooms", &[]).json()["rooms"].take();
        (!list(&rooms[0]["players"]).is_empty()).then_some(rooms)
    });
    let [busiest, standing] = list(&rooms) else { panic!("{rooms}") };
    let [player] = list(&busiest["players"]) else { panic!("{busiest}") };
    assert!(player["seat"] == 0 && player["name"] == "bot-1", "{player}");
    assert!(busiest["room"] == "den" && busiest["game"] == "space", "{busiest}");
    assert!(standing["players"] == json!([]) && busiest["spectators"] == 0, "{busiest}");
    assert!(busiest["standing"] == false && standing["standing"] == true, "{rooms}");
    assert!(standing["header"]["tickwire"] == 1 && standing["header"]["seed"] == 7, "{standing}");
}

#[test]
fn a_page_from_another_origin_is_kept_out_unless_it_is_allowed() {
    let user = User::new();
    let options =
        "--web . --allow-origin http://friend.example --public-url https://games.example/play";
    let relay = Relay::start(&user, options);
    assert_eq!(
        relay.process.says("Browsers open "),
        format!("https://games.example/play/#room=snake&game=snake&key={}", relay.key())
    );
    let (own, next_door) =
        (format!("http://{}", relay.listen), format!("http://{}", relay.inspect));
    for (origin, is_allowed) in [
        (own.as_str(), true),
        ("http://friend.example", true),
        ("https://games.example", true),
        (next_door.as_str(), false),
        ("http://elsewhere.example", false),
        ("null", false),
    ] {
        let header = format!("Origin: {origin}");
        let socket = Answer::to(relay.listen, "/any/path", &[&UPGRADE[..], &[&header]].concat());
        assert_eq!(socket.status, if is_allowed { 101 } else { 403 }, "{origin}");
        for path in ["/rooms", "/transport"] {
            let json = Answer::to(relay.listen, path, &[&header]);
            assert_eq!(json.status, if is_allowed { 200 } else { 403 }, "{origin}");
            assert_eq!(json.header("access-control-allow-origin"), is_allowed.then_some(origin));
        }
    }
    relay.process.says("--allow-origin http://elsewhere.example");

    user.write("index.html", "a page");
    let page = Answer::to(relay.listen, "/", &[]);
    let framers = "frame-ancestors 'self' http://friend.example https://games.example;";
    assert!(page.header("content-security-policy").unwrap().contains(framers), "{page:?}");
}

#[test]
fn a_strangers_name_for_loopback_is_refused() {
    let user = User::new();
    let relay = Relay::start(&user, "");
    let (host, origin) = ("Host: rebound.example", "Origin: http://rebound.example");
    let json = Answer::to(relay.listen, "/rooms", &[host]);
    assert!(json.status == 403 && json.body.contains("--public-url"), "{json:?}");
    let socket = Answer::to(relay.listen, "/", &[&UPGRADE[..], &[host, origin]].concat());
    assert_eq!((socket.status, Answer::to(relay.inspect, "/", &[host]).status), (403, 403));
    assert_eq!(Answer::to(relay.listen, "/rooms", &["Host: localhost"]).status, 200);
}
