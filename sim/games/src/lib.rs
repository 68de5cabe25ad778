//! The rules and bots of Tickwire's bundled games.
