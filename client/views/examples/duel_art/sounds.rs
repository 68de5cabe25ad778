//! The sounds, each a sum of tones and of filtered noise.

use std::f32::consts::{PI, TAU};
use std::path::Path;

use tickwire_sim::Rng;

const RATE_HZ: u32 = 22_050;

/// A sine that slides between two pitches and dies away. `edge` adds its third harmonic.
fn tone(pitches_hz: [f32; 2], length_s: f32, edge: f32) -> Vec<f32> {
    let mut phase = 0.0_f32;
    samples(length_s, |share| {
        phase += TAU * slide(pitches_hz, share) / RATE_HZ as f32;
        (phase.sin() + edge * (3.0 * phase).sin())
            * (1.0 - share).powi(2)
            * (share * length_s * 400.0).min(1.0)
    })
}

/// Noise under a cut-off that slides. It swells and fades if `swells`, and else starts at once.
fn noise(cutoffs_hz: [f32; 2], length_s: f32, swells: bool) -> Vec<f32> {
    let (mut rng, mut level) = (Rng::new(1), 0.0);
    samples(length_s, |share| {
        let grip = 1.0 - (-TAU * slide(cutoffs_hz, share) / RATE_HZ as f32).exp();
        level += (rng.between(-1000, 1000) as f32 / 1000.0 - level) * grip;
        2.0 * level * if swells { (share * PI).sin().powi(2) } else { (1.0 - share).powi(3) }
    })
}

fn slide([from, to]: [f32; 2], share: f32) -> f32 {
    from * (to / from).powf(share)
}

fn samples(length_s: f32, mut level: impl FnMut(f32) -> f32) -> Vec<f32> {
    let count = (length_s * RATE_HZ as f32) as u32;
    (0..count).map(|index| level(index as f32 / count as f32)).collect()
}

/// Adds up parts, each after its delay in seconds, and brings the peak to `peak`.
fn mix(peak: f32, parts: impl IntoIterator<Item = (f32, Vec<f32>)>) -> Vec<f32> {
    let mut sum = Vec::new();
    for (delay_s, part) in parts {
        let start = (delay_s * RATE_HZ as f32) as usize;
        sum.resize(sum.len().max(start + part.len()), 0.0);
        sum[start..].iter_mut().zip(part).for_each(|(sum, level)| *sum += level);
    }
    let highest = sum.iter().fold(0.0, |highest, level: &f32| level.abs().max(highest));
    sum.into_iter().map(|level| level * peak / highest).collect()
}

pub fn all() -> [(&'static str, Vec<f32>); 10] {
    let note = |hz: f32, length_s| tone([hz; 2], length_s, 0.25);
    let tune = [
        (0.0, 392.0, 0.2),
        (0.13, 523.3, 0.2),
        (0.26, 659.3, 0.2),
        (0.39, 784.0, 0.8),
        (0.39, 523.3, 0.8),
    ];
    [
        ("jump", mix(0.22, [(0.0, tone([240.0, 560.0], 0.14, 0.1))])),
        ("swing", mix(0.25, [(0.0, noise([500.0, 2600.0], 0.13, true))])),
        (
            "special",
            mix(
                0.4,
                [(0.0, noise([3000.0, 400.0], 0.3, true)), (0.0, tone([180.0, 520.0], 0.25, 0.4))],
            ),
        ),
        (
            "light-hit",
            mix(
                0.65,
                [
                    (0.0, noise([5000.0, 900.0], 0.09, false)),
                    (0.0, tone([260.0, 110.0], 0.11, 0.2)),
                ],
            ),
        ),
        (
            "heavy-hit",
            mix(
                0.95,
                [(0.0, noise([6000.0, 250.0], 0.3, false)), (0.0, tone([170.0, 45.0], 0.34, 0.3))],
            ),
        ),
        (
            "block",
            mix(
                0.4,
                [
                    (0.0, note(1180.0, 0.16)),
                    (0.0, note(1710.0, 0.1)),
                    (0.0, noise([7000.0; 2], 0.03, false)),
                ],
            ),
        ),
        (
            "out",
            mix(
                0.95,
                [
                    (0.0, noise([4000.0, 90.0], 0.9, false)),
                    (0.0, tone([110.0, 30.0], 0.8, 0.3)),
                    (0.05, tone([1400.0, 300.0], 0.4, 0.0)),
                ],
            ),
        ),
        ("count", mix(0.35, [(0.0, note(440.0, 0.18))])),
        ("go", mix(0.45, [(0.0, note(880.0, 0.45)), (0.0, note(659.3, 0.45))])),
        ("fanfare", mix(0.5, tune.map(|(delay_s, hz, length_s)| (delay_s, note(hz, length_s))))),
    ]
}

pub fn write(path: &Path, samples: &[f32]) -> Result<(), hound::Error> {
    let format = hound::SampleFormat::Int;
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: RATE_HZ,
        bits_per_sample: 16,
        sample_format: format,
    };
    let mut writer = hound::WavWriter::create(path, spec)?;
    samples.iter().try_for_each(|level| writer.write_sample((level * 32_767.0) as i16))?;
    writer.finalize()
}
