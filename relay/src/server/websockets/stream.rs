//! A TCP connection that never waits, with TLS or without.

use std::io::{self, Read, Write};

use mio::net::TcpStream;

pub struct Stream {
    pub socket: TcpStream,
    #[cfg(feature = "webtransport")]
    tls: Option<Box<rustls::ServerConnection>>,
}

impl Stream {
    pub fn plain(socket: tokio::net::TcpStream) -> io::Result<Self> {
        socket.into_std().map(Self::around)
    }

    pub fn around(socket: std::net::TcpStream) -> Self {
        Self {
            socket: TcpStream::from_std(socket),
            #[cfg(feature = "webtransport")]
            tls: None,
        }
    }

    #[cfg(feature = "webtransport")]
    pub fn encrypted(
        stream: tokio_rustls::server::TlsStream<tokio::net::TcpStream>,
    ) -> io::Result<Self> {
        let (socket, tls) = stream.into_inner();
        Ok(Self { tls: Some(Box::new(tls)), ..Self::plain(socket)? })
    }

    /// Whether a read that leaves its buffer unfilled has taken all there was. It saves a second one.
    pub fn reads_all_at_once(&self) -> bool {
        #[cfg(feature = "webtransport")]
        if self.tls.is_some() {
            return false;
        }
        cfg!(target_os = "linux")
    }
}

/// `Interrupted` means that part of a TLS record has been read.
impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(feature = "webtransport")]
        if let Some(tls) = &mut self.tls {
            if tls.wants_read() {
                tls.read_tls(&mut self.socket)?;
                tls.process_new_packets().map_err(io::Error::other)?;
            }
            return tls.reader().read(buffer).map_err(|error| match error.kind() {
                io::ErrorKind::WouldBlock => io::ErrorKind::Interrupted.into(),
                _ => error,
            });
        }
        self.socket.read(buffer)
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.flush()?;
        #[cfg(feature = "webtransport")]
        if let Some(tls) = &mut self.tls {
            return tls.writer().write(bytes);
        }
        self.socket.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        #[cfg(feature = "webtransport")]
        while let Some(tls) = self.tls.as_mut().filter(|tls| tls.wants_write()) {
            tls.write_tls(&mut self.socket)?;
        }
        Ok(())
    }
}
