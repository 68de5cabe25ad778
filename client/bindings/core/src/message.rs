//! All that a client has to tell, in one form.

use tickwire_client::{Chat, Client, Notice};
use tickwire_sim::dynamic::{DynEffect, PlainEffect};
use tickwire_sim::{Plain, PlayerId, Seat, Tick};

/// Something that has happened. A field that its kind has no use for is empty.
pub struct Message {
    /// What it is.
    pub kind: MessageKind,
    /// The kind of a notice, an effect or a report, or the name of a speaker.
    pub name: String,
    /// The words of a notice or of chat, or the text of a report or a line.
    pub text: String,
    /// That of a result or a report.
    pub tick: Tick,
    /// A speaker's id and seat.
    pub speaker: Option<(PlayerId, Option<Seat>)>,
    /// An effect, or an outcome.
    pub value: Option<Plain>,
}

/// The kinds of [`Message`].
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "each binding describes them in its own terms")]
pub enum MessageKind {
    Notice,
    Result,
    Chat,
    Effect,
    Retracted,
    Report,
    Line,
}

impl Message {
    fn new(kind: MessageKind, name: impl ToString, text: impl ToString) -> Self {
        Self {
            kind,
            name: name.to_string(),
            text: text.to_string(),
            tick: 0,
            speaker: None,
            value: None,
        }
    }
}

/// Empties all of the client's queues.
pub fn take_messages(client: &mut Client) -> Vec<Message> {
    let mut messages = Vec::new();
    while let Some(notice) = client.poll_notice() {
        messages.push(match notice {
            Notice::Result(tick, outcome) => {
                Message { tick, value: Some(outcome), ..Message::new(MessageKind::Result, "", "") }
            }
            _ => Message::new(MessageKind::Notice, name_of(&notice), notice),
        });
    }
    while let Some(Chat { from, text }) = client.poll_chat() {
        let name = from.as_ref().map_or("", |from| from.name.as_str());
        let speaker = from.as_ref().map(|from| (from.id, from.seat));
        messages.push(Message { speaker, ..Message::new(MessageKind::Chat, name, text) });
    }
    for (kind, effects) in [
        (MessageKind::Effect, client.take_dyn_effects()),
        (MessageKind::Retracted, client.take_dyn_retracted()),
    ] {
        let message =
            |it: PlainEffect| Message { value: Some(it.value), ..Message::new(kind, it.kind, "") };
        messages.extend(DynEffect::all(&effects).into_iter().map(message));
    }
    let report =
        |name, tick, text| Message { tick, ..Message::new(MessageKind::Report, name, text) };
    messages.extend(client.poll_desync().map(|it| report("desync", it.tick(), it.to_text())));
    messages.extend(client.poll_crash().map(|it| report("crash", it.tick(), it.to_text())));
    let lines = std::iter::from_fn(|| client.poll_line());
    messages.extend(lines.map(|line| Message::new(MessageKind::Line, "", line.to_json())));
    messages
}

fn name_of(notice: &Notice) -> &'static str {
    match notice {
        Notice::Seated(_) => "seated",
        Notice::RoomFull | Notice::Locked | Notice::Unticketed => "no-seat",
        Notice::Kicked => "kicked",
        Notice::CommandsRefused(_) => "commands-refused",
        Notice::Crashed(_) => "crashed",
        Notice::Reconnected => "reconnected",
        Notice::Desync(_) => "desync",
        Notice::Repaired => "repaired",
        Notice::Restarted => "restarted",
        Notice::Rewound(_) => "rewound",
        _ => "other",
    }
}
