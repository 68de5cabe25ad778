//! A deterministic lockstep engine: late join, replays and desync repair from one trait.
