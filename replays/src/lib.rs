//! Reads, seeks and verifies Tickwire logs.
