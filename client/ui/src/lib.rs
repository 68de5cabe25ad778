//! Scenes, views, input and the shell around a Tickwire game.
