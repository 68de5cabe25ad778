//! Clients that misbehave towards a test's own relay. Each returns once it has been turned away.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use flate2::{Compression, write::GzEncoder};
use socket2::{Domain, Socket, Type};
use tickwire::client::{Options, Password};
use tickwire::{Header, Plain};
use tickwire_games::snake::Snake;
use tickwire_protocol::wire::{
    Binding, Codebook, Hello, Identity, Initiator, Lane, Part, Records, Seating, ToClient, ToRelay,
};
use tickwire_sim::{Roster, Snapshot, StateHash};
use tungstenite::WebSocket;

use super::PATIENCE;

/// One machine of its own, which is `127.0.0.HOST`.
#[derive(Clone, Copy)]
pub struct Stranger {
    pub relay: SocketAddr,
    pub host: u8,
}

pub struct Link(WebSocket<TcpStream>, Option<Records>);

pub fn hello(room: &str) -> Hello {
    static HEADER: std::sync::LazyLock<Header> =
        std::sync::LazyLock::new(|| Header::for_game::<Snake>(&Plain::default(), 0).unwrap());
    let mut hello = Hello::new(HEADER.clone());
    hello.header.room = room.parse().unwrap();
    hello
}

impl Link {
    /// Does the handshake.
    pub fn secure(socket: WebSocket<TcpStream>) -> Result<(Self, Binding), String> {
        let (mut link, (mut initiator, request)) =
            (Self(socket, None), Initiator::start([1; 32], None));
        link.send(&Records::opening(&request));
        let ToClient::Handshake(answer) = link.until(|_| true)? else { panic!("no handshake") };
        let binding = link.1.insert(Records::new(initiator.finish(&answer).unwrap())).binding();
        Ok((link, binding))
    }

    /// Sends a signed hello, and returns `welcome` or the relay's last words.
    pub fn greet(&mut self, hello: &[u8]) -> String {
        self.send(hello);
        let welcome = self.until(|message| matches!(message, ToClient::Welcome(_)));
        welcome.map_or_else(|why| why, |_| "welcome".into())
    }

    /// Returns false once the relay has hung up.
    pub fn send(&mut self, message: &[u8]) -> bool {
        let sealed = self.1.as_mut().map(|records| records.seal(Lane::Live, message));
        self.0.send(sealed.unwrap_or_else(|| message.to_vec()).into()).is_ok()
    }

    /// Reads until it has `found` a message, or else returns the relay's last words.
    fn until(&mut self, found: impl Fn(&ToClient) -> bool) -> Result<ToClient, String> {
        while let Some(message) = self.0.read().ok().filter(|message| message.is_binary()) {
            let bytes = message.into_data();
            let opened = self.1.as_mut().map(|records| records.open(&bytes).unwrap().into());
            match ToClient::decode(&opened.unwrap_or(bytes)).unwrap() {
                ToClient::Refused(why) | ToClient::Closing(why) => return Err(why),
                ToClient::WrongPassword => return Err("wrong password".into()),
                message if found(&message) => return Ok(message),
                _ => {}
            }
        }
        Err("closed".into())
    }

    pub fn last_words(mut self) -> String {
        self.until(|_| false).unwrap_err()
    }
}

impl Stranger {
    pub fn connect(self) -> TcpStream {
        let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
        socket.set_recv_buffer_size(4096).unwrap();
        socket.bind(&SocketAddr::from(([127, 0, 0, self.host], 0)).into()).unwrap();
        socket.connect(&self.relay.into()).unwrap();
        socket.set_tcp_nodelay(true).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.into()
    }

    /// Says hello as a new player.
    fn say(self, hello: &Hello, password: Option<&Password>) -> Result<Link, String> {
        let opened = tungstenite::client(format!("ws://{}/", self.relay), self.connect());
        let (mut link, binding) = Link::secure(opened.map_err(|why| why.to_string())?.0)?;
        let mut identity =
            Identity::new(&Options::with_random_secret(hello.header.clone()).unwrap().secret);
        identity
            .passwords
            .extend(password.map(|it| it.key(&hello.header.room, binding.relay.into())));
        link.send(&identity.sign(hello.clone(), &binding));
        Ok(link)
    }

    pub fn enter(self, hello: &Hello) -> Result<Link, String> {
        self.enter_with(hello, None)
    }

    pub fn enter_with(self, hello: &Hello, password: Option<&Password>) -> Result<Link, String> {
        let mut link = self.say(hello, password)?;
        link.until(|message| matches!(message, ToClient::Welcome(_))).map(|_| link)
    }

    pub fn sit(self, hello: &Hello) -> Link {
        let mut link = self.enter(hello).unwrap();
        link.send(&ToRelay::Sit("stranger".parse().unwrap(), None).encode());
        link.until(|message| matches!(message, ToClient::Seating(0, Seating::Seated { .. })))
            .unwrap();
        link
    }

    pub fn floods_commands(self, room: &str) -> String {
        let (mut link, mut coded) = (self.sit(&hello(room)), Vec::new());
        Codebook::default().encode(&Plain::encode(&"no command of the game").unwrap(), &mut coded);
        let command = |number| ToRelay::Command { number, tick: 0, coded: coded.clone().into() };
        (0..1000).all(|number| link.send(&command(number).encode()));
        link.last_words()
    }

    pub fn nests_deeply(self, room: &str) -> String {
        let mut link = self.sit(&hello(room));
        // A command that is spelt out, its length, and a thousand lists within each other.
        let coded = [&[240, 0xe9, 0x07][..], &[0x91; 1000], &[0]].concat();
        link.send(&ToRelay::Command { number: 0, tick: 0, coded: coded.into() }.encode());
        link.last_words()
    }

    /// Announces a frame of a gibibyte, and returns how much of it the relay's system took.
    pub fn sends_a_huge_frame(self, room: &str) -> usize {
        let mut socket = self.enter(&hello(room)).unwrap().0.into_inner();
        let head = [&[0x82, 0xff][..], &(1_u64 << 30).to_be_bytes(), &[0; 4]].concat();
        socket.write_all(&head).unwrap();
        let piece = vec![0; 1 << 20];
        (0..1024).take_while(|_| socket.write_all(&piece).is_ok()).count() << 20
    }

    pub fn uploads(self, room: &str, snapshot: &Snapshot) -> String {
        let saved = Some((5, StateHash::of(b""), Roster::default()));
        let mut link = self.say(&Hello { saved, ..hello(room) }, None).unwrap();
        if let Err(why) = link.until(|message| matches!(message, ToClient::Upload(..))) {
            return why;
        }
        Part::cut(5, snapshot).all(|part| link.send(&ToRelay::Part(part).encode()));
        link.last_words()
    }

    /// Opens `count` connections, and waits until the relay has closed each.
    pub fn says_nothing(self, count: usize) {
        for mut socket in Vec::from_iter((0..count).map(|_| self.connect())) {
            let read = socket.read_to_end(&mut Vec::new());
            assert!(!read.is_err_and(|error| error.kind() == std::io::ErrorKind::WouldBlock));
        }
    }

    /// Has a room of its own send it all that it can, and keeps talking until it is dropped.
    pub fn never_reads(self, room: &str) {
        let mut hello = hello(room);
        hello.header.rate = 240;
        let (mut link, mut coded) = (self.sit(&hello), Vec::new());
        Codebook::default().encode(&Plain::encode(&"x".repeat(1000)).unwrap(), &mut coded);
        let pause = Duration::from_millis(260);
        let is_dropped = (0..PATIENCE.as_millis() / pause.as_millis()).any(|number| {
            std::thread::sleep(pause);
            !link.send(
                &ToRelay::Command { number: number as u64, tick: 0, coded: coded.clone().into() }
                    .encode(),
            )
        });
        assert!(is_dropped);
    }

    /// Returns how many of `count` new rooms it got into.
    pub fn creates_rooms(self, count: usize) -> usize {
        (0..count)
            .filter(|number| self.enter(&hello(&format!("r{}-{number}", self.host))).is_ok())
            .count()
    }

    /// Returns how many of `count` guesses were judged.
    pub fn guesses(self, room: &str, count: usize) -> usize {
        // One wrong password counts like many, and takes the guesser less time.
        let wrong: Password = "wrong".parse().unwrap();
        let guess = |_: &usize| {
            self.enter_with(&hello(room), Some(&wrong)).err().unwrap() == "wrong password"
        };
        (0..count).filter(guess).count()
    }
}

/// Some tens of kilobytes, which unzip to 32 MiB.
pub fn gzip_bomb() -> Snapshot {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&vec![0; 32 << 20]).unwrap();
    encoder.finish().unwrap().into()
}
