//! How Tickwire's bundled games look and are steered.
