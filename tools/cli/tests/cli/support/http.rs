//! HTTP written out by hand, so that a test can send what no client would.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};

use serde_json::Value;

use super::PATIENCE;

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    head: String,
    pub body: String,
}

impl Answer {
    /// `Host` is the address, unless `headers` have one.
    pub fn to(address: SocketAddr, path: &str, headers: &[&str]) -> Self {
        Self::on(&TcpStream::connect(address).unwrap(), path, headers)
    }

    pub fn on(socket: &TcpStream, path: &str, headers: &[&str]) -> Self {
        Self::ask(socket, &format!("GET {path}"), headers)
    }

    /// `target` is a method and a path.
    pub fn ask(mut socket: &TcpStream, target: &str, headers: &[&str]) -> Self {
        let mut request = format!("{target} HTTP/1.1\r\n");
        if !headers.iter().any(|header| header.starts_with("Host:")) {
            request += &format!("Host: {}\r\n", socket.peer_addr().unwrap());
        }
        request.extend(headers.iter().chain(&[""]).map(|header| format!("{header}\r\n")));
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.write_all(request.as_bytes()).unwrap();

        let (mut reader, mut head) = (BufReader::new(socket), String::new());
        while reader.read_line(&mut head).unwrap() > 2 {}
        let mut answer = Self { status: head[9..12].parse().unwrap(), head, body: String::new() };
        let length = answer.header("content-length").map_or(0, |length| length.parse().unwrap());
        reader.take(length).read_to_string(&mut answer.body).unwrap();
        answer
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(": "));
        headers.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.header("content-type"), Some("application/json"), "{self:?}");
        serde_json::from_str(&self.body).unwrap()
    }
}
