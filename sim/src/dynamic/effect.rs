//! An effect of any game.

use std::any::Any;
use std::mem::discriminant;

use crate::Plain;

/// The effect of a game that has no type for one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlainEffect {
    /// It stands for the variant of an enum.
    pub kind: String,
    /// Its fields.
    pub value: Plain,
}

/// A [`Game::Effect`](crate::Game::Effect), with its type erased.
pub struct DynEffect(Box<dyn Effect>);

trait Effect: Any {
    fn boxed(&self) -> Box<dyn Effect>;
    fn equals(&self, other: &DynEffect) -> bool;
    fn is_like(&self, other: &DynEffect) -> bool;
}

impl<E: Clone + PartialEq + 'static> Effect for E {
    fn boxed(&self) -> Box<dyn Effect> {
        Box::new(self.clone())
    }

    fn equals(&self, other: &DynEffect) -> bool {
        other.get() == Some(self)
    }

    fn is_like(&self, other: &DynEffect) -> bool {
        other.get().map(discriminant) == Some(discriminant(self))
    }
}

impl DynEffect {
    pub(super) fn new(effect: impl Clone + PartialEq + 'static) -> Self {
        Self(Box::new(effect))
    }

    /// The effect, if it is an `E`.
    pub fn get<E: 'static>(&self) -> Option<&E> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    /// Those of `effects` that are an `E`.
    pub fn all<E: Clone + 'static>(effects: &[Self]) -> Vec<E> {
        effects.iter().filter_map(Self::get).cloned().collect()
    }

    /// Whether the two are the same variant of an enum, whatever their fields.
    pub fn is_like(&self, other: &Self) -> bool {
        match self.get::<PlainEffect>().zip(other.get::<PlainEffect>()) {
            Some((own, other)) => own.kind == other.kind,
            None => self.0.is_like(other),
        }
    }
}

impl Clone for DynEffect {
    fn clone(&self) -> Self {
        Self(self.0.boxed())
    }
}

impl PartialEq for DynEffect {
    fn eq(&self, other: &Self) -> bool {
        self.0.equals(other)
    }
}
