//! A whole run from one seed, on a disk that fails.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use tickwire_client::{Failure, Status};
use tickwire_protocol::{Header, Password};
use tickwire_relay::{Limits, Standing};
use tickwire_sim::{Plain, Rng};

use super::disk::Faults;
use super::{Oracle, Stop, Store};
use crate::audit::require;
use crate::chaos::millis;
use crate::probe::{Counter, Probe};
use crate::{Transport, World};

/// All seeds share it, so that it is stretched only once.
static PASSWORD: LazyLock<Option<Password>> = LazyLock::new(|| "sesame".parse().ok());
const INCIDENTS: u32 = 40;

struct Run {
    world: World<Probe>,
    password: Option<Password>,
    rng: Rng,
}

/// Plays the room that `seed` describes, mends the disk, and says what went wrong, if anything.
pub fn run_seed(seed: u64) -> Result<(), String> {
    let mut run = Run::new(seed);
    run.arrive();
    for _ in 0..INCIDENTS {
        run.world.run(millis(&mut run.rng, 1500));
        if run.store().disk.is_off() {
            let how = *run.rng.pick(&[Stop::Killed, Stop::PowerCut]).expect("there are ways");
            run.reboot(how);
        } else if run.rng.chance(1, 2) {
            run.play();
        } else {
            run.strike();
        }
    }
    run.audit()
}

impl Run {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::new(seed);
        let mut pick = |choices: &[u64]| *rng.pick(choices).expect("there are choices");
        let settings =
            Plain::encode(&BTreeMap::from([("ballast_bytes", pick(&[0, 0, 300, 3000]))]));
        let mut header = Header::for_game::<Probe>(&settings.expect("they are plain"), seed)
            .expect("they are sound");
        header.rate = pick(&[10, 30]) as u16;
        let mut limits = Limits::default();
        limits.idle_time = Duration::from_millis(pick(&[100, 2000, 600_000]));
        limits.log_file_bytes = pick(&[1 << 10, 8 << 10, 16 << 20]);
        limits.log_folder_bytes = pick(&[16 << 10, 64 << 10, 10 << 30]);

        let password: Option<Password> = PASSWORD.clone().filter(|_| rng.chance(3, 4));
        let seal = password.as_ref().map(|password| crate::seal(password, &header.room));
        let mut store = Store::new(rng.next_u64(), limits);
        let standing = Standing { header: header.clone(), from: None, seal, seed_matters: true };
        store.standing = rng.chance(1, 3).then_some(standing);
        store.oracle.insert(Oracle::default()).seal = seal;
        Self { world: World::with_store(header, store), password, rng }
    }

    fn store(&mut self) -> &mut Store {
        self.world.store.as_mut().expect("the relay has a store")
    }

    fn oracle(&mut self) -> &mut Oracle {
        self.store().oracle.as_mut().expect("the store has an oracle")
    }

    fn arrive(&mut self) -> usize {
        let index = self.world.add(|options| {
            (options.smooth, options.predict, options.password) =
                (false, false, self.password.clone());
        });
        let peer = &mut self.world[index];
        peer.transport = if self.rng.chance(1, 4) { Transport::Udp } else { Transport::WebSocket };
        peer.may_lose_commands = true;
        peer.play::<Counter>();
        index
    }

    fn play(&mut self) {
        let alive =
            Vec::from_iter((0..self.world.peers().len()).filter(|at| self.world[*at].is_alive()));
        match (self.rng.below(6), self.rng.pick(&alive)) {
            (0, Some(_)) => alive.iter().for_each(|index| self.world[*index].client.quit()),
            (1, Some(index)) => self.world[*index].client.quit(),
            (2..=4, Some(index)) => self.world[*index].client.request_sync(),
            _ => drop(self.arrive()),
        }
    }

    fn strike(&mut self) {
        let (disk, now) = (self.store().disk.clone(), self.world.now());
        let chance = *self.rng.pick(&[5, 30, 100]).expect("there are chances");
        match self.rng.below(20) {
            0..=3 => disk.set_faults(|faults| *faults = Faults::default()),
            4 => disk.set_faults(|faults| faults.read_errors = chance),
            5 => disk.set_faults(|faults| faults.torn_writes = chance),
            6 => disk.set_faults(|faults| faults.lost_writes = chance.min(30)),
            7 => disk.set_faults(|faults| faults.sync_errors = chance),
            8 => disk.set_faults(|faults| faults.free_bytes = Some(self.rng.below(5000) as usize)),
            9 => self.store().busy_until = now + millis(&mut self.rng, 3000),
            10..=12 => self.damage(),
            13..=15 => {
                // The machine dies in the middle of what the store does next, such as a new log.
                if self.rng.chance(1, 2) {
                    self.reboot(Stop::Killed);
                }
                disk.set_faults(|faults| faults.operations_left = Some(self.rng.below(50)));
            }
            16 => self.reboot(Stop::Orderly),
            17 => self.reboot(Stop::Killed),
            _ => self.reboot(Stop::PowerCut),
        }
    }

    fn damage(&mut self) {
        let disk = self.store().disk.clone();
        let paths = disk.paths();
        let Some(path) = self.rng.pick(&paths) else { return };
        let is_record = path.to_string_lossy().trim_end_matches(".draft").ends_with(".json");
        disk.alter(path, |bytes| {
            let (first, second) = bytes.split_at(bytes.len() / 2);
            // With both its copies damaged a record keeps its room closed, which no client gets past.
            if bytes.is_empty() || (is_record && first != second) {
                return;
            }
            let at = self.rng.below(bytes.len() as u32) as usize;
            match self.rng.below(if is_record { 1 } else { 5 }) {
                0..=2 if is_in_snapshot_s_head(&bytes[..at]) => {}
                0..=2 => bytes[at] ^= 1 << self.rng.below(8),
                3 => bytes.truncate(at),
                _ => bytes[at..].iter_mut().take(512).for_each(|byte| *byte = 0),
            }
        });
    }

    fn reboot(&mut self, how: Stop) {
        // Once it is stored, the operator forgets the password's option.
        if self.oracle().is_stored {
            self.store().standing.iter_mut().for_each(|standing| standing.seal = None);
        }
        self.world.reboot(how);
    }

    fn audit(mut self) -> Result<(), String> {
        let was_off = self.store().disk.is_off();
        self.store().disk.set_faults(|faults| *faults = Faults::default());
        self.reboot(if was_off { Stop::PowerCut } else { Stop::Killed });
        let visitor = self.arrive();
        let sits = |world: &World<Probe>| world[visitor].client.status() == Status::Live;
        let entered = self.world.run_until(Duration::from_secs(15), sits);
        if let Some(fault) = self.oracle().faults.first() {
            return Err(fault.clone());
        }
        require!(
            entered.is_some(),
            "the room stays closed: {:?}",
            self.world[visitor].client.status()
        );
        let stranger = self.password.is_some().then(|| self.world.add(|_| ()));
        self.world.run(Duration::from_secs(4));
        // Those who have gone were not told of the ticks that were taken back.
        self.world.peers.iter_mut().for_each(|peer| peer.faulty = !peer.is_alive());
        self.world.heal_and_audit()?;
        let status = stranger.map(|stranger| self.world[stranger].client.status());
        let refused = Status::Failed(Failure::Password { given: false });
        require!(status.as_ref().is_none_or(|it| *it == refused), "a stranger is {status:?}");
        Ok(())
    }
}

/// Whether the byte after `before` is of a snapshot's tick or players. Only a checksum guards those,
/// and another fault may have taken that. A test that keeps the checksums alters them instead.
fn is_in_snapshot_s_head(before: &[u8]) -> bool {
    let line = before.rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
    line.starts_with(br#"{"snapshot":"#) && !String::from_utf8_lossy(line).contains(r#""data":"#)
}
