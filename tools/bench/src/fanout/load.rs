//! Thousands of clients in one thread, each with a socket of its own.

use std::time::{Duration, Instant};

use tickwire_protocol::Time;

use crate::child::Child;
use crate::percentile;

/// Each client gets a turn this often, as a game's frames would give it.
const TURN_MS: usize = 32;
const SETTLING_TIME: Duration = Duration::from_millis(1500);
const PATIENCE: Duration = Duration::from_secs(20);

pub trait Talker {
    /// Takes what has arrived.
    fn listen(&mut self, tally: &mut Tally, now: Time);
    /// Sends what is due.
    fn speak(&mut self, tally: &mut Tally, now: Time);
}

#[derive(Default)]
pub struct Tally {
    pub frames: usize,
    pub bytes_down: usize,
    pub packets_up: usize,
    pub late_ms: Vec<f64>,
}

#[derive(Clone, Copy)]
pub struct Figures {
    pub cpu_us_per_frame: f64,
    pub frames_per_second: f64,
    pub frame_bytes: f64,
    pub packets_up_per_second: f64,
    /// How far the server's resident memory has grown since it started.
    pub kib_per_client: f64,
    /// The 99th percentile as clients see it, where frames have a schedule.
    pub late_ms: Option<f64>,
    /// The share of ticks that were sent in time, where the server says.
    pub punctual_percent: Option<f64>,
}

pub struct Load<'a> {
    server: &'a Child,
    idle_kib: f64,
    began: Instant,
    talkers: Vec<Box<dyn Talker>>,
    /// Which of them have had a frame.
    is_in: Vec<bool>,
    /// The milliseconds whose talkers have had their turn.
    spoken_ms: usize,
    tally: Tally,
}

impl<'a> Load<'a> {
    /// Clients arrive at some 2,000 a second, and it returns once all are getting frames. Any that
    /// never do show in the figures, as frames that are missing.
    pub fn gather(
        server: &'a Child,
        count: usize,
        dial: impl Fn(usize) -> Box<dyn Talker>,
    ) -> Self {
        let mut load = Self {
            server,
            idle_kib: server.resident_kib(),
            began: Instant::now(),
            talkers: Vec::new(),
            is_in: vec![false; count],
            spoken_ms: 0,
            tally: Tally::default(),
        };
        for index in 0..count {
            load.talkers.push(dial(index));
            if index % 2 == 0 {
                load.step();
            }
        }
        while load.is_in.contains(&false) && load.began.elapsed() < PATIENCE {
            load.step();
        }
        load.measure(SETTLING_TIME);
        load
    }

    /// It never waits on a socket, so no server pays for waking it.
    fn step(&mut self) {
        let now = Time::ZERO + self.began.elapsed();
        let now_ms = now.as_micros() as usize / 1000;
        for ms in self.spoken_ms.max(now_ms.saturating_sub(TURN_MS))..now_ms {
            let talkers = self.talkers.iter_mut().zip(&mut self.is_in);
            for (talker, is_in) in talkers.skip(ms % TURN_MS).step_by(TURN_MS) {
                let frames = self.tally.frames;
                talker.listen(&mut self.tally, now);
                *is_in |= self.tally.frames > frames;
                talker.speak(&mut self.tally, now);
            }
        }
        if std::mem::replace(&mut self.spoken_ms, now_ms) == now_ms {
            std::thread::sleep(Duration::from_micros(500));
        }
    }

    pub fn measure(&mut self, span: Duration) -> Figures {
        self.tally = Tally::default();
        let (began, used) = (Instant::now(), self.server.processor_time());
        while began.elapsed() < span {
            self.step();
        }
        let used_us = (self.server.processor_time() - used).as_secs_f64() * 1e6;
        let Tally { frames, bytes_down, packets_up, late_ms } = std::mem::take(&mut self.tally);
        let clients = self.talkers.len() as f64;
        let client_seconds = clients * began.elapsed().as_secs_f64();
        Figures {
            cpu_us_per_frame: used_us / frames as f64,
            frames_per_second: frames as f64 / client_seconds,
            frame_bytes: bytes_down as f64 / frames as f64,
            packets_up_per_second: packets_up as f64 / client_seconds,
            kib_per_client: (self.server.resident_kib() - self.idle_kib) / clients,
            late_ms: (!late_ms.is_empty()).then(|| percentile(late_ms, 99)),
            punctual_percent: None,
        }
    }
}
