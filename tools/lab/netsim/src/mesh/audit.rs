//! What must hold of peers, whatever the network did.

use std::collections::BTreeMap;
use std::time::Duration;

use tickwire_client::{Notice, Status};
use tickwire_protocol::Impairment;

use super::Mesh;
use crate::Peer;
use crate::audit::{require, verify};
use crate::probe::{Command, Probe};

/// Long enough for several groups to meet one after another, and for their players to sit again.
const HEALING_TIME: Duration = Duration::from_secs(20);

impl Mesh<Probe> {
    /// Whether all who still run are in step in one room, with their seats.
    pub fn is_one_game(&self) -> bool {
        let is_in = |peer: &Peer<Probe>| {
            peer.client.status() == Status::Live && !peer.client.is_sitting_down()
        };
        let mut alive = self.peers.iter().filter(|peer| peer.is_alive());
        alive.all(is_in) && self.sequencers().len() == 1
    }

    /// Ends every fault, waits until there is one game, and audits it. Commands may have been
    /// undone with a history, but none has run twice or out of order.
    pub fn heal_and_audit(&mut self) -> Result<(), String> {
        (self.impairment, self.cuts) = (Impairment::default(), Default::default());
        let now = self.now();
        self.peers.iter_mut().for_each(|peer| peer.frozen_until = now);
        self.run(Duration::from_secs(1));
        let merged = self.run_until(HEALING_TIME, Self::is_one_game);
        let states = Vec::from_iter(self.peers.iter().map(|peer| peer.client.status()));
        require!(merged.is_some(), "the sequencers are {:?}, of {states:?}", self.sequencers());
        self.peers.iter_mut().for_each(Peer::rest);
        self.run(Duration::from_secs(3));
        require!(self.is_one_game(), "the game has come apart again");

        let alive = self.alive();
        let behind = alive.iter().map(|index| self[*index].tick()).min().unwrap_or(0);
        let recent = behind - behind % u64::from(self.header.check_every);
        let mut agreed = BTreeMap::new();
        for index in alive {
            let peer = &self[index];
            require!(peer.hashes.contains_key(&recent), "peer {index} has no hash at {recent}");
            for (tick, hash) in &peer.hashes {
                let theirs = *agreed.entry(*tick).or_insert(hash);
                require!(theirs == hash, "peer {index} disagrees at tick {tick}");
            }
        }
        (0..self.peers.len()).try_for_each(|index| {
            self.audit_peer(index).map_err(|why| format!("peer {index}: {why}"))
        })
    }

    /// The same, and that nobody has lost a tick, a command or a seat while they ran. `since`
    /// gives how many of each one's notices to pass over.
    pub fn audit_unbroken(&mut self, since: &[usize]) -> Result<(), String> {
        self.heal_and_audit()?;
        for (index, peer) in self.peers.iter().enumerate() {
            let from = since.get(index).copied().unwrap_or(0);
            let is_loss = |notice: &&Notice| {
                let is_refusal = matches!(notice, Notice::CommandsRefused(_));
                notice.undoes_after().is_some() || (is_refusal && peer.is_alive())
            };
            let loss = peer.notices[from..].iter().find(is_loss);
            require!(loss.is_none(), "peer {index} was told {loss:?}");
            let sittings = self.sittings(index);
            require!(sittings.len() <= 1, "peer {index} sat down {} times", sittings.len());
            let (sent, ran) = (numbers(peer), sittings.concat());
            // One that has gone may have taken its last commands with it.
            let is_whole = if peer.is_alive() { sent == ran } else { sent.starts_with(&ran) };
            require!(is_whole, "peer {index} sent {sent:?}, and {ran:?} ran");
        }
        Ok(())
    }

    fn audit_peer(&self, index: usize) -> Result<(), String> {
        let peer = &self[index];
        require!(!matches!(peer.client.status(), Status::Failed(_)), "{:?}", peer.client.status());
        require!(peer.client.stats().repairs == 0, "it was repaired, though nothing was wrong");
        let pending = peer.client.pending_commands();
        require!(!peer.is_alive() || pending == 0, "{pending} of its commands never ran");
        let ran = self.sittings(index).concat();
        require!(ran.is_sorted_by(|a, b| a < b), "its commands ran as {ran:?}");
        if peer.recording.is_empty() {
            return Ok(());
        }
        verify::<Probe>(&peer.recording).map_err(|why| format!("its recording: {why}"))
    }

    /// The numbers of a peer that have run in the history that survived.
    fn sittings(&self, index: usize) -> Vec<Vec<u32>> {
        let state = self[self.alive()[0]].client.confirmed().expect("it is live");
        let ledger = state.game().ledger.as_ref().expect("a mesh's probe keeps its ledger");
        let own = ledger.iter().filter(|(id, ..)| *id == self[index].id);
        own.map(|(.., numbers)| numbers.clone()).collect()
    }
}

fn numbers(peer: &Peer<Probe>) -> Vec<u32> {
    let number =
        |command| if let Ok(Command::Number(number)) = command { Some(number) } else { None };
    peer.accepted
        .values()
        .flat_map(|it| &it.commands)
        .filter_map(|command| number(command.decode()))
        .collect()
}
