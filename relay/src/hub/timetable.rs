//! Which rooms tick together.
//!
//! Waking costs a relay as much as dozens of frames, so rooms tick in a few groups. A group is
//! filled before another is begun, and is small enough to be sent within about two milliseconds.

use tickwire_protocol::{Header, Time};

/// Groups tick on steps of this clock, as does every tick of a rate that divides it.
const STEPS_PER_SECOND: u64 = 480;
/// The steps of a tick at 30 a second, in the order that keeps those in use furthest apart.
const GROUP_STEPS: [u64; 16] = [0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15];
const GROUP_FRAMES_PER_SECOND: usize = 256 * 30;
/// A room gets its group with its first client, so space is kept for this many.
const EXPECTED_CLIENTS: u8 = 8;

#[derive(Default)]
pub struct Timetable {
    frames_per_second: [usize; GROUP_STEPS.len()],
}

/// A room's group, and the load that it adds to that group.
#[derive(Default)]
pub struct Booking {
    group: usize,
    frames_per_second: usize,
}

impl Timetable {
    /// Moves an empty room to a group with space, and returns when its ticks are counted from. That
    /// is never before `now`, so that coming and going cannot hurry a room.
    pub fn choose(&self, booking: &mut Booking, now: Time) -> Time {
        let loads = self.frames_per_second.iter().map(|load| GROUP_FRAMES_PER_SECOND.max(load + 1));
        booking.group = loads.zip(0..).min().map_or(0, |(_, group)| group);
        let next = first_step_from(now);
        time_of(next + GROUP_STEPS[booking.group].wrapping_sub(next) % GROUP_STEPS.len() as u64)
    }

    pub fn update(&mut self, booking: &mut Booking, header: &Header, clients: usize) {
        let expected = if clients == 0 { 0 } else { header.seats.min(EXPECTED_CLIENTS).into() };
        let frames_per_second = clients.max(expected) * usize::from(header.rate);
        self.frames_per_second[booking.group] += frames_per_second;
        self.frames_per_second[booking.group] -=
            std::mem::replace(&mut booking.frames_per_second, frames_per_second);
    }
}

/// The first step that is not before `time`.
#[cfg(any(feature = "server", test))]
pub fn next_step(time: Time) -> Time {
    time_of(first_step_from(time))
}

fn first_step_from(time: Time) -> u64 {
    (time.as_micros() * STEPS_PER_SECOND).div_ceil(1_000_000)
}

fn time_of(step: u64) -> Time {
    Time::from_micros(step * 1_000_000 / STEPS_PER_SECOND)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::time::Duration;

    use super::*;

    /// How many rooms of eight tick at each step of a second.
    fn rooms_by_step(rooms: usize, rate: u16) -> Vec<usize> {
        let text = r#"{"room":"a","game":"a","rules":1,"rate":1,"seats":8,"check_every":1}"#;
        let mut header: Header = serde_json::from_str(text).unwrap();
        header.rate = rate;
        let (mut timetable, mut steps) = (Timetable::default(), BTreeMap::new());
        for room in 0..rooms as u64 {
            let (mut booking, now) = (Booking::default(), Time::from_micros(room * 100_000 / 3));
            let origin = timetable.choose(&mut booking, now);
            assert!(origin >= now && origin - now < Duration::from_millis(34));
            timetable.update(&mut booking, &header, 1);
            for tick in 0..rate.into() {
                let due = origin + header.duration_of(tick);
                assert!(next_step(due) - due <= Duration::from_micros(1));
                *steps.entry(first_step_from(due) % STEPS_PER_SECOND).or_default() += 1;
            }
        }
        steps.into_values().collect()
    }

    #[test]
    fn rooms_share_few_steps_until_those_are_full_and_then_all_alike() {
        assert_eq!(rooms_by_step(20, 30), [20; 30]);
        assert_eq!(rooms_by_step(128, 30), [32; 120]);
        assert_eq!(rooms_by_step(800, 30), [50; 480]);
        assert_eq!(rooms_by_step(64, 60), [32; 120]);
        assert_eq!(rooms_by_step(96, 10), [32; 30]);
    }
}
