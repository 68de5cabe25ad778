//! Each bundled game in the shell, as a stranger meets it on a desktop and on phones.

mod bots;
mod fit;
mod presses;
mod visit;
