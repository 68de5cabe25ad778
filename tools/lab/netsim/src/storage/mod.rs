//! The relay's real store on a simulated disk. This stands in for the store's thread.

mod chaos;
mod disk;
mod oracle;

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use tickwire_protocol::{Label, Line, Time};
use tickwire_relay::store::folder::{Folder, Reach, RoomFiles};
use tickwire_relay::store::keeper::{Chore, Event, Job, Keeper, Policy};
use tickwire_relay::store::posting::Posting;
use tickwire_relay::store::record::{Record, UnixTime};
use tickwire_relay::store::survey::Purpose;
use tickwire_relay::store::writer::{LogWriter, WriterLimits};
use tickwire_relay::{Hub, Limits, Output, Standing};

pub(crate) use chaos::run_seed;
pub use disk::Disk;
use oracle::Oracle;

/// The start of 2027.
const FIRST_DAY: UnixTime = 1_798_761_600;
const UPKEEP_PAUSE: Duration = Duration::from_secs(2);

/// How a relay stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// As on SIGTERM.
    Orderly,
    /// The process dies, and the system keeps all that it has written.
    Killed,
    /// The machine dies.
    PowerCut,
}

/// A relay's store. Its public fields take effect when the relay next starts.
pub struct Store {
    /// The disk, on which the folder of logs is `logs`.
    pub disk: Disk,
    /// The relay's limits.
    pub limits: Limits,
    /// Its standing room.
    pub standing: Option<Standing>,
    /// The days that have passed besides the world's own time.
    pub days_passed: u64,
    /// How often a keeper has found damage.
    pub damaged: usize,
    /// The rooms of which a match has been evicted.
    pub evicted: Vec<Label>,
    /// Each time that a keeper has handed a result to the webhook, which never takes one.
    pub postings: Vec<Posting>,
    /// The disk is slow, and jobs wait until then.
    pub(crate) busy_until: Time,
    pub(crate) oracle: Option<Oracle>,
    run: Run,
}

/// What a relay's process holds.
struct Run {
    folder: Folder<Disk>,
    writer: LogWriter,
    policy: Policy,
    keepers: BTreeMap<Label, Keeper<RoomFiles<Disk>>>,
    jobs: VecDeque<(Label, Job)>,
    next_upkeep: Time,
    /// `None` until the first survey.
    headroom: Option<u64>,
}

/// The simulated disk never makes anything wait.
fn finish<T>(work: impl Future<Output = T>) -> T {
    match pin!(work).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => unreachable!("nothing would wake it"),
    }
}

impl Run {
    fn new(disk: &Disk, limits: &Limits, standing: Option<&Standing>) -> Self {
        let (log_bytes, log_time) = (limits.log_file_bytes, Duration::MAX);
        let standing_room = standing.map(|standing| standing.header.room.clone());
        Self {
            folder: Folder::new(disk.clone(), PathBuf::from("logs"), limits.log_folder_bytes, true),
            writer: LogWriter::new(WriterLimits { log_bytes, log_time, backlog_bytes: 64 << 20 }),
            policy: Policy { keeps_rooms: true, keep_time: limits.keep_time, standing_room },
            keepers: BTreeMap::new(),
            jobs: VecDeque::new(),
            next_upkeep: Time::ZERO,
            headroom: None,
        }
    }

    fn keeper(&mut self, room: &Label) -> &mut Keeper<RoomFiles<Disk>> {
        let new = || Keeper::new(self.folder.room(room.clone()), room.clone(), self.policy.clone());
        self.keepers.entry(room.clone()).or_insert_with(new)
    }

    /// Takes a keeper's events, and drops it if it has no more to do.
    fn take_events(&mut self, room: &Label) -> Vec<Event> {
        let events = self.keeper(room).take_events();
        self.keepers.retain(|_, keeper| keeper.is_open());
        events
    }
}

impl Store {
    /// An empty one, with no standing room.
    pub fn new(seed: u64, limits: Limits) -> Self {
        let disk = Disk::new(seed);
        let (standing, days_passed, damaged, evicted, postings, busy_until, oracle) =
            Default::default();
        let run = Run::new(&disk, &limits, None);
        Self {
            disk,
            limits,
            standing,
            days_passed,
            damaged,
            evicted,
            postings,
            busy_until,
            oracle,
            run,
        }
    }

    /// A room's record, as it is on the disk.
    pub fn record(&self, room: &str) -> Option<Record> {
        let room: Label = room.parse().expect("that is a room's name");
        let mut keeper =
            Keeper::new(self.run.folder.room(room.clone()), room, self.run.policy.clone());
        finish(keeper.describe()).expect("the record can be read")
    }

    pub(crate) fn start(&mut self) {
        self.disk.set_faults(|faults| faults.operations_left = None);
        self.run = Run::new(&self.disk, &self.limits, self.standing.as_ref());
        self.busy_until = Time::ZERO;
    }

    pub(crate) fn stop(&mut self, how: Stop, hub: &Hub, now: Time) {
        match how {
            Stop::Orderly => {
                self.run.writer.finish(|room| hub.excerpt(room), now);
                self.run.jobs.extend(self.run.writer.take_jobs());
                while let Some((room, job)) = self.run.jobs.pop_front() {
                    self.do_job(&room, job, now);
                }
                finish(self.run.folder.sync());
            }
            Stop::Killed => {}
            Stop::PowerCut => self.disk.cut_power(),
        }
    }

    /// Takes what is for the store, and returns what is for the world too.
    pub(crate) fn take(&mut self, output: Output, now: Time) -> Option<Output> {
        let time = self.unix_time(now);
        let writer = &mut self.run.writer;
        match output {
            Output::Ask(room, question) => writer.ask(room, *question),
            Output::Keep(kept) => writer.keep(kept.0.room.clone(), kept),
            Output::Save(excerpt) => writer.save(excerpt.header.room.clone(), excerpt, now),
            Output::Result(result) => writer.keep_result(*result, time),
            Output::RoomClosed(room) => writer.close(room),
            Output::Line(ref room, ref line) => {
                writer.write(room, line, line.to_json().as_bytes(), now);
                self.oracle.iter_mut().for_each(|oracle| oracle.see_line(line));
                return Some(output);
            }
            other => return Some(other),
        }
        None
    }

    /// Does the next piece of work that is due, and returns whether there was any.
    pub(crate) fn tend(&mut self, hub: &mut Hub, log: &mut Vec<Line>, now: Time) -> bool {
        self.run.writer.tend(|room| hub.excerpt(room), now);
        self.run.jobs.extend(self.run.writer.take_jobs());
        while let Some(room) = self.run.writer.poll_stopped() {
            hub.handle_recording(&room, false, now);
        }
        if now < self.busy_until || self.disk.is_off() {
            return false;
        }
        let events = if let Some((room, job)) = self.run.jobs.pop_front() {
            Vec::from_iter(
                self.do_job(&room, job, now).into_iter().map(|event| (room.clone(), event)),
            )
        } else if now >= self.run.next_upkeep {
            self.run.next_upkeep = now + UPKEEP_PAUSE;
            self.upkeep(hub, now)
        } else {
            return false;
        };
        events.into_iter().for_each(|(room, event)| self.hear(room, event, hub, log, now));
        true
    }

    fn unix_time(&self, now: Time) -> UnixTime {
        let time = FIRST_DAY + self.days_passed * 24 * 3600 + now.as_micros() / 1_000_000;
        self.disk.set_time(time);
        time
    }

    fn do_job(&mut self, room: &Label, job: Job, now: Time) -> Vec<Event> {
        let time = self.unix_time(now);
        let before = self.oracle.as_ref().and_then(|oracle| oracle.before(Some(&job), &self.disk));
        finish(self.run.keeper(room).run(job, time));
        let events = self.run.take_events(room);
        if let (Some(oracle), Some(before)) = (&mut self.oracle, before) {
            oracle.after(before, &events, &self.disk);
        }
        events
    }

    fn upkeep(&mut self, hub: &mut Hub, now: Time) -> Vec<(Label, Event)> {
        let (time, run, mut events) = (self.unix_time(now), &mut self.run, Vec::new());
        let harmed = finish(run.folder.sync());
        run.jobs.extend(harmed.into_iter().map(|room| (room, Job::Confirm)));
        if run.headroom.is_some_and(|headroom| !run.folder.has_filled(headroom)) {
            return events;
        }
        let purpose = Purpose::Upkeep(run.policy.clone(), run.folder.take_space());
        let Ok(survey) = finish(run.folder.survey(Reach::Everything, purpose, time)) else {
            return events;
        };
        let before = self.oracle.as_ref().and_then(|oracle| oracle.before(None, &self.disk));
        let reopened = if run.headroom.is_none() { survey.left_open.clone() } else { Vec::new() };
        reopened.iter().for_each(|room| hub.reopen(room));
        let mut tidy = async |room: Label, chore| {
            let is_done = run.keeper(&room).tidy(chore, time).await;
            events.extend(run.take_events(&room).into_iter().map(|event| (room.clone(), event)));
            is_done
        };
        for room in survey.to_settle.into_iter().filter(|room| !reopened.contains(room)) {
            finish(tidy(room, Chore::Settle(now.as_micros())));
        }
        run.headroom = Some(finish(survey.eviction.run(tidy)));
        if let (Some(oracle), Some(before)) = (&mut self.oracle, before) {
            oracle.after(before, &[], &self.disk);
        }
        events
    }

    fn hear(&mut self, room: Label, event: Event, hub: &mut Hub, log: &mut Vec<Line>, now: Time) {
        match event {
            Event::Answer(answer) => {
                self.oracle.iter_mut().for_each(|oracle| oracle.judge(&answer, log));
                hub.handle_answer(room, answer, now);
            }
            Event::Begun if self.run.writer.is_recording(&room) => {
                hub.handle_recording(&room, true, now)
            }
            Event::Gap(_) => self.run.writer.handle_gap(room, now),
            Event::LogWanted => self.run.writer.want_log(&room),
            Event::Unposted(postings) => self.postings.extend(postings),
            Event::Damaged => self.damaged += 1,
            Event::Evicted => self.evicted.push(room),
            Event::Begun | Event::Taken(_) => {}
        }
    }
}
