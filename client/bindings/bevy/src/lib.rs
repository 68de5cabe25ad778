//! Tickwire's client as a Bevy plugin, natively and in wasm.
//!
//! The match is a [`Game`](client::sim::Game), and is no part of Bevy's world. So nothing in the world is
//! rolled back. Add [`TickwirePlugin`], insert a [`Room`], and let entities [`Follow`] the state.

mod follow;

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bevy_app::{App, Plugin, PostUpdate, PreUpdate};
use bevy_ecs::prelude::*;
pub use follow::{Follow, FollowPlugin};
pub use tickwire_client as client;
use tickwire_client::sim::Game;
use tickwire_client::{Connection, Crash, Desync};

/// A game that Bevy can keep in a resource.
pub trait SharedGame:
    Game<Effect: Send + Sync, Assets: Send + Sync, Command: Send + Sync> + Send + Sync
{
}

impl<G: Game<Effect: Send + Sync, Assets: Send + Sync, Command: Send + Sync> + Send + Sync>
    SharedGame for G
{
}

/// Updates the [`Room`] of `G` before `Update`, and sends its commands after it.
pub struct TickwirePlugin<G>(PhantomData<fn() -> G>);

impl<G> Default for TickwirePlugin<G> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

/// The connection, which this dereferences to. Insert it to enter a room, and remove it to leave.
#[derive(Resource)]
pub struct Room<G: SharedGame>(pub Connection<G>);

impl<G: SharedGame> Deref for Room<G> {
    type Target = Connection<G>;

    fn deref(&self) -> &Connection<G> {
        &self.0
    }
}

impl<G: SharedGame> DerefMut for Room<G> {
    fn deref_mut(&mut self) -> &mut Connection<G> {
        &mut self.0
    }
}

/// The game has emitted an effect.
#[derive(Message)]
pub struct Effect<G: SharedGame>(pub G::Effect);

/// An earlier effect came from a wrong guess, and has not happened.
#[derive(Message)]
pub struct Retracted<G: SharedGame>(pub G::Effect);

/// Something to tell the player, or a result.
#[derive(Message)]
pub struct Notice(pub client::Notice);

/// A line of chat.
#[derive(Message)]
pub struct Chat(pub client::Chat);

/// Save its text to a file, which the `diff` command explains.
#[derive(Message)]
pub enum Report {
    /// This client's state has differed from the room's.
    Desync(Desync),
    /// The game has panicked.
    Crash(Crash),
}

/// The plugins' systems in `PreUpdate`, in their order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TickwireSystems {
    /// Runs the ticks that are due, and writes the messages.
    Update,
    /// Spawns, changes and despawns the entities that [`Follow`] the state.
    Follow,
}

impl<G: SharedGame> Plugin for TickwirePlugin<G> {
    fn build(&self, app: &mut App) {
        app.add_message::<Effect<G>>().add_message::<Retracted<G>>();
        app.add_message::<Notice>().add_message::<Chat>().add_message::<Report>();
        app.configure_sets(PreUpdate, (TickwireSystems::Update, TickwireSystems::Follow).chain());
        app.add_systems(PreUpdate, update::<G>.in_set(TickwireSystems::Update));
        app.add_systems(PostUpdate, flush::<G>);
    }
}

fn update<G: SharedGame>(
    room: Option<ResMut<Room<G>>>,
    mut effects: MessageWriter<Effect<G>>,
    mut retracted: MessageWriter<Retracted<G>>,
    mut notices: MessageWriter<Notice>,
    mut chat: MessageWriter<Chat>,
    mut reports: MessageWriter<Report>,
) {
    let Some(mut room) = room else { return };
    room.update();
    effects.write_batch(room.take_effects().into_iter().map(Effect));
    retracted.write_batch(room.take_retracted().into_iter().map(Retracted));
    notices.write_batch(std::iter::from_fn(|| room.poll_notice()).map(Notice));
    chat.write_batch(std::iter::from_fn(|| room.poll_chat()).map(Chat));
    reports.write_batch(room.poll_desync().map(Report::Desync));
    reports.write_batch(room.poll_crash().map(Report::Crash));
}

fn flush<G: SharedGame>(room: Option<ResMut<Room<G>>>) {
    room.into_iter().for_each(|mut room| room.flush());
}
