//! A play screen, its client and other players, all on a real relay under a virtual clock.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::time::Duration;

use bytes::Bytes;
use tickwire_client::{Client, Lane, Options, Transmit};
use tickwire_protocol::wire::Records;
use tickwire_protocol::{Header, Line, Time};
use tickwire_relay::{ConnectionId, Hub, Output};
use tickwire_sim::{Game, Plain};
use tickwire_ui::{Input, Key, PlayScreen, Scene, View};

const FRAME: Duration = Duration::from_millis(50);

pub struct Peer<G: Game> {
    pub client: Client<G>,
    /// While false, nothing gets through in either direction.
    pub plugged: bool,
    /// Whether snapshots get through.
    pub downloads: bool,
    /// How long the relay's messages take to reach it.
    pub lag: Duration,
    link: Option<ConnectionId>,
    /// The relay's end of that.
    records: Option<Box<Records>>,
    under_way: VecDeque<(Time, Bytes)>,
}

pub struct Table<G: Game, V> {
    view: PhantomData<V>,
    pub screen: PlayScreen,
    /// The first is the screen's.
    pub peers: Vec<Peer<G>>,
    pub syncs: usize,
    header: Header,
    hub: Hub,
    now: Time,
    dialled: u64,
}

impl<G: Game, V: View<G>> Table<G, V> {
    pub fn new(seats: u8) -> Self {
        let mut header = Header::for_game::<G>(&Plain::default(), 7).unwrap();
        (header.room, header.seats) = ("attic".parse().unwrap(), seats);
        let screen = PlayScreen::of::<G, V>("ada".parse().unwrap());
        let (hub, now) = (Hub::new(1, [2; 16]), Time::ZERO);
        let mut table = Self {
            view: PhantomData,
            screen,
            peers: Vec::new(),
            syncs: 0,
            header,
            hub,
            now,
            dialled: 0,
        };
        table.connect();
        table
    }

    pub fn seat_rival(&mut self, name: &str) {
        self.connect().sit(name.parse().unwrap());
    }

    pub fn input(&mut self, input: Input) {
        self.screen.input(&mut self.peers[0].client, input);
    }

    pub fn hold(&mut self, key: Key) {
        self.input(Input::KeyDown { key, repeat: false });
    }

    pub fn tap(&mut self, key: Key) {
        self.hold(key);
        self.input(Input::KeyUp { key });
    }

    /// The screen's client finds its link broken, and can make no other.
    pub fn cut(&mut self) {
        let peer = &mut self.peers[0];
        peer.plugged = false;
        peer.client.handle_lost("the cable was cut", self.now);
        self.hub.handle_disconnect(peer.link.take().unwrap(), self.now);
    }

    pub fn run_ms(&mut self, millis: u64) {
        let end = self.now + Duration::from_millis(millis);
        while self.now < end {
            self.now += FRAME;
            self.exchange();
            let client = &mut self.peers[0].client;
            while let Some(notice) = client.poll_notice() {
                self.screen.notice(&notice);
            }
            self.screen.draw(client, &mut Scene::new((1280, 800)), FRAME);
        }
    }

    pub fn scene(&mut self, size: (u32, u32)) -> Scene {
        let mut scene = Scene::new(size);
        self.screen.draw(&mut self.peers[0].client, &mut scene, Duration::ZERO);
        scene
    }

    fn connect(&mut self) -> &mut Client<G> {
        let secret = (self.peers.len() as u128).to_le_bytes();
        let client = Client::new(Options::new(self.header.clone(), secret), self.now).unwrap();
        let (lag, link, records, under_way) = Default::default();
        self.peers.push(Peer {
            client,
            plugged: true,
            downloads: true,
            lag,
            link,
            records,
            under_way,
        });
        &mut self.peers.last_mut().unwrap().client
    }

    fn exchange(&mut self) {
        let now = self.now;
        for peer in &mut self.peers {
            peer.client.update(|| now);
            while let Some(transmit) = peer.client.poll_transmit() {
                match (transmit, peer.link.filter(|_| peer.plugged)) {
                    (Transmit::Dial, _) if !peer.plugged => {
                        peer.client.handle_lost("no route", now)
                    }
                    (Transmit::Dial, _) => {
                        self.dialled += 1;
                        let link = ConnectionId(self.dialled);
                        (peer.link, peer.records) = (Some(link), None);
                        peer.under_way.clear();
                        self.hub.handle_connect(link, [127, 0, 0, 1].into(), None, now);
                    }
                    (Transmit::Message(_, bytes), Some(link)) => {
                        let opened = peer.records.as_mut().map(|it| it.open(&bytes).unwrap());
                        self.hub.handle_message(link, opened.as_deref().unwrap_or(&bytes), now);
                    }
                    _ => {}
                }
            }
        }
        self.hub.handle_timeout(now);
        while let Some(output) = self.hub.poll_output() {
            match output {
                Output::Send(to, lane, bytes) => {
                    let mut reached = self.peers.iter_mut().filter(|peer| peer.plugged);
                    if let Some(peer) = reached.find(|peer| peer.link == Some(to))
                        && (peer.downloads || lane == Lane::Live)
                    {
                        let sealed = peer.records.as_mut().map(|it| it.seal(lane, &bytes).into());
                        peer.under_way.push_back((now + peer.lag, sealed.unwrap_or(bytes)));
                    }
                }
                Output::Encrypt(to, records) => {
                    self.peers.iter_mut().find(|peer| peer.link == Some(to)).unwrap().records =
                        Some(records);
                }
                Output::Line(_, Line::Tick(_, tick)) => self.syncs += usize::from(tick.sync),
                _ => {}
            }
        }
        for peer in &mut self.peers {
            while let Some((_, bytes)) = peer.under_way.pop_front_if(|(due, _)| *due <= now) {
                peer.client.handle_message(&bytes, now);
            }
        }
    }
}
