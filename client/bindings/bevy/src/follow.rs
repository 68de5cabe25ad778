//! Entities that follow the state.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use bevy_app::{App, Plugin, PreUpdate};
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use tickwire_client::Sight;

use crate::{Room, SharedGame, TickwireSystems};

/// A component that mirrors one thing in the state, such as a unit.
///
/// Each thing has an entity for as long as it is in sight. Give that its looks on `Added<Self>`, and move it on
/// `Changed<Self>`. A rollback is only another change.
pub trait Follow: Component<Mutability = Mutable> + PartialEq {
    /// Whose state.
    type Game: SharedGame;
    /// Tells one thing from the others, from frame to frame.
    type Key: Ord + Send + Sync + 'static;

    /// All the things that there are now.
    fn all(sight: &Sight<Self::Game>) -> impl IntoIterator<Item = (Self::Key, Self)>;
}

/// Keeps an entity for each `C`.
pub struct FollowPlugin<C>(PhantomData<fn() -> C>);

impl<C> Default for FollowPlugin<C> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<C: Follow> Plugin for FollowPlugin<C> {
    fn build(&self, app: &mut App) {
        app.add_systems(PreUpdate, follow::<C>.in_set(TickwireSystems::Follow));
    }
}

fn follow<C: Follow>(
    room: Option<Res<Room<C::Game>>>,
    mut entities: Local<BTreeMap<C::Key, Entity>>,
    mut components: Query<&mut C>,
    mut commands: Commands,
) {
    let mut gone = std::mem::take(&mut *entities);
    let sight = room.as_ref().and_then(|room| room.sight());
    for (key, now) in sight.iter().flat_map(|sight| C::all(sight)) {
        // Of two with one key the first counts, or the second would be spawned in every frame.
        if entities.contains_key(&key) {
            continue;
        }
        let entity = match gone
            .remove(&key)
            .and_then(|entity| Some((entity, components.get_mut(entity).ok()?)))
        {
            Some((entity, mut component)) => {
                component.set_if_neq(now);
                entity
            }
            None => commands.spawn(now).id(),
        };
        entities.insert(key, entity);
    }
    for entity in gone.into_values() {
        commands.get_entity(entity).into_iter().for_each(|mut entity| entity.try_despawn());
    }
}
