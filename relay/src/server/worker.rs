//! A thread with a runtime of its own, so that its work cannot delay the other threads.

use std::io;
use std::thread::JoinHandle;
use std::time::Duration;

use hyper::StatusCode;
use socket2::SockRef;
use tickwire_protocol::wire::udp::FULL;
use tickwire_protocol::wire::{Salt, Seal};
use tickwire_protocol::{Label, Password};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Builder;
use tokio::sync::oneshot;
use tokio::task::LocalSet;

use super::requests::refusal;
use crate::places::{Place, Places, Source};

#[cfg(target_os = "linux")]
const UNSENT_IN_SYSTEM_BYTES: u32 = 32 << 10;
/// Threads that read files for one worker.
const MAX_BLOCKING_THREADS: usize = 4;
/// Threads that wait for a store's disk. A file system serves syncs that come together in one go.
const MAX_SYNCING_THREADS: usize = 16;

/// Completes when the worker is dropped.
pub type Stop = oneshot::Receiver<()>;

/// Dropping it asks its work to stop, and waits for that.
pub struct Worker(Option<(oneshot::Sender<()>, JoinHandle<()>)>);

impl Worker {
    /// `prepare` runs at once, within the runtime, so that it can register sockets and fail.
    pub fn start<F>(name: &str, prepare: impl FnOnce(Stop) -> io::Result<F>) -> io::Result<Self>
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let mut builder = Builder::new_current_thread();
        let runtime = builder.max_blocking_threads(MAX_BLOCKING_THREADS).enable_all().build()?;
        let (stop, stopped) = oneshot::channel();
        let work = {
            let _context = runtime.enter();
            prepare(stopped)?
        };
        Self::spawn(name, stop, move || {
            runtime.block_on(work);
            runtime.shutdown_background();
        })
    }

    /// Like [`start`](Self::start), for work that is not `Send`.
    pub fn start_local<F>(
        name: &str,
        work: impl FnOnce(Stop) -> F + Send + 'static,
    ) -> io::Result<Self>
    where
        F: Future<Output = ()>,
    {
        let mut builder = Builder::new_current_thread();
        let runtime = builder.max_blocking_threads(MAX_SYNCING_THREADS).enable_time().build()?;
        Self::start_plain(name, move |stop| LocalSet::new().block_on(&runtime, work(stop)))
    }

    /// A thread with no runtime, for work that does its own waiting.
    pub fn start_plain(name: &str, work: impl FnOnce(Stop) + Send + 'static) -> io::Result<Self> {
        let (stop, stopped) = oneshot::channel();
        Self::spawn(name, stop, move || work(stopped))
    }

    fn spawn(
        name: &str,
        stop: oneshot::Sender<()>,
        work: impl FnOnce() + Send + 'static,
    ) -> io::Result<Self> {
        Ok(Self(Some((stop, std::thread::Builder::new().name(name.into()).spawn(work)?))))
    }

    pub fn is_running(&self) -> bool {
        self.0.as_ref().is_some_and(|(_, thread)| !thread.is_finished())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            // A panic has been printed already, and there is nobody left to hand it to.
            let _ = thread.join();
        }
    }
}

pub async fn until(stop: Stop, work: impl Future<Output = ()>) {
    tokio::select! {
        _ = stop => {}
        () = work => {}
    }
}

/// Works out a password's seal on another thread, as that takes some tens of milliseconds.
pub async fn stretch(password: Password, room: Label, salt: Salt) -> Option<Seal> {
    tokio::task::spawn_blocking(move || password.key(&room, salt).seal()).await.ok()
}

/// Gives each connection a task of its own, and closes those that get no place at once.
pub async fn accept<F>(listener: TcpListener, places: Places, serve: impl Fn(TcpStream, Place) -> F)
where
    F: Future<Output = Option<()>> + Send + 'static,
{
    let refusal = refusal(StatusCode::TOO_MANY_REQUESTS, FULL);
    loop {
        match listener.accept().await {
            Ok((socket, from)) => match places.take(Source::of(from.ip())) {
                Some(place) => {
                    let _ = socket.set_nodelay(true);
                    // The system then holds little for a reader who has stopped, and ticks can
                    // still overtake a snapshot.
                    #[cfg(target_os = "linux")]
                    let _ = SockRef::from(&socket).set_tcp_notsent_lowat(UNSENT_IN_SYSTEM_BYTES);
                    tokio::spawn(serve(socket, place));
                }
                None => drop(SockRef::from(&socket).send(&refusal)),
            },
            Err(error) => {
                // Most likely the process is out of descriptors, which takes a moment to pass.
                tracing::warn!("a connection could not be accepted: {error}");
                tokio::time::sleep(Duration::from_millis(200)).await;
            }
        }
    }
}
