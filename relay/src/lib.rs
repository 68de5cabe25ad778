//! The Tickwire relay, which orders players' commands into ticks.
