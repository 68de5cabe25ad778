//! From a new connection to a hello whose proofs hold. The cryptography of that takes long enough
//! to make ticks late in a crowd, so a driver can do it on another thread.

use std::sync::Arc;

use tickwire_protocol::Time;
use tickwire_protocol::wire::{Binding, Cipher, Records, Responder, ToClient, Visitor};
use tickwire_sim::Invalid;

use super::arrivals::Arrival;
use super::rate_limiter::Action;
use super::{Connection, Hub, TicketCheck};
use crate::places::Source;
use crate::{Cause, ConnectionId, Output, Rejection};

/// A connection that has yet to say a sound hello.
#[derive(Clone, Copy)]
pub struct Newcomer {
    pub source: Source,
    /// `None` until its handshake has ended.
    pub binding: Option<Binding>,
    /// Whether it is the relay's turn, as a job is under way.
    is_waiting: bool,
    deadline: Time,
}

/// Cryptography to do for one connection.
pub struct AuthJob(ConnectionId, Task);

/// A hello can hold a ticket, so its bytes are left out.
impl std::fmt::Debug for AuthJob {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("AuthJob").field(&self.0).finish_non_exhaustive()
    }
}

enum Task {
    Handshake(Responder, Vec<u8>),
    Hello(Binding, Vec<u8>, Option<Arc<dyn TicketCheck>>),
}

/// What has come of an [`AuthJob`].
pub struct AuthResult(ConnectionId, Result<Proven, Rejection>);

enum Proven {
    Link(Vec<u8>, Cipher),
    Visitor(Binding, Box<Visitor>),
}

impl AuthJob {
    /// Does the job.
    pub fn run(self) -> AuthResult {
        let proven = match self.1 {
            Task::Handshake(responder, request) => (responder.answer(&request))
                .map(|(answer, cipher)| Proven::Link(answer, cipher))
                .ok_or_else(|| Invalid::new("the handshake was malformed").into()),
            Task::Hello(binding, hello, tickets) => verify(&hello, &binding, tickets.as_deref())
                .map(|visitor| Proven::Visitor(binding, Box::new(visitor))),
        };
        AuthResult(self.0, proven)
    }

    /// Skips it, so that the client is told to try again.
    pub fn skip(self) -> AuthResult {
        AuthResult(self.0, Err(Cause::Busy.because("the relay is busy with other handshakes")))
    }
}

fn verify(
    hello: &[u8],
    binding: &Binding,
    tickets: Option<&dyn TicketCheck>,
) -> Result<Visitor, Rejection> {
    let mut visitor = Visitor::verify(hello, binding)?;
    let checked =
        tickets.zip(visitor.hello.ticket.as_ref()).map(|(tickets, own)| tickets.check(own));
    visitor.validity = checked.transpose().map_err(|why| Cause::Ticket.because(why))?;
    Ok(visitor)
}

impl Hub {
    /// Gives a connection until the handshake time is over for its next message.
    pub(super) fn await_newcomer(
        &mut self,
        connection: ConnectionId,
        source: Source,
        binding: Option<Binding>,
        now: Time,
    ) -> Newcomer {
        let deadline = now + self.setup.limits.handshake_time;
        let newcomer = Newcomer { source, binding, is_waiting: false, deadline };
        self.connections.insert(connection, Connection::New(Box::new(newcomer)));
        self.newcomer_deadlines.push_back((deadline, connection));
        newcomer
    }

    /// Takes a newcomer's next message: the one that opens a WebSocket, or a hello.
    pub(super) fn hear_newcomer(
        &mut self,
        connection: ConnectionId,
        newcomer: Newcomer,
        message: &[u8],
        now: Time,
    ) -> Result<(), Rejection> {
        if newcomer.is_waiting {
            return Err(Cause::Invalid.because("it spoke before its welcome"));
        }
        let Some(binding) = newcomer.binding else {
            return self.answer_request(connection, newcomer, Records::request(message)?, now);
        };
        self.rate_limiter.allow(Action::Hello, newcomer.source, now)?;
        let task = Task::Hello(binding, message.into(), self.tickets.clone());
        self.start_job(connection, newcomer, task, now);
        Ok(())
    }

    /// A flood is turned away here, before it has cost any cryptography.
    pub(super) fn answer_request(
        &mut self,
        connection: ConnectionId,
        newcomer: Newcomer,
        request: &[u8],
        now: Time,
    ) -> Result<(), Rejection> {
        self.rate_limiter.allow(Action::Handshake, newcomer.source, now)?;
        let responder =
            Responder { secret: self.key, ephemeral: self.entropy.bytes(), shared_key: None };
        self.start_job(connection, newcomer, Task::Handshake(responder, request.into()), now);
        Ok(())
    }

    fn start_job(&mut self, connection: ConnectionId, newcomer: Newcomer, task: Task, now: Time) {
        let waiting = Newcomer { is_waiting: true, ..newcomer };
        self.connections.insert(connection, Connection::New(Box::new(waiting)));
        let job = AuthJob(connection, task);
        if self.setup.has_workers {
            self.outputs.push_back(Output::Authenticate(Box::new(job)));
        } else {
            self.handle_auth(job.run(), now);
        }
    }

    /// Takes the result of an [`Output::Authenticate`].
    pub fn handle_auth(&mut self, AuthResult(connection, proven): AuthResult, now: Time) {
        let Some(Connection::New(newcomer)) = self.connections.get(&connection) else { return };
        let source = newcomer.source;
        let taken = proven.and_then(|proven| match proven {
            Proven::Link(answer, cipher) => {
                self.await_newcomer(connection, source, Some(cipher.binding()), now);
                self.secure(connection, answer, cipher);
                Ok(())
            }
            Proven::Visitor(binding, visitor) => self
                .greet(Arrival { connection, source, binding, visitor: *visitor, from: None }, now),
        });
        self.reject(connection, taken, now);
    }

    fn secure(&mut self, connection: ConnectionId, answer: Vec<u8>, cipher: Cipher) {
        if connection.is_udp() {
            return self.udp.accept(connection, answer, cipher);
        }
        self.outputs.extend([
            Output::message(connection, &ToClient::Handshake(answer.into())),
            Output::Encrypt(connection, Box::new(Records::new(cipher))),
        ]);
    }

    pub(super) fn drop_slow_newcomers(&mut self, now: Time) {
        while let Some((_, id)) = self.newcomer_deadlines.pop_front_if(|(until, _)| now >= *until) {
            if matches!(self.connections.get(&id), Some(Connection::New(it)) if now >= it.deadline)
            {
                self.reject(id, Err(Cause::Stalled.because("its handshake took too long")), now);
            }
        }
    }
}
