//! Sandbox, in a real window and with real keys and a real pointer.

use serde_json::{Value, json};

use crate::support::{Mouse, Player, Relay, User, Window, list, number, wait_for};

/// The first vehicle of this seed starts here, at the left end of a clear lane, in metres.
const SEED: u64 = 7;
const START: (f64, f64) = (12.0, 24.0);
/// Two places in the window, either side of the vehicle.
const PROBES_PX: [(u16, u16); 2] = [(130, 200), (330, 200)];

/// From the yard to the window, while the camera is at rest.
struct Lens {
    origin: (f64, f64),
    px_per_metre: f64,
}

impl Lens {
    fn point(&self, window: &Window, (x, y): (f64, f64)) {
        let (left, top) = PROBES_PX[0];
        let px = |from: u16, metres: f64| (f64::from(from) + metres * self.px_per_metre) as u16;
        window.point(px(left, x - self.origin.0), px(top, y - self.origin.1));
    }
}

fn real(value: &Value) -> f64 {
    value.as_str().unwrap_or_else(|| panic!("{value} is no fixed-point number")).parse().unwrap()
}

/// What is in the taken slots of one of the world's lists.
fn items<'a>(state: &'a Value, name: &str) -> Vec<&'a Value> {
    list(&state["world"][name])
        .iter()
        .map(|slot| &slot["item"])
        .filter(|it| !it.is_null())
        .collect()
}

/// The group of the body in a slot.
fn group<'a>(state: &'a Value, body: &Value) -> &'a Value {
    let group = &state["world"]["bodies"][number(body) as usize]["item"]["group"];
    &state["world"]["groups"][number(group) as usize]["item"]
}

impl Player<'_> {
    fn yard(&self, tick: u64) -> Value {
        self.user.state(&self.log, tick)
    }

    /// Clicks, and returns the plan that is sent.
    fn builds(&self) -> Value {
        let tick = self.cause(|window| window.click(Mouse::Left), |it| it.get("Build").is_some());
        let sent = self.log.events("do").into_iter().rfind(|event| event["tick"] == tick);
        // The window has then drawn it, too.
        self.log.play_on(3);
        sent.unwrap()["do"]["Build"].take()
    }

    /// Drops a crate at each probe, which shows where the window's pixels are in the yard.
    fn drops_crates(&self) -> (Lens, [(f64, f64); 2]) {
        self.window.press("1");
        let places = PROBES_PX.map(|(x, y)| {
            self.window.point(x, y);
            let site = self.builds()["site"]["Ground"].take();
            [0, 1].map(|axis| number(&site[axis]) as f64 / 10.0).into()
        });
        let [left, right]: [(f64, f64); 2] = places;
        let px_per_metre = f64::from(PROBES_PX[1].0 - PROBES_PX[0].0) / (right.0 - left.0);
        (Lens { origin: left, px_per_metre }, places)
    }

    fn faces_right(&self, lens: &Lens) {
        lens.point(&self.window, (START.0 + 12.0, START.1));
        self.cause(|window| window.hold_button(Mouse::Right), |it| it.get("Face").is_some());
        self.log.play_on(30);
        self.sends(|window| window.release_button(Mouse::Right), json!({"Turn": "None"}));
    }
}

#[test]
fn one_player_welds_a_plough_and_tows_a_crate_and_another_joins_while_the_rope_is_taut() {
    let user = User::new();
    // At this rate the lane takes over ten seconds to drive, which is ample for a process to join.
    let room = format!("sandbox --set bodies=0 --seed {SEED} --rate 10 --check-every 5");
    let relay = Relay::start(&user, &room);
    let ada = Player::join(&user, &relay, "sandbox");
    // The camera is at rest only once the help and the offer of bots have faded.
    ada.log.play_on(220);
    let (lens, [load, spare]) = ada.drops_crates();
    ada.faces_right(&lens);

    lens.point(&ada.window, spare);
    ada.window.hold("r");
    ada.cause(|window| window.click(Mouse::Left), |it| it.get("Remove").is_some());
    ada.window.release("r");

    // The blade goes across the nose, and a wing on its end.
    ada.window.press("2");
    for (joint, at) in [(1, (1.6, 0.0)), (2, (1.6, 2.0))] {
        ada.window.click(Mouse::WheelUp);
        lens.point(&ada.window, (START.0 + at.0, START.1 + at.1));
        let plan = ada.builds();
        assert!(plan["item"] == "Beam" && plan["joint"] == joint && plan["site"]["On"].is_array());
    }

    ada.window.press("4");
    lens.point(&ada.window, load);
    let hooked = ada.cause(|window| window.press("e"), |it| it.get("Grapple").is_some());
    let driving = ada.sends(|window| window.hold("w"), json!({"Drive": "Forward"}));
    ada.log.play_on(15);
    let bots = relay.bots("sandbox --count 1");
    let joined = number(&ada.log.await_event("join", 2)["tick"]);
    ada.log.play_on(15);
    ada.sends(|window| window.release("w"), json!({"Drive": "Stop"}));

    let (before, after) = (ada.yard(hooked), ada.yard(joined));
    let (vehicle, rope) = (&after["drivers"][0]["vehicle"][0], items(&after, "ropes")[0]);
    let welds = items(&before, "welds");
    assert_eq!(welds.len(), 2);
    assert!(welds.iter().all(|it| group(&after, &it["bodies"][0]) == group(&after, vehicle)));
    assert!(real(&rope["impulse"]) > 0.0, "{rope} is slack, {} ticks on", joined - driving);
    let towed = |state| real(&group(state, &rope["ends"][1]["body"])["centre"]["x"]);
    assert!((towed(&before) - load.0).abs() < 0.5 && towed(&after) > load.0 + 2.0);

    let released = ada.sends(|window| window.click(Mouse::Left), json!("Release"));
    assert_eq!(ada.yard(released)["drivers"][0]["rope"], Value::Null);
    ada.cause(|window| window.click(Mouse::Left), |it| it["Laser"].is_u64());

    let newcomer = &Relay::dismiss(bots)[0];
    let agreed = wait_for("its checks", || ada.log.agreement_with(newcomer).into_iter().max());
    assert!(number(&newcomer["first_tick"]) <= joined && agreed > joined);
    ada.quits();
}
