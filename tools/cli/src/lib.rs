//! The tickwire command with the bundled games.
