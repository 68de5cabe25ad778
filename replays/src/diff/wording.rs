//! What `diff` prints.

use std::fmt::{self, Formatter};

use super::{Cause, Desync, Diff, Kind, Resimulation};
use crate::fields::{Field, Fields, Form, clip};
use crate::limits::{MAX_LINE_CHARS, MAX_SUSPECT_TICKS};

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.0 {
            Kind::Desync(desync) => desync.fmt(f),
            Kind::Crash(crash) => crash.fmt(f),
        }
    }
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { header, tick, .. } = self;
        let (room, game, rules) = (&header.room, &header.game, header.rules);
        writeln!(
            f,
            "A client failed the check of tick {tick} in room {room} ({game}, rules {rules})."
        )?;
        writeln!(f, "  build:    {}", clip(&self.build, MAX_LINE_CHARS))?;
        writeln!(f, "  platform: {}\n", clip(&self.platform, MAX_LINE_CHARS))?;
        for note in &self.notes {
            writeln!(f, "{}\n", clip(note, MAX_LINE_CHARS))?;
        }
        if let Some(fields) = &self.fields {
            self.write_fields(f, fields)?;
        }
        self.write_ticks(f)?;
        write!(f, "\nLikely cause: {}", self.cause.words())
    }
}

impl Desync {
    fn write_fields(&self, f: &mut Formatter, fields: &Fields) -> fmt::Result {
        let form = match fields.form {
            Form::Readable => "",
            Form::Saved => ", as they are saved",
            Form::Bytes => ", which can be compared only as bytes",
        };
        writeln!(f, "The states at tick {}{form}:", self.tick)?;
        for Field { path, values: [client, room] } in &fields.listed {
            writeln!(f, "  {path}\n    client: {client}\n    room:   {room}")?;
        }
        writeln!(f, "{}", if fields.more { "  and more\n" } else { "" })
    }

    fn write_ticks(&self, f: &mut Formatter) -> fmt::Result {
        let (first, last) = (self.first_bad.start(), self.first_bad.end());
        let (verdict, advice) = match self.resimulation {
            Resimulation::Room => (
                "the room's hash",
                "The client's trace has no hashes in between; `--check-every 1` makes it exact.",
            ),
            Resimulation::Client => (
                "the client's wrong hash, so this build shares the fault",
                "Run `diff` on a machine that was right to narrow that down.",
            ),
            Resimulation::Neither => (
                "neither the room's hash nor the client's",
                "With no run that was right, the client's trace cannot narrow that down.",
            ),
        };
        writeln!(f, "Re-simulating here gives {verdict}.")?;
        if first == last {
            writeln!(f, "The first bad tick is {first}.")?;
        } else {
            writeln!(f, "The first bad tick is one of {first} to {last}.\n{advice}")?;
        }
        for line in self.suspects.iter().take(MAX_SUSPECT_TICKS) {
            writeln!(f, "  {}", clip(line.to_json(), MAX_LINE_CHARS))?;
        }
        match self.suspects.len() {
            0 => writeln!(f, "  no events"),
            1..=MAX_SUSPECT_TICKS => Ok(()),
            count => writeln!(f, "  and {} more with events", count - MAX_SUSPECT_TICKS),
        }
    }
}

impl Cause {
    fn words(self) -> &'static str {
        match self {
            Self::Assets => {
                "other assets. Those that the game makes here are not the room's, so the\n\
                 same ticks lead to another state."
            }
            Self::Order => {
                "hash-map order. The states hold the same items in another order.\n\
                 Use BTreeMap and BTreeSet, and run `check`."
            }
            Self::Unsteady => {
                "the game is not deterministic. A second re-simulation here, with copies\n\
                 running ahead as in prediction, gave other hashes. Run `check` to find out why."
            }
            Self::Float => {
                "floats. The state holds some, and they round differently across platforms.\n\
                 Use integers or fixed point, and run `check`."
            }
            Self::Damage => {
                "the client's state was damaged or edited, or a step there led to a state\n\
                 that the game refuses. Run `check`, which reloads every state that it reaches."
            }
            Self::ThatClient => {
                "something peculiar to that client. Its state was changed outside a step,\n\
                 or it has other code or assets under the same RULES, or the game depends on the\n\
                 platform or profile (usize, overflow, a float within a step)."
            }
            Self::ThisBuild => {
                "this build and the client's differ from the room's. They have other code\n\
                 under the same RULES, or the game depends on the platform or profile (usize,\n\
                 overflow, a float within a step). Or else the room's majority was wrong."
            }
            Self::Unknown => {
                "the game is not deterministic, since the same ticks have led to three\n\
                 states. Run `check`. If that passes, this build has other code than both of theirs."
            }
        }
    }
}
