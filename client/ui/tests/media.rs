//! Images, fonts and sounds from files, sound and damaged.

use std::io::Cursor;

use tickwire_ui::{Asset, Font, Image, Mixer, Sound};

const PNG: &[u8] = include_bytes!("../../../tools/kit/tests/examples/coin.png");
const OGG: &[u8] = include_bytes!("../../../tools/kit/tests/examples/coin.ogg");

/// A tenth of a second at half of full level.
fn wav(bits_per_sample: u16, channels: u16) -> Vec<u8> {
    let sample_format = hound::SampleFormat::Int;
    let (spec, mut file) = (
        hound::WavSpec { channels, sample_rate: 8000, bits_per_sample, sample_format },
        Cursor::new(Vec::new()),
    );
    let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
    (0..800 * channels).for_each(|_| writer.write_sample(1_i32 << (bits_per_sample - 2)).unwrap());
    writer.finalize().unwrap();
    file.into_inner()
}

/// The left channel for a second, at 16 kHz.
fn heard(mixer: &mut Mixer) -> Vec<f32> {
    let mut samples = vec![0.0; 32_000];
    samples.chunks_mut(500).for_each(|chunk| mixer.fill(chunk));
    samples.into_iter().step_by(2).collect()
}

#[test]
fn a_wav_of_any_depth_plays_once_at_its_own_pitch_and_level() {
    for (bits, channels) in [(8, 1), (16, 2), (24, 1), (32, 2)] {
        let mut mixer = Mixer::new(16_000);
        mixer.play(Sound::load(Asset::new("level.wav", wav(bits, channels))).unwrap().pan(-1.0));
        let left = heard(&mut mixer);
        assert!((left[800] - 0.5).abs() < 0.01, "{bits} bits: {}", left[800]);
        assert!(left.iter().filter(|level| **level > 0.0).count().abs_diff(1600) <= 2);
    }
}

#[test]
fn music_loops_for_as_long_as_it_is_asked_for() {
    let (mut mixer, music) =
        (Mixer::new(16_000), Sound::load(Asset::new("coin.ogg", OGG)).unwrap());
    let is_loud_at_the_end =
        |mixer: &mut Mixer| heard(mixer)[8000..].iter().any(|level| level.abs() > 0.05);
    mixer.follow(&[], Some(music));
    assert!((0..3).all(|_| is_loud_at_the_end(&mut mixer)));
    mixer.follow(&[], None);
    assert!(!is_loud_at_the_end(&mut mixer));
}

#[test]
fn what_cannot_be_loaded_is_refused_with_its_name_and_the_cause() {
    let image =
        |bytes: &[u8]| Image::load(Asset::new("a.png", bytes.to_vec())).unwrap_err().to_string();
    let sound =
        |bytes: &[u8]| Sound::load(Asset::new("a.wav", bytes.to_vec())).unwrap_err().to_string();
    assert_eq!(image(b""), "cannot load a.png: it is no PNG image");
    assert_eq!(sound(PNG), "cannot load a.wav: it is no WAV or Ogg Vorbis file");
    assert!(image(&PNG[..PNG.len() / 2]).starts_with("cannot load a.png: it is damaged"));
    assert!(image(&[&PNG[..16], &[0, 1, 0, 0], &PNG[20..]].concat()).contains("not 65536 by 16"));
    assert!(
        sound(&wav(16, 1)[..999]).contains("damaged") && sound(&OGG[..200]).contains("damaged")
    );
    assert!(sound(&wav(16, 6)).contains("6 channels"));
    assert!(
        Font::load(Asset::new("a.ttf", &b"OTTO"[..]))
            .unwrap_err()
            .to_string()
            .contains("a.ttf: it is damaged")
    );
    let missing = Asset::open("art/hero.png").err().unwrap().to_string();
    assert!(missing.starts_with("cannot read art/hero.png: "), "{missing}");
}

#[test]
fn no_altered_byte_makes_loading_panic() {
    let altered = |file: &[u8], at: usize| {
        Asset::new("altered", [&file[..at], &[!file[at]], &file[at + 1..]].concat())
    };
    let refused = (0..PNG.len()).filter(|&at| Image::load(altered(PNG, at)).is_err()).count();
    assert!(refused > PNG.len() * 9 / 10, "{refused} of {}", PNG.len());
    for file in [OGG, &wav(16, 2)] {
        assert!((0..64).filter(|&at| Sound::load(altered(file, at)).is_err()).count() > 16);
    }
}
