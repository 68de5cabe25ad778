//! The panel about the player's own link, prediction and frames.

use std::time::Duration;

use tickwire_client::Stats;

use super::{TEXT, UNKNOWN, draw_panel, rates::Rates, row, span};
use crate::{Rect, Scene, theme};

pub const COUNT: usize = 12;

pub fn draw(scene: &mut Scene, panel: Rect, stats: &Stats, rates: Rates, drawing: Duration) {
    draw_panel(scene, panel, "NETWORK");
    for (index, (label, value)) in figures(stats, rates, drawing).into_iter().enumerate() {
        let row = row(panel, index);
        let (y, room) = (row.centre().y, row.width - theme::text_width(label, TEXT) - 4.0);
        scene.text(label, (row.x, y), TEXT, theme::MUTED);
        let value = value.as_deref().unwrap_or(UNKNOWN);
        scene.text(value, (row.right(), y), TEXT, theme::TEXT).right_aligned().max_width(room);
    }
}

fn figures(
    stats: &Stats,
    rates: Rates,
    drawing: Duration,
) -> [(&'static str, Option<String>); COUNT] {
    // Without prediction a command asks for no tick, and so is neither on time nor late.
    let aimed = stats.predicted_ticks > 0 || stats.commands_on_time > 0;
    let on_time = (stats.commands_on_time * 100).checked_div(stats.commands_applied);
    [
        ("carrier", (!stats.carrier.is_empty()).then(|| stats.carrier.to_owned())),
        ("round trip", Some(span(stats.round_trip))),
        ("loss", stats.loss_percent.map(|percent| format!("{percent}%"))),
        ("in", Some(throughput(rates.bytes_in))),
        ("out", Some(throughput(rates.bytes_out))),
        ("jitter buffer", Some(span(stats.jitter_buffer))),
        ("ticks predicted", Some(stats.predicted_ticks.to_string())),
        ("rollbacks", Some(format!("{:.0}/s, {} in all", rates.rollbacks, stats.rollbacks))),
        ("commands on time", on_time.filter(|_| aimed).map(|percent| format!("{percent}%"))),
        ("step", Some(work(stats.step_time))),
        ("prediction", Some(work(stats.prediction_time))),
        ("drawing", Some(work(drawing))),
    ]
}

fn work(time: Duration) -> String {
    format!("{:.2} ms", time.as_secs_f32() * 1000.0)
}

fn throughput(bytes_per_s: f32) -> String {
    match bytes_per_s {
        ..10_000.0 => format!("{bytes_per_s:.0} B/s"),
        _ => format!("{:.0} kB/s", bytes_per_s / 1000.0),
    }
}
