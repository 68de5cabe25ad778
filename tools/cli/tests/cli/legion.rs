//! Legion, in a real window and with a real pointer.

use crate::support::{Mouse, Relay, User, Window, number, wait_for, wait_until};

#[test]
fn a_player_selects_an_army_and_orders_it_about_beside_bots() {
    let user = User::new();
    let relay = Relay::start(&user, "legion --check-every 5");
    let bots = relay.bots("legion --count 2");
    let log = relay.log("legion");
    log.await_event("join", 2);
    let options = format!("play legion --connect {} --name ada --json", relay.listen);
    let window = Window::open(&user, &options);
    window.press("space");
    let seat = log.await_event("join", 3)["seat"].take();
    let orders = || {
        let own = log.events("do").into_iter().filter(|event| event["seat"] == seat);
        Vec::from_iter(own.map(|mut event| event["do"].take()))
    };
    // The army comes selected, so this shows when the window has it.
    wait_until("the army to halt", || {
        window.press("h");
        orders().iter().any(|order| order["halt"].is_object())
    });

    // An empty group deselects, so the order that follows is for those in the box.
    window.press("9");
    window.point(15, 50);
    window.hold_button(Mouse::Left);
    window.point(460, 320);
    window.release_button(Mouse::Left);
    window.point(240, 120);
    window.click(Mouse::Right);
    window.hold("shift");
    window.point(300, 150);
    window.click(Mouse::Right);
    window.release("shift");
    let [first, second] = wait_for("two orders", || {
        let legs =
            orders().into_iter().filter_map(|it| it.get("move").or(it.get("attack")).cloned());
        <[_; 2]>::try_from(Vec::from_iter(legs)).ok()
    });
    assert!(first["queue"] == false && second["queue"] == true, "{first}, {second}");
    assert_eq!(first["units"], second["units"]);

    log.play_on(10);
    let account = window.quit_with("q Return").json();
    assert!(!log.agreement_with(&account).is_empty() && number(&account["repairs"]) == 0);
    Relay::dismiss(bots);
    user.verify(&log);
}
