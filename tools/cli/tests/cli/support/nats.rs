//! A real `nats-server` with JetStream.

use std::net::SocketAddr;

use async_nats::jetstream::stream::LastRawMessageErrorKind::NoMessageFound;

use super::{Process, Relay, Signal, Stream, User, lasting_address};

pub struct Nats<'a> {
    user: &'a User,
    pub address: SocketAddr,
    process: Option<Process>,
}

impl<'a> Nats<'a> {
    pub fn start(user: &'a User) -> Self {
        let mut nats = Self { user, address: lasting_address(), process: None };
        nats.start_again();
        nats
    }

    pub fn start_again(&mut self) {
        let (host, port) = (self.address.ip(), self.address.port());
        let options = format!(
            "--jetstream --store_dir nats --addr {host} --port {port} --user relay --pass a@b"
        );
        let mut server = self.user.command("nats-server", &options);
        let process = self.user.spawn(super::namespace::with_sbin(&mut server));
        process.says("Server is ready");
        self.process = Some(process);
    }

    pub fn kill(&mut self) {
        self.process.take().unwrap().stop(Signal::SIGKILL);
    }

    /// A relay of the cluster, whose logs go to the folder `name`.
    pub fn relay(&self, name: &str, options: &str) -> Relay<'a> {
        let cluster = format!("--cluster nats://relay:a%40b@{}", self.address);
        Relay::at(self.user, lasting_address(), &format!("{cluster} --logs {name} {options}"))
    }

    /// All that is stored of a room, saved as a log.
    pub fn stream(&self, room: &str) -> Stream {
        let read = async {
            let options =
                async_nats::ConnectOptions::with_user_and_password("relay".into(), "a@b".into());
            let client = options.connect(self.address.to_string()).await.unwrap();
            let stream = async_nats::jetstream::new(client).get_stream("TICKWIRE").await.unwrap();
            let (mut text, mut next) = (Vec::new(), 1);
            loop {
                match stream
                    .get_first_raw_message_by_subject(format!("tickwire.room.{room}"), next)
                    .await
                {
                    Ok(message) => {
                        text.extend(message.payload);
                        next = message.sequence + 1;
                    }
                    Err(error) if error.kind() == NoMessageFound => return text,
                    Err(error) => panic!("{error}"),
                }
            }
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        self.user.write("stored", runtime.block_on(read));
        Stream::at(self.user.path("stored"))
    }
}
