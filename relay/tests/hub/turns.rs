//! When a driver that serves a crowd takes its turns.

use std::time::Duration;

use tickwire_relay::{Count, Output};

use crate::support::{FRIEND, Relay, hello};

/// The driver's pause between two turns, while no tick is due.
const PAUSE: Duration = Duration::from_micros(6250);

/// Takes turns for two seconds with a room at each of `rates`, and returns how late each tick was.
fn lateness(rates: &[u16]) -> Vec<Duration> {
    let (mut relay, mut lateness) = (Relay::within(|_| ()), Vec::new());
    for (index, rate) in rates.iter().enumerate() {
        let mut hello = hello(&format!("room{index}"), 1, None);
        hello.hello.header.rate = *rate;
        assert_eq!(relay.knock(FRIEND, &hello), "welcome");
        relay.run(Duration::from_micros(1700));
    }
    let (mut now, end) = (relay.now, relay.now + Duration::from_secs(2));
    while now < end {
        let next = relay.hub.next_turn(now + PAUSE);
        assert!(next > now && next - now < Duration::from_micros(8400), "{now:?} to {next:?}");
        now = next;
        relay.hub.handle_timeout(now);
        while let Some(output) = relay.hub.poll_output() {
            if let Output::Count(Count::Tick(due)) = output {
                lateness.push(now - due);
            }
        }
    }
    lateness
}

#[test]
fn a_turn_comes_as_each_tick_of_a_usual_rate_is_due() {
    let lateness = lateness(&[10, 20, 30, 60, 120]);
    assert!(lateness.len() >= 2 * 235, "{}", lateness.len());
    assert!(lateness.iter().all(|late| late.as_micros() <= 1), "{lateness:?}");
}

#[test]
fn a_tick_of_another_rate_waits_for_one_step_of_the_timetable_at_most() {
    let lateness = lateness(&[7, 50, 144]);
    assert!(lateness.len() >= 2 * 197, "{}", lateness.len());
    assert!(lateness.iter().all(|late| *late <= Duration::from_micros(2084)), "{lateness:?}");
}
