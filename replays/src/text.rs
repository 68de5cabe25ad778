//! From a file's bytes to UTF-8.

use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};
use std::{cell::Cell, rc::Rc};

use flate2::read::MultiGzDecoder;

use crate::Error;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const BUFFER_BYTES: usize = 64 << 10;

/// Is set once gzip data has turned out to end early.
pub type EndedEarly = Rc<Cell<bool>>;

/// Unzips `input` if it is gzipped, and converts it if it has a byte-order mark.
pub fn decode<'a>(input: impl Read + 'a) -> Result<(impl BufRead + 'a, EndedEarly), Error> {
    let (mut input, mut magic) = (Fused(Some(input)), Vec::new());
    input.by_ref().take(GZIP_MAGIC.len() as u64).read_to_end(&mut magic).map_err(Error::Read)?;
    let gzipped = magic == GZIP_MAGIC;
    let input = Cursor::new(magic).chain(input);
    let ended_early = EndedEarly::default();
    let bytes: Box<dyn Read> = if gzipped {
        Box::new(Gunzip { decoder: MultiGzDecoder::new(input), ended_early: ended_early.clone() })
    } else {
        Box::new(input)
    };
    // Its tables would be a tenth of a page's download, so there the browser converts the text.
    #[cfg(not(target_family = "wasm"))]
    let bytes = encoding_rs_io::DecodeReaderBytes::new(bytes);
    Ok((BufReader::with_capacity(BUFFER_BYTES, bytes), ended_early))
}

/// Ends for good at its first end. A file that is being recorded can grow after that, which a gzip
/// decoder that has been told of the end would loop on.
struct Fused<R>(Option<R>);

impl<R: Read> Read for Fused<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.as_mut().map_or(Ok(0), |input| input.read(buffer))?;
        self.0.take_if(|_| count == 0 && !buffer.is_empty());
        Ok(count)
    }
}

/// Takes an early end for the end, since that is how a killed writer leaves its log.
struct Gunzip<R> {
    decoder: MultiGzDecoder<R>,
    ended_early: EndedEarly,
}

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.decoder.read(buffer) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                self.ended_early.set(true);
                Ok(0)
            }
            result => result,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::{Compression, write::GzEncoder};

    use super::*;

    /// Each part is one read, and an empty one is an end.
    struct Growing(std::vec::IntoIter<Vec<u8>>);

    impl Read for Growing {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.next().unwrap_or_default().as_slice().read(buffer)
        }
    }

    #[test]
    fn a_gzipped_file_that_grows_is_read_up_to_its_first_end() {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        let [first, second] = ["early\n", "late\n"].map(|text| {
            encoder.write_all(text.as_bytes()).and_then(|()| encoder.flush()).unwrap();
            std::mem::take(encoder.get_mut())
        });
        let parts = vec![first[..2].to_vec(), first[2..].to_vec(), Vec::new(), second];
        let (mut text, ended_early) = decode(Growing(parts.into_iter())).unwrap();
        for expected in ["early\n", ""] {
            assert_eq!(io::read_to_string(&mut text).unwrap(), expected);
        }
        assert!(ended_early.get());
    }
}
