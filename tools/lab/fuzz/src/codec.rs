//! The readers of ticks and of coded commands. Whatever they accept must survive being written
//! and read again, or a relay could pass on what its clients cannot read.

use tickwire_protocol::wire::{Codebook, TickCodec};
use tickwire_protocol::{Line, Time};
use tickwire_sim::{Event, Plain};

use crate::script::{Script, steps};
use crate::{check_line, matches};

const TICK: u8 = 1;
const COMMAND: u8 = 2;
const ACTIONS: u8 = 3;

/// The input is a script.
pub fn run(input: &[u8]) {
    let [mut ticks, mut tick_writer, mut tick_reader]: [TickCodec; 3] = Default::default();
    let [mut commands, mut command_writer, mut command_reader]: [Codebook; 3] = Default::default();
    for mut step in steps(input) {
        match step.action % ACTIONS {
            TICK => {
                let Ok(tick) = ticks.decode(step.bytes) else { continue };
                assert_eq!(tick_reader.decode(&tick_writer.encode(&tick)).as_ref(), Ok(&tick));
                check_line(&Line::Tick(1, tick));
            }
            COMMAND => {
                let Ok(command) = commands.decode(&mut step.bytes) else { continue };
                let mut coded = Vec::new();
                command_writer.encode(&command, &mut coded);
                let mut rest = coded.as_slice();
                assert_eq!(command_reader.decode(&mut rest), Ok(command));
                assert!(rest.is_empty());
            }
            _ => {}
        }
    }
}

/// The ticks and commands of each match, and commands with numbers in them, which Snake lacks.
pub fn seeds() -> Vec<Vec<u8>> {
    let push_command = |script: &mut Script, codebook: &mut Codebook, command: &Plain| {
        let mut coded = Vec::new();
        codebook.encode(command, &mut coded);
        script.push(Time::ZERO, COMMAND, 0, &coded);
    };
    let mut seeds = Vec::new();
    for played in matches::all() {
        let (mut script, mut codec, mut codebook): (Script, TickCodec, Codebook) =
            Default::default();
        for line in &played.log {
            let Line::Tick(_, tick) = line else { continue };
            script.push(Time::ZERO, TICK, 0, &codec.encode(tick));
            for event in &tick.events {
                if let Event::Do { command, .. } = event {
                    push_command(&mut script, &mut codebook, command);
                }
            }
        }
        seeds.push(script.bytes);
    }
    let (mut script, mut codebook) = Default::default();
    for number in [0, -1, 200, -40_000, i64::MAX] {
        let command = Plain::encode(&("aim", number, [Some(true), None])).unwrap();
        push_command(&mut script, &mut codebook, &command);
    }
    seeds.push(script.bytes);
    seeds
}
