//! A real `nats-server` with JetStream.

use std::net::SocketAddr;

use async_nats::jetstream::Context;
use async_nats::jetstream::stream::LastRawMessageErrorKind::NoMessageFound;
use serde_json::{Value, json};

use super::{
    PATIENCE, Process, Relay, Signal, Stream, User, lasting_address, wait_for, wait_until,
};

const LOGIN: &str = r#"authorization { user: relay, password: "a@b", timeout: 60 }"#;

pub struct Nats<'a> {
    user: &'a User,
    pub address: SocketAddr,
    name: String,
    process: Option<Process>,
}

impl<'a> Nats<'a> {
    pub fn start(user: &'a User) -> Self {
        Self::with(user, LOGIN)
    }

    /// A server with these lines in its configuration, and no login unless they give it one.
    pub fn with(user: &'a User, config: &str) -> Self {
        let mut nats = Self::configure(user, "nats", config);
        nats.launch();
        nats
    }

    /// Three nodes of one cluster, named `0`, `1` and `2`, which are not running yet.
    pub fn nodes(user: &'a User) -> [Self; 3] {
        let routes = [0; 3].map(|_| lasting_address());
        let urls = json!(routes.map(|route| format!("nats://{route}")));
        [0, 1, 2].map(|at| {
            let cluster =
                format!(r#"cluster {{ name: c, listen: "{}", routes: {urls} }}"#, routes[at]);
            Self::configure(user, &at.to_string(), &format!("{LOGIN}\n{cluster}"))
        })
    }

    /// The same, running and ready.
    pub fn cluster(user: &'a User) -> [Self; 3] {
        let mut nodes = Self::nodes(user);
        nodes.iter_mut().for_each(Self::launch);
        // The logs cannot tell: a node that loses the election names no leader in its log.
        for node in &nodes {
            wait_until("the cluster to take a stream of three replicas", || {
                let config = json!({"name": "PROBE", "num_replicas": 3});
                node.request("STREAM.CREATE.PROBE", &config)["config"].is_object()
            });
        }
        nodes
    }

    fn configure(user: &'a User, name: &str, config: &str) -> Self {
        user.write(&format!("{name}.conf"), config);
        Self { user, address: lasting_address(), name: name.into(), process: None }
    }

    pub fn launch(&mut self) {
        let (name, host, port) = (&self.name, self.address.ip(), self.address.port());
        let options = format!(
            "--config {name}.conf --name {name} --jetstream --store_dir {name} --addr {host} --port {port}"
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

    /// Does `work` as the relay's user.
    pub fn call<T>(&self, work: impl AsyncFnOnce(Context) -> T) -> T {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            let options =
                async_nats::ConnectOptions::with_user_and_password("relay".into(), "a@b".into())
                    .connection_timeout(PATIENCE);
            let client = options.connect(self.address.to_string()).await.unwrap();
            work(async_nats::jetstream::new(client)).await
        })
    }

    /// What JetStream says of a stream, or null if it says nothing.
    pub fn info(&self, stream: &str) -> Value {
        self.request(&format!("STREAM.INFO.{stream}"), &json!({}))
    }

    fn request(&self, subject: &str, body: &Value) -> Value {
        self.call(async |jetstream| {
            jetstream.request(subject.to_owned(), body).await.unwrap_or_default()
        })
    }

    /// All the logs of a room, saved as one.
    pub fn stream(&self, room: &str) -> Stream {
        let read = async |jetstream: Context| {
            let stream = jetstream.get_stream("TICKWIRE").await.ok()?;
            let (subject, mut text, mut next) = (format!("tickwire.room.{room}"), Vec::new(), 1);
            loop {
                match stream.get_first_raw_message_by_subject(&subject, next).await {
                    Ok(message) => {
                        text.extend(message.payload);
                        next = message.sequence + 1;
                    }
                    Err(error) if error.kind() == NoMessageFound => return Some(text),
                    Err(_) => return None,
                }
            }
        };
        // A request is lost if it comes while the stream elects a leader.
        let text = wait_for("NATS to give the room's logs", || self.call(read));
        self.user.write("stored", text);
        Stream::at(self.user.path("stored"))
    }
}
