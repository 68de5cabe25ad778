//! The options that set a relay's limits.

use std::time::Duration;

use anyhow::{Context, Result};
use bytesize::ByteSize;
use clap::{Args, Command, FromArgMatches};
use tickwire_relay::Limits;

#[derive(Args, Clone, PartialEq)]
#[command(next_help_heading = "Limits")]
pub struct LimitArgs {
    /// Connections in all
    #[arg(long, value_name = "N", default_value = "8192")]
    max_connections: usize,
    /// Connections from one address, at once and in ten seconds
    #[arg(long, value_name = "N", default_value = "512")]
    max_per_address: usize,
    /// Rooms in memory
    #[arg(long, value_name = "N", default_value = "1024")]
    max_rooms: usize,
    /// Rooms that one address opens in a minute
    #[arg(long, value_name = "N", default_value = "120")]
    max_new_rooms: u32,
    /// Wrong passwords from one address in a minute
    #[arg(long, value_name = "N", default_value = "10")]
    max_wrong_passwords: u32,
    /// Connections to one room beyond its seats
    #[arg(long, value_name = "N", default_value = "2048")]
    max_spectators: usize,
    /// For each step of a connection up to its hello
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = humantime::parse_duration)]
    handshake_time: Duration,
    /// How long a connection can go without speaking, or without reading
    #[arg(long, value_name = "TIME", default_value = "15s", value_parser = humantime::parse_duration)]
    silence_time: Duration,
    /// How long a room stays in memory with nobody in it
    #[arg(long, value_name = "TIME", default_value = "10min", value_parser = humantime::parse_duration)]
    idle_time: Duration,
    /// How long it is stored after it was last played
    #[arg(long, value_name = "TIME", default_value = "forever", value_parser = time_or_forever)]
    keep_time: Duration,
    /// A command, as MessagePack, where the game allows as much
    #[arg(long, value_name = "SIZE", default_value = "64KiB", value_parser = size::<usize>)]
    max_command_size: usize,
    /// How deep a command nests
    #[arg(long, value_name = "N", default_value = "16")]
    max_command_depth: u8,
    /// A seat's commands in a second
    #[arg(long, value_name = "SIZE", default_value = "4KiB", value_parser = size::<usize>)]
    max_command_rate: usize,
    /// A snapshot, unzipped
    #[arg(long, value_name = "SIZE", default_value = "8MiB", value_parser = size::<usize>)]
    max_snapshot: usize,
    /// A room's ticks since its latest snapshot
    #[arg(long, value_name = "SIZE", default_value = "8MiB", value_parser = size::<usize>)]
    max_history: usize,
    /// One log, before another is begun
    #[arg(long, value_name = "SIZE", default_value = "16MiB", value_parser = size::<u64>)]
    max_log_size: u64,
    /// All that is stored; history goes first, and then the least played rooms
    #[arg(long, value_name = "SIZE", default_value = "10GiB", value_parser = size::<u64>)]
    max_disk: u64,
    /// What clients can make the relay hold in memory
    #[arg(long, value_name = "SIZE", default_value = "1GiB", value_parser = size::<usize>)]
    max_memory: usize,
    /// Pass no chat on
    #[arg(long, value_parser = clap::builder::BoolishValueParser::new())]
    no_chat: bool,
}

impl LimitArgs {
    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.connections = self.max_connections;
        limits.connections_per_address = self.max_per_address;
        limits.rooms = self.max_rooms;
        limits.new_rooms_per_minute = self.max_new_rooms;
        limits.wrong_passwords_per_minute = self.max_wrong_passwords;
        limits.spectators = self.max_spectators;
        limits.handshake_time = self.handshake_time;
        limits.silence_time = self.silence_time;
        limits.idle_time = self.idle_time;
        limits.keep_time = self.keep_time;
        limits.command_bytes = self.max_command_size;
        limits.command_depth = self.max_command_depth;
        limits.command_bytes_per_second = self.max_command_rate;
        limits.snapshot_bytes = self.max_snapshot;
        limits.history_bytes = self.max_history;
        limits.log_file_bytes = self.max_log_size;
        limits.log_folder_bytes = self.max_disk;
        limits.memory_bytes = self.max_memory;
        limits.chat = !self.no_chat;
        limits
    }
}

impl Default for LimitArgs {
    fn default() -> Self {
        let none = Self::augment_args(Command::new("")).get_matches_from([""]);
        Self::from_arg_matches(&none).expect("each has a default")
    }
}

fn time_or_forever(text: &str) -> Result<Duration> {
    if text.eq_ignore_ascii_case("forever") {
        return Ok(Duration::MAX);
    }
    humantime::parse_duration(text).ok().context("expected forever, or a time such as 12h or 30d")
}

fn size<T: TryFrom<u64>>(text: &str) -> Result<T> {
    let bytes = text.parse().ok().and_then(|size: ByteSize| size.as_u64().try_into().ok());
    bytes.context("expected a size, such as 512, 64KiB or 2GB")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_defaults_in_the_help_are_the_relay_s() {
        assert_eq!(LimitArgs::default().limits(), Limits::default());
    }
}
