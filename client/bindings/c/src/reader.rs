//! MessagePack, to fields that are asked for by name.

use rmpv::Value;

pub struct Reader {
    root: Value,
    /// Where to look first among the root's own fields.
    next: usize,
    open: Vec<Open>,
}

struct Open {
    /// `None` if it was not there, so that nothing is found until it is closed.
    place: Option<Place>,
    next: usize,
}

#[derive(Clone, Copy)]
enum Place {
    Root,
    Child(usize),
}

fn go(from: &Value, place: Place) -> Option<&Value> {
    match (from, place) {
        (_, Place::Root) => Some(from),
        (Value::Array(items), Place::Child(index)) => items.get(index),
        (Value::Map(fields), Place::Child(index)) => fields.get(index).map(|(_, value)| value),
        _ => None,
    }
}

impl Reader {
    pub fn new(root: Value) -> Self {
        Self { root, next: 0, open: Vec::new() }
    }

    fn current(&self) -> Option<&Value> {
        self.open.iter().try_fold(&self.root, |value, open| go(value, open.place?))
    }

    fn locate(&self, name: Option<&str>) -> Option<Place> {
        let next = self.open.last().map_or(self.next, |open| open.next);
        match (self.current()?, name) {
            (_, None) if self.open.is_empty() => Some(Place::Root),
            (Value::Array(_), _) if !self.open.is_empty() => Some(Place::Child(next)),
            (Value::Map(fields), Some(_)) => {
                // They are nearly always asked for in their own order.
                let mut order = (next..fields.len()).chain(0..next.min(fields.len()));
                order.find(|index| fields[*index].0.as_str() == name).map(Place::Child)
            }
            _ => None,
        }
    }

    fn take_place(&mut self, name: Option<&str>) -> Option<Place> {
        let place = self.locate(name)?;
        if let Place::Child(index) = place {
            *self.open.last_mut().map_or(&mut self.next, |open| &mut open.next) = index + 1;
        }
        Some(place)
    }

    /// The field with this name, or in a list the next item.
    pub fn field(&mut self, name: Option<&str>) -> Option<&Value> {
        let place = self.take_place(name)?;
        go(self.current()?, place)
    }

    /// The same without moving on.
    pub fn peek(&self, name: Option<&str>) -> Option<&Value> {
        go(self.current()?, self.locate(name)?)
    }

    /// Goes into a field if `length` gives one for it, and else into nothing.
    pub fn open(
        &mut self,
        name: Option<&str>,
        length: impl FnOnce(&Value) -> Option<usize>,
    ) -> Option<usize> {
        let length = self.peek(name).and_then(length);
        let place = self.take_place(name).filter(|_| length.is_some());
        self.open.push(Open { place, next: 0 });
        length
    }

    /// Returns whether anything was open.
    pub fn close(&mut self) -> bool {
        self.open.pop().is_some()
    }
}
