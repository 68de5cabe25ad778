//! Bar charts, as SVG.

use std::path::Path;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

const OURS: RGBColor = RGBColor(0x1f, 0x7a, 0x8c);
const OTHERS: RGBColor = RGBColor(0xb0, 0xb7, 0xc0);
const ROW_PX: u32 = 26;

/// Draws a bar for each value, in `charts/NAME.svg`. Those that name Tickwire first are coloured.
pub fn bars(work: &Path, name: &str, title: &str, decimals: usize, bars: &[(String, f64)]) {
    let path = work.join(format!("charts/{name}.svg"));
    std::fs::create_dir_all(work.join("charts")).unwrap();
    let area = SVGBackend::new(&path, (760, 50 + ROW_PX * bars.len() as u32)).into_drawing_area();
    area.fill(&WHITE).unwrap();
    let longest = bars.iter().map(|(_, value)| *value).fold(0.0, f64::max);
    let mut chart = ChartBuilder::on(&area)
        .caption(title, ("sans-serif", 19))
        .margin(10)
        .build_cartesian_2d(-longest * 0.65..longest * 1.15, 0.0..bars.len() as f64)
        .unwrap();
    let text = |words: String, x, y, side| {
        let style = TextStyle::from(("sans-serif", 16)).pos(Pos::new(side, VPos::Center));
        Text::new(words, (x, y), style)
    };
    for (row, (label, value)) in bars.iter().rev().enumerate() {
        let (y, gap) = (row as f64 + 0.5, longest / 80.0);
        let colour = if label.starts_with("Tickwire") { OURS } else { OTHERS };
        let bar = Rectangle::new([(0.0, y - 0.35), (*value, y + 0.35)], colour.filled());
        chart.draw_series([bar]).unwrap();
        let figure = text(format!("{value:.decimals$}"), value + gap, y, HPos::Left);
        chart.draw_series([text(label.clone(), -gap, y, HPos::Right), figure]).unwrap();
    }
    area.present().unwrap();
}
