//! A whole run among peers from one seed.
//!
//! In half of the seeds peers only come, quit and die, and the survivors must lose nothing. In the
//! others they also freeze and are cut off, one way or both, and must end in one sound game.

use std::collections::BTreeMap;
use std::time::Duration;

use tickwire_protocol::Header;
use tickwire_sim::{Plain, Rng};

use super::Mesh;
use crate::audit::require;
use crate::chaos::millis;
use crate::probe::{Counter, Probe};

const INCIDENTS: u32 = 12;

struct Run {
    mesh: Mesh<Probe>,
    rng: Rng,
    broadcasts: bool,
}

pub fn run_seed(seed: u64) -> Result<(), String> {
    let mut rng = Rng::new(seed);
    let ballast = *rng.pick(&[0, 0, 0, 5_000]).expect("there are sizes");
    let settings = [("ledger", Plain::encode(&true)), ("ballast_bytes", Plain::encode(&ballast))];
    let settings = BTreeMap::from(settings.map(|(key, value)| (key, value.expect("it is plain"))));
    let settings = Plain::encode(&settings).expect("they are plain");
    let mut header = Header::for_game::<Probe>(&settings, seed).expect("they are sound");
    header.rate = *rng.pick(&[2, 10, 30, 30]).expect("there are rates");
    header.check_every = header.rate.div_ceil(4).into();
    let mut run = Run { mesh: Mesh::new(header), broadcasts: rng.chance(2, 3), rng };
    if seed.is_multiple_of(2) { run.gentle() } else { run.rough() }
}

impl Run {
    fn gentle(&mut self) -> Result<(), String> {
        self.weather(&[2, 2, 60], &[0.0, 0.0, 2.0]);
        let mut since = Vec::new();
        self.admit(1, &mut since)?;
        let crowd = self.rng.between(1, 7);
        self.admit(crowd as usize, &mut since)?;
        for _ in 0..INCIDENTS {
            // Some blows land in the middle of a succession.
            let longest_ms = *self.rng.pick(&[30, 700, 2000]).expect("there are pauses");
            self.mesh.run(millis(&mut self.rng, longest_ms));
            if self.rng.chance(1, 4) {
                // One who comes during a succession may find nobody to ask.
                self.mesh.run(Duration::from_secs(2));
                self.admit(1, &mut since)?;
            } else {
                self.remove();
            }
        }
        self.mesh.audit_unbroken(&since)
    }

    /// Newcomers who miss a beacon start a game of their own, and lose it. So they watch until
    /// there is one game, and `since` gets how many notices each had by then.
    fn admit(&mut self, count: usize, since: &mut Vec<usize>) -> Result<(), String> {
        let newcomers = Vec::from_iter((0..count).map(|_| self.come()));
        let settled = self.mesh.run_until(Duration::from_secs(15), Mesh::is_one_game);
        require!(settled.is_some(), "a newcomer did not get in");
        // One whose game has just given way still shows it, until the other's welcome arrives.
        self.mesh.run(Duration::from_secs(2));
        for index in newcomers {
            since.push(self.mesh[index].notices.len());
            self.perhaps_play(index);
        }
        self.mesh.run(Duration::from_millis(500));
        Ok(())
    }

    fn rough(&mut self) -> Result<(), String> {
        for _ in 0..self.rng.between(2, 6) {
            self.arrive();
        }
        for _ in 0..INCIDENTS * 2 {
            self.mesh.run(millis(&mut self.rng, 1500));
            let (now, index, other) = (self.mesh.now(), self.victim(), self.anybody());
            match self.rng.below(16) {
                0..=1 => self.arrive(),
                // Without broadcast, a newcomer who knows only the dead can find nobody.
                2..=3 if self.broadcasts => self.remove(),
                2..=5 => self.mesh[index].frozen_until = now + millis(&mut self.rng, 8000),
                6 => self.mesh.split(&[index, other]),
                7 => self.mesh.split(&[index]),
                8 => _ = self.mesh.cuts.insert((index, other)),
                9 => _ = self.mesh.cuts.insert((other, index)),
                10 => {
                    self.mesh.cuts.extend(self.mesh.alive().into_iter().map(|from| (from, index)))
                }
                11..=12 => self.mesh.cuts.clear(),
                13 => self.weather(&[2, 60, 400], &[0.0, 5.0, 30.0]),
                14 => self.mesh[index].client.stand(),
                _ => self.mesh[index].sit(),
            }
        }
        self.mesh.heal_and_audit()
    }

    fn weather(&mut self, lags_ms: &[u32], losses: &[f32]) {
        let (impairment, rng) = (&mut self.mesh.impairment, &mut self.rng);
        let worst_lag_ms = *rng.pick(lags_ms).expect("there are lags");
        (impairment.lag, impairment.jitter) =
            (millis(rng, worst_lag_ms), millis(rng, worst_lag_ms) / 4);
        impairment.loss_percent = *rng.pick(losses).expect("there are losses");
    }

    fn arrive(&mut self) {
        let index = self.come();
        self.perhaps_play(index);
    }

    fn come(&mut self) -> usize {
        let named = if self.mesh.peers().is_empty() { 1 } else { self.anybody() };
        let predict = self.rng.chance(1, 2);
        let index = self.mesh.add((!self.broadcasts).then_some(named), |options| {
            (options.smooth, options.predict) = (predict, predict);
        });
        self.mesh[index].frame = Duration::from_millis(4) + millis(&mut self.rng, 30);
        index
    }

    fn perhaps_play(&mut self, index: usize) {
        if self.rng.chance(5, 6) {
            self.mesh[index].play::<Counter>();
        }
    }

    fn remove(&mut self) {
        let (now, index) = (self.mesh.now(), self.victim());
        let stays = |other: &usize| *other != index && !self.mesh[*other].struck;
        if !self.mesh.alive().iter().any(stays) {
            return;
        }
        self.mesh[index].struck = true;
        if self.rng.chance(1, 2) {
            self.mesh[index].kill(now)
        } else {
            self.mesh[index].client.quit()
        }
    }

    /// A sequencer, more often than not.
    fn victim(&mut self) -> usize {
        let sequencer = self.rng.pick(&self.mesh.sequencers()).copied();
        sequencer.filter(|_| self.rng.chance(2, 3)).unwrap_or_else(|| self.anybody())
    }

    fn anybody(&mut self) -> usize {
        let mut staying = self.mesh.alive();
        staying.retain(|index| !self.mesh[*index].struck);
        *self.rng.pick(&staying).expect("the last one is spared")
    }
}
