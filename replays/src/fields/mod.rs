//! The fields in which two states differ, by path. `tickwire-check` shares this.

mod node;
mod walk;

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_content::{Serializer, Value};
use tickwire_sim::dynamic::DynSimulation;
use tickwire_sim::{Game, Invalid};

use crate::limits::MAX_LINE_CHARS;
pub use node::clip;
use node::{Node, is_message_pack};

/// One place where two values differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Such as `snakes[2].body[0]`.
    pub path: String,
    /// What each side has there, in a few words of ASCII.
    pub values: [String; 2],
}

/// What the paths lead into. Each form is used only where the one before shows nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// The game's human-readable serde form.
    #[default]
    Readable,
    /// The MessagePack, read without the game's types.
    Saved,
    /// The bytes.
    Bytes,
}

/// How two values differ.
#[derive(Clone, Debug, Default)]
pub struct Fields {
    /// The first few differences.
    pub listed: Vec<Field>,
    /// Whether there are others.
    pub more: bool,
    /// What the paths lead into.
    pub form: Form,
    /// Whether, as saved, they differ in nothing but the order within lists and maps.
    pub only_order: bool,
    /// Whether, as saved, the first holds a float.
    pub has_float: bool,
}

/// Shows a game's states to people.
#[derive(Clone, Copy)]
pub struct Printer {
    /// Compares the bytes of two states, trusting neither to be one.
    pub compare: fn([&[u8]; 2]) -> Fields,
    pub(crate) tree: fn(&DynSimulation) -> Result<Value<'static>, Invalid>,
}

impl Printer {
    /// For a game with no types, whose states show as they are saved.
    pub const SAVED: Self =
        Self { compare: |sides| Fields::of_message_pack("", sides), tree: saved_tree };

    /// Uses the human-readable serde form of `G`. A page compares no fields, and is spared that code.
    pub fn of<G: Game>() -> Self {
        if cfg!(target_family = "wasm") {
            return Self { compare: |_| Fields::default(), tree: saved_tree };
        }
        let tree = |state: &DynSimulation| {
            let game = state.typed::<G>().expect("a printer is registered with its game").game();
            Serializer::new().human_readable().serialize(game).map_err(Invalid::new)
        };
        Self { compare: Fields::of_states::<G>, tree }
    }
}

fn saved_tree(state: &DynSimulation) -> Result<Value<'static>, Invalid> {
    rmp_serde::from_read(state.save()?.as_bytes()).map_err(Invalid::new)
}

impl Fields {
    fn of_states<G: Game>(sides: [&[u8]; 2]) -> Self {
        let saved = Self::of_message_pack("", sides);
        // Loading a hash map shuffles it, so only the saved form shows the order that was hashed.
        if saved.only_order && saved.form == Form::Saved {
            return saved;
        }
        let [Some(left), Some(right)] = sides.map(readable::<G>) else { return saved };
        match walk::differences("", &left, &right) {
            (listed, _) if listed.is_empty() => saved,
            (listed, more) => Self { listed, more, form: Form::Readable, ..saved },
        }
    }

    /// Compares two pieces of MessagePack. Paths start with `root`.
    pub fn of_message_pack(root: &str, sides: [&[u8]; 2]) -> Self {
        if let [Some(left), Some(right)] = sides.map(Node::of_message_pack)
            && !sides.into_iter().any(is_opaque)
            && let (listed, more) = walk::differences(root, &left, &right)
            && !listed.is_empty()
        {
            let has_float = left.float_path().is_some();
            let only_order = left.sorted() == right.sorted();
            return Self { listed, more, form: Form::Saved, only_order, has_float };
        }
        let [left, right] = sides.map(Node::of_bytes);
        let (listed, more) = walk::differences(&format!("{root}<bytes>"), &left, &right);
        Self { listed, more, form: Form::Bytes, ..Self::default() }
    }
}

/// The path from `root` to the first float in some MessagePack.
///
/// The readable form is no evidence: a fixed-point number may well print as a fraction.
pub fn float_path(root: &str, saved: &[u8]) -> Option<String> {
    Node::of_message_pack(saved)?.float_path().map(|path| walk::tidy(&(root.to_owned() + &path)))
}

/// The start of some MessagePack, in ASCII.
pub fn quote(saved: &[u8]) -> String {
    Node::of_message_pack(saved).map(|node| clip(node, MAX_LINE_CHARS)).unwrap_or_default()
}

/// Whether a game has packed its whole state into one string of bytes.
fn is_opaque(bytes: &[u8]) -> bool {
    const BIN_8: u8 = 0xc4;
    const BIN_32: u8 = 0xc6;
    matches!(bytes, [BIN_8..=BIN_32, ..])
}

fn readable<G: Game>(bytes: &[u8]) -> Option<Node> {
    // A state that `validate` refuses is worth showing, but the game need not be able to print it.
    let load = || Node::readable(&rmp_serde::from_slice::<G>(bytes).ok()?);
    is_message_pack(bytes).then(|| catch_unwind(AssertUnwindSafe(load)).ok())??
}
