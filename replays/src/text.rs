//! From a file's bytes to UTF-8.

use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};
use std::{cell::Cell, rc::Rc};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::Error;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const BUFFER_BYTES: usize = 64 << 10;

/// Is set once gzip data has turned out to end early.
pub type EndedEarly = Rc<Cell<bool>>;

/// Unzips `input` if it is gzipped, and converts it if it has a byte-order mark.
pub fn decode<'a>(mut input: impl Read + 'a) -> Result<(impl BufRead + 'a, EndedEarly), Error> {
    let mut magic = Vec::new();
    input.by_ref().take(GZIP_MAGIC.len() as u64).read_to_end(&mut magic).map_err(Error::Read)?;
    let gzipped = magic == GZIP_MAGIC;
    let input = Cursor::new(magic).chain(input);
    let ended_early = EndedEarly::default();
    let bytes: Box<dyn Read> = if gzipped {
        Box::new(Gunzip { decoder: MultiGzDecoder::new(input), ended_early: ended_early.clone() })
    } else {
        Box::new(input)
    };
    let text = DecodeReaderBytesBuilder::new().build(bytes);
    Ok((BufReader::with_capacity(BUFFER_BYTES, text), ended_early))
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
