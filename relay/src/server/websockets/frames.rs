//! WebSocket frames, to and from bytes. Nothing is kept for a connection between its messages.

use std::io::{Cursor, Write};

use tickwire_protocol::Time;
use tickwire_protocol::wire::limits::MAX_MESSAGE_TO_RELAY_BYTES;
use tungstenite::protocol::frame::FrameHeader;
use tungstenite::protocol::frame::coding::{Control, Data, OpCode};

use crate::allowance::Allowance;
use crate::limits::MESSAGE_RATE;

pub const BINARY: OpCode = OpCode::Data(Data::Binary);
pub const PONG: OpCode = OpCode::Control(Control::Pong);
pub const CLOSE: OpCode = OpCode::Control(Control::Close);
const MAX_CONTROL_BYTES: usize = 125;

pub fn write(opcode: OpCode, payload: &[u8], out: &mut impl Write) {
    let header = FrameHeader { opcode, ..FrameHeader::default() };
    header.format(payload.len() as u64, out).expect("memory takes it");
    out.write_all(payload).expect("memory takes it");
}

#[derive(Debug, PartialEq, Eq)]
pub enum Heard<'a> {
    /// Text is passed on too, so that its sender is told what is wrong.
    Message(&'a [u8]),
    Ping(&'a [u8]),
}

#[derive(Default)]
pub struct Reader {
    /// The start of a frame.
    held: Vec<u8>,
    /// The start of a message that comes in fragments.
    unfinished: Option<Vec<u8>>,
    /// For frames that end no message, since no room counts those.
    extras: Allowance,
}

impl Reader {
    /// `None` means that the client has closed, or has broken the protocol or a limit.
    pub fn read(&mut self, fresh: &mut [u8], now: Time, take: impl FnMut(Heard)) -> Option<()> {
        if self.held.is_empty() {
            let used = self.read_whole_frames(fresh, now, take)?;
            self.held = fresh[used..].to_vec();
        } else {
            let mut held = std::mem::take(&mut self.held);
            held.extend_from_slice(fresh);
            let used = self.read_whole_frames(&mut held, now, take)?;
            self.held = if used == 0 { held } else { held.split_off(used) };
        }
        Some(())
    }

    /// Returns how many bytes they took.
    fn read_whole_frames(
        &mut self,
        bytes: &mut [u8],
        now: Time,
        mut take: impl FnMut(Heard),
    ) -> Option<usize> {
        let mut used = 0;
        loop {
            let mut cursor = Cursor::new(&bytes[used..]);
            let Some((header, length)) = FrameHeader::parse(&mut cursor).ok()? else { break };
            let most = match header.opcode {
                OpCode::Control(_) => header.is_final.then_some(MAX_CONTROL_BYTES)?,
                _ => MAX_MESSAGE_TO_RELAY_BYTES - self.unfinished.as_ref().map_or(0, Vec::len),
            };
            let is_sound = length <= most as u64 && !(header.rsv1 || header.rsv2 || header.rsv3);
            let (mask, start) =
                (header.mask.filter(|_| is_sound)?, used + cursor.position() as usize);
            let Some(payload) = bytes.get_mut(start..start + length as usize) else { break };
            payload.iter_mut().zip(mask.iter().cycle()).for_each(|(byte, mask)| *byte ^= mask);
            used = start + payload.len();
            self.take_frame(&header, payload, now, &mut take)?;
        }
        Some(used)
    }

    fn take_frame(
        &mut self,
        header: &FrameHeader,
        payload: &[u8],
        now: Time,
        mut take: impl FnMut(Heard),
    ) -> Option<()> {
        let ends_message = header.is_final && matches!(header.opcode, OpCode::Data(_));
        (ends_message || self.extras.spend(MESSAGE_RATE, now)).then_some(())?;
        match (header.opcode, &mut self.unfinished) {
            (OpCode::Data(Data::Binary | Data::Text), None) if header.is_final => {
                take(Heard::Message(payload));
            }
            (OpCode::Data(Data::Binary | Data::Text), None) => {
                self.unfinished = Some(payload.to_vec());
            }
            (OpCode::Data(Data::Continue), Some(message)) => {
                message.extend_from_slice(payload);
                if header.is_final {
                    take(Heard::Message(&self.unfinished.take()?));
                }
            }
            (OpCode::Control(Control::Ping), _) => take(Heard::Ping(payload)),
            (PONG, _) => {}
            _ => return None,
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use tungstenite::protocol::frame::Frame;

    use super::*;

    const MORE: OpCode = OpCode::Data(Data::Continue);
    const PING: OpCode = OpCode::Control(Control::Ping);

    fn masked(opcode: OpCode, is_final: bool, payload: &[u8]) -> Vec<u8> {
        let (mask, mut bytes) = (Some([1, 2, 3, 4]), Vec::new());
        let header = FrameHeader { opcode, is_final, mask, ..FrameHeader::default() };
        Frame::from_payload(header, payload.to_vec().into()).format(&mut bytes).unwrap();
        bytes
    }

    /// What is heard, with a ping's bytes after a question mark, unless the reader gives up.
    fn hear(mut bytes: Vec<u8>, piece: usize) -> Option<Vec<Vec<u8>>> {
        let (mut reader, mut all) = (Reader::default(), Vec::new());
        for piece in bytes.chunks_mut(piece) {
            reader.read(piece, Time::ZERO, |heard| match heard {
                Heard::Message(bytes) => all.push(bytes.to_vec()),
                Heard::Ping(bytes) => all.push([b"?", bytes].concat()),
            })?;
        }
        Some(all)
    }

    #[test]
    fn messages_come_whole_however_they_are_cut() {
        let largest = vec![7; MAX_MESSAGE_TO_RELAY_BYTES];
        let frames = [
            masked(BINARY, true, b""),
            masked(BINARY, false, b"frag"),
            masked(PING, true, b"there"),
            masked(MORE, false, b"men"),
            masked(PONG, true, b""),
            masked(MORE, true, b"ts"),
            masked(BINARY, true, &largest),
            masked(OpCode::Data(Data::Text), true, b"text"),
        ];
        for piece in (1..20).chain([4096, usize::MAX]) {
            let wanted = [&b""[..], b"?there", b"fragments", &largest, b"text"];
            assert!(hear(frames.concat(), piece).unwrap() == wanted, "in pieces of {piece}");
        }
    }

    #[test]
    fn a_close_or_a_broken_rule_ends_the_reading() {
        let half = vec![0; MAX_MESSAGE_TO_RELAY_BYTES / 2 + 1];
        for (why, bytes) in [
            ("closed", masked(CLOSE, true, b"")),
            ("unmasked", vec![0x82, 0]),
            ("compressed", vec![0xc2, 0x80, 0, 0, 0, 0]),
            ("an unknown kind", vec![0x83, 0x80, 0, 0, 0, 0]),
            ("endless", [&[0x82][..], &[0xff; 13]].concat()),
            ("too long in all", [masked(BINARY, false, &half), masked(MORE, true, &half)].concat()),
            ("no beginning", masked(MORE, true, b"")),
            ("two beginnings", masked(BINARY, false, b"").repeat(2)),
            ("a long ping", masked(PING, true, &[0; 126])),
            ("half a ping", masked(PING, false, b"")),
            ("a flood", masked(PONG, true, b"").repeat(MESSAGE_RATE.count as usize + 1)),
        ] {
            assert_eq!(hear(bytes, 100), None, "{why}");
        }
    }
}
