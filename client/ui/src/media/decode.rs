//! Decoding files, where no browser does it.

use std::error::Error;
use std::io::Cursor;

use hound::{SampleFormat, WavReader};
use lewton::inside_ogg::OggStreamReader;
use png::Transformations;
use tickwire_protocol::unwind;

use super::{Media, MediaKind, Samples};

/// Eleven minutes of stereo at 48 kHz. A small file could unpack to far more.
const MAX_SAMPLES: usize = 1 << 26;

type Decoded<T> = Result<T, Box<dyn Error>>;

pub fn decode(mut media: Media) -> Result<Media, String> {
    let (_, bytes) = media.asset.known();
    let decoded = unwind::catch(|| match media.kind {
        MediaKind::Image => png(bytes).map(|pixels| media.pixels = pixels),
        MediaKind::Font => ttf_parser::Face::parse(bytes, 0).map(drop).map_err(Into::into),
        MediaKind::Sound => {
            let samples = if bytes.starts_with(b"RIFF") { wav(bytes) } else { ogg(bytes) };
            samples.map(|samples| media.samples = samples.into())
        }
    });
    match decoded.unwrap_or_else(|panic| Err(panic.into())) {
        Ok(()) => Ok(media),
        Err(why) => Err(format!("it is damaged, or of a kind that cannot be read ({why})")),
    }
}

fn png(bytes: &[u8]) -> Decoded<Vec<[u8; 4]>> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::ALPHA | Transformations::STRIP_16);
    let mut reader = decoder.read_info()?;
    let mut channels = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
    let frame = reader.next_frame(&mut channels)?;
    let mut pixels = match frame.color_type.samples() {
        2 => {
            channels.as_chunks().0.iter().map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect()
        }
        _ => channels.as_chunks().0.to_vec(),
    };
    bleed(&mut pixels, reader.info().width as usize);
    Ok(pixels)
}

/// Gives each clear pixel the colour of a neighbour that shows. Otherwise smoothing would mix the
/// hidden colour, usually black, into every edge.
fn bleed(pixels: &mut [[u8; 4]], width: usize) {
    for index in 0..pixels.len() {
        if pixels[index][3] > 0 {
            continue;
        }
        let rows = [index, index.wrapping_sub(width), index + width].into_iter();
        let near = rows.flat_map(|at| [at, at.wrapping_sub(1), at.wrapping_add(1)]);
        if let Some(&[r, g, b, _]) = near.filter_map(|at| pixels.get(at)).find(|it| it[3] > 0) {
            pixels[index] = [r, g, b, 0];
        }
    }
}

fn wav(bytes: &[u8]) -> Decoded<Samples> {
    let reader = WavReader::new(bytes)?;
    let spec = reader.spec();
    let samples: Result<Vec<i16>, _> = match spec.sample_format {
        SampleFormat::Float => {
            reader.into_samples().map(|it| it.map(|it: f32| (it * 32_767.0) as i16)).collect()
        }
        SampleFormat::Int => {
            let unused = 32 - u32::from(spec.bits_per_sample.clamp(1, 32));
            reader.into_samples().map(|it| it.map(|it: i32| (it << unused >> 16) as i16)).collect()
        }
    };
    stereo(&samples?, spec.channels.into(), spec.sample_rate)
}

fn ogg(bytes: &[u8]) -> Decoded<Samples> {
    let (mut reader, mut samples) = (OggStreamReader::new(Cursor::new(bytes))?, Vec::new());
    while let Some(packet) = reader.read_dec_packet_itl()? {
        samples.extend(packet);
        if samples.len() > MAX_SAMPLES {
            return Err(format!("it has over {MAX_SAMPLES} samples").into());
        }
    }
    stereo(&samples, reader.ident_hdr.audio_channels.into(), reader.ident_hdr.audio_sample_rate)
}

fn stereo(samples: &[i16], channels: usize, rate_hz: u32) -> Decoded<Samples> {
    if !(1..=2).contains(&channels) || rate_hz == 0 || samples.is_empty() {
        let count = samples.len();
        return Err(format!("it has {count} samples in {channels} channels at {rate_hz} Hz").into());
    }
    let frames = samples.chunks_exact(channels).map(|frame| [frame[0], frame[channels - 1]]);
    Ok(Samples { rate_hz, frames: frames.collect() })
}
