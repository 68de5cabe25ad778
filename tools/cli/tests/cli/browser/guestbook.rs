//! An author's own program, as a page: the kit's guestbook.

use std::fs;

use serde_json::json;

use super::{Chromium, Tab, built_page};
use crate::support::{Relay, User, wait_for};

/// Serves a copy of the page, which a test can damage.
fn serve(user: &User) -> Relay<'_> {
    let built = built_page("TICKWIRE_TEST_GUESTBOOK", "tools/kit", &["--example", "guestbook"]);
    user.spawn(&mut user.command("cp", &format!("-r {built} web"))).wait().success();
    Relay::start(user, "--web web")
}

fn open<'a>(tab: Tab<'a>, relay: &Relay) -> Tab<'a> {
    tab.open(&format!("http://{}/#room=guestbook&game=guestbook&home=Lima", relay.listen))
}

#[test]
fn it_has_its_own_title_picture_font_and_music_and_its_field_gets_every_letter() {
    const SPIES: &str = "
        const { start } = AudioBufferSourceNode.prototype, canvas = CanvasRenderingContext2D.prototype, { fillText } = canvas;
        AudioBufferSourceNode.prototype.start = function (when) { window.isHeard = true; start.call(this, when); };
        canvas.fillText = function (text, ...rest) { if (text.endsWith('(Lima)')) window.font = this.font; fillText.call(this, text, ...rest); };";
    let user = User::new();
    let (relay, chromium) = (serve(&user), Chromium::start(&user));
    let tab = open(chromium.tab().prepare(SPIES), &relay);
    tab.join();
    tab.await_true("document.title == 'The Guestbook' && /stamp.png$/.test(document.querySelector('link[rel=icon]').href)");
    assert_eq!(tab.run("document.getElementById('shortcuts').offsetParent"), json!(null));
    tab.await_true("'' + document.querySelector('canvas').getContext('2d').getImageData(500, 60, 1, 1).data == '192,57,43,255'");

    tab.press("Enter");
    for letter in "hello my pal".chars() {
        let code = if letter == ' ' {
            "Space".into()
        } else {
            format!("Key{}", letter.to_ascii_uppercase())
        };
        for kind in ["keyDown", "keyUp"] {
            tab.call(
                "Input.dispatchKeyEvent",
                json!({"type": kind, "code": code, "key": letter, "text": letter}),
            );
        }
    }
    tab.call("Input.insertText", json!({"text": " é"}));
    tab.press("Enter");
    tab.await_drawn("hello my pal é (Lima)");
    tab.await_true("window.isHeard && window.font.includes('file-')");

    tab.call(
        "Page.setDownloadBehavior",
        json!({"behavior": "allow", "downloadPath": user.path("")}),
    );
    tab.press("KeyS");
    let saved =
        wait_for("the saved game", || fs::read_to_string(user.path("guestbook.jsonl")).ok());
    assert_eq!(saved.lines().count(), 2);

    // On a French keyboard, the key in the place of A has a Q on it.
    tab.await_drawn("A");
    for kind in ["rawKeyDown", "keyUp"] {
        tab.call("Input.dispatchKeyEvent", json!({"type": kind, "code": "KeyA", "key": "q"}));
    }
    assert_eq!(relay.log("annex").await_event("join", 1)["data"], "Lima");
    tab.await_true("written.length > 0 && !written.some(it => it.text == 'A')");
    tab.press("KeyX");
    tab.await_text("You have left the room");
}

#[test]
fn a_missing_or_damaged_file_is_named() {
    let user = User::new();
    let (relay, chromium) = (serve(&user), Chromium::start(&user));
    let mut files = fs::read_dir(user.path("web")).unwrap().map(|file| file.unwrap().path());
    let tune = files.find(|path| path.to_str().unwrap().ends_with("tune.ogg")).unwrap();
    fs::write(&tune, "OggS, and then nothing").unwrap();
    let tab = open(chromium.tab(), &relay);
    tab.await_text("Cannot load tune.ogg: it is damaged");
    fs::remove_file(tune).unwrap();
    tab.reload();
    tab.await_text("Cannot load tune.ogg: the relay answered with status 404");
}
