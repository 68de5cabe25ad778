//! Scenes, views, input and the shell around a Tickwire game.
//!
//! A game's [`View`] draws into a [`Scene`] and turns [`Input`] into commands. The shell adds the
//! ranking, the keys and the messages. A host, which is the window or the page, shows the scenes.
//! Nothing here touches a clock or a thread, so it all builds for wasm.

mod buttons;
mod camera;
mod colour;
mod controls;
mod device;
mod geometry;
mod held;
mod help;
mod hints;
mod input;
mod key;
mod layout;
mod lobby;
mod media;
mod menu;
mod mixer;
mod pads;
mod play;
mod ranking;
mod replay;
mod scene;
mod screen;
mod shape;
mod shell;
mod sound;
mod stage;
mod stand_ins;
mod switches;
pub mod theme;
mod toasts;
mod top_bar;
mod view;
mod viewer;
mod watch;

pub use camera::{Camera, Shot};
pub use colour::Colour;
pub use controls::{Controls, Request};
pub use device::{Device, Finger};
pub use geometry::{Point, Rect, Transform};
pub use hints::Hint;
pub use input::{Button, Input, Stick};
pub use key::Key;
pub use media::{Asset, Font, Image};
pub use pads::PadButton;
pub use ranking::Rank;
pub use scene::Scene;
pub use shape::{Align, Item, Shape, Text};
pub use shell::{Action, Part, Shell};
pub use sound::{Sound, Wave};
pub use tickwire_client::{Between, History, Sight};
pub use view::{Frame, View};

// The shell, for Tickwire's own window and page.
#[doc(hidden)]
pub use {
    lobby::{Destination, Lobby},
    media::{Media, MediaKind, Samples},
    menu::{Choice, Menu, NearbyGame, Setup},
    mixer::Mixer,
    play::{BotMaker, Brain, PlayScreen},
    replay::ReplayScreen,
    screen::Screen,
    switches::Switches,
    viewer::Viewer,
};
