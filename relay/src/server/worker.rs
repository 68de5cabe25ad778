//! A thread with a runtime of its own, so that its work holds nobody else's up.

use std::io;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, oneshot};

/// Threads that read files for one worker.
const MAX_BLOCKING_THREADS: usize = 4;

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
        let mut builder = tokio::runtime::Builder::new_current_thread();
        let runtime = builder.max_blocking_threads(MAX_BLOCKING_THREADS).enable_all().build()?;
        let (stop, stopped) = oneshot::channel();
        let work = {
            let _context = runtime.enter();
            prepare(stopped)?
        };
        let thread = std::thread::Builder::new().name(name.into()).spawn(move || {
            runtime.block_on(work);
            runtime.shutdown_background();
        })?;
        Ok(Self(Some((stop, thread))))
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

/// Gives each connection a task of its own, and closes those beyond `limit` at once.
pub async fn accept<F>(listener: TcpListener, limit: usize, serve: impl Fn(TcpStream) -> F)
where
    F: Future<Output = Option<()>> + Send + 'static,
{
    let places = Arc::new(Semaphore::new(limit));
    loop {
        match listener.accept().await {
            Ok((socket, _)) => {
                if let (Ok(place), Ok(())) =
                    (places.clone().try_acquire_owned(), socket.set_nodelay(true))
                {
                    let served = serve(socket);
                    tokio::spawn(async move { drop((served.await, place)) });
                }
            }
            Err(error) => {
                // Most likely the process is out of descriptors, which takes a moment to pass.
                tracing::warn!("a connection could not be accepted: {error}");
                tokio::time::sleep(Duration::from_millis(200)).await;
            }
        }
    }
}
