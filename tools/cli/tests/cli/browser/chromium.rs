//! Headless Chromium, driven over its DevTools protocol.

use std::cell::{Cell, RefCell};
use std::net::TcpStream;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use super::Tab;
use crate::support::{PATIENCE, Process, User};

const NAMES: [&str; 3] = ["chromium", "chromium-browser", "google-chrome"];

const FLAGS: [&str; 13] = [
    "--headless",
    "--disable-gpu",
    "--mute-audio",
    "--remote-debugging-port=0",
    "--user-data-dir=chromium",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    // Names under .test stand for other machines, and nothing else can be reached.
    "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE 127.77.*",
    // A hidden tab's timers slow to once a minute after a second, instead of after five minutes.
    "--enable-features=IntensiveWakeUpThrottling:grace_period_seconds/1",
];

pub struct Chromium {
    process: Process,
    socket: RefCell<WebSocket<TcpStream>>,
    calls: Cell<u64>,
    events: RefCell<Vec<Value>>,
}

impl Chromium {
    pub fn start(user: &User) -> Self {
        let mut command = user.command(find(), "");
        command.args(FLAGS);
        // Its sandbox does not work for root.
        if user.path("").metadata().unwrap().uid() == 0 {
            command.arg("--no-sandbox");
        }
        let process = user.spawn(command.arg("about:blank"));
        let place = process.says("DevTools listening on ws://");
        let stream = TcpStream::connect(place.split('/').next().unwrap()).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        let (socket, _) = tungstenite::client(format!("ws://{place}"), stream).unwrap();
        Self { process, socket: socket.into(), calls: Cell::new(0), events: RefCell::default() }
    }

    /// A blank tab, in front of the others.
    pub fn tab(&self) -> Tab<'_> {
        let created = self.call(None, "Target.createTarget", json!({"url": "about:blank"}));
        Tab::attach(self, &created.unwrap()["targetId"])
    }

    pub fn call(
        &self,
        session: Option<&Value>,
        method: &str,
        params: Value,
    ) -> Result<Value, Value> {
        let id = self.calls.replace(self.calls.get() + 1);
        let mut request = json!({"id": id, "method": method, "params": params});
        session.into_iter().for_each(|session| request["sessionId"] = session.clone());
        let mut socket = self.socket.borrow_mut();
        socket.send(Message::text(request.to_string())).unwrap();
        loop {
            let message =
                socket.read().unwrap_or_else(|why| panic!("no answer to {request}: {why}"));
            let mut message: Value = serde_json::from_slice(&message.into_data()).unwrap();
            match message.get("error") {
                _ if message["id"] != id => self.events.borrow_mut().push(message),
                Some(error) => return Err(error.clone()),
                None => return Ok(message["result"].take()),
            }
        }
    }

    /// The parameters of each such event that has come before the latest answer.
    pub fn events(&self, session: &Value, method: &str) -> Vec<Value> {
        let events = self.events.borrow();
        let wanted = |event: &&Value| event["sessionId"] == *session && event["method"] == method;
        events.iter().filter(wanted).map(|event| event["params"].clone()).collect()
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        self.process.terminate();
    }
}

fn find() -> PathBuf {
    let folders = Vec::from_iter(std::env::split_paths(&std::env::var_os("PATH").unwrap()));
    let mut paths =
        NAMES.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
    paths.find(|path| path.exists()).expect("there is no chromium on PATH; tools/test installs it")
}
