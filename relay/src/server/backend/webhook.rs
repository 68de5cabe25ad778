//! Posting results, as Standard Webhooks specifies, until the backend has taken each.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use tickwire_protocol::Label;
use tickwire_sim::Invalid;
use tokio::sync::mpsc::UnboundedSender;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

use crate::Webhook;
use crate::server::limits::{MAX_UNPOSTED, POST_TIME, POSTS_AT_ONCE, RETRY_PAUSES};
use crate::server::news::News;
use crate::server::store::unix_time;
use crate::store::posting::Posting;

struct Poster {
    url: Uri,
    signer: standardwebhooks::Webhook,
    agent: ureq::Agent,
    /// Each room's, oldest first. They go in that order, so that a rematch never overtakes its match.
    waiting: BTreeMap<Label, VecDeque<Posting>>,
    /// When each of those rooms is next tried, with its last pause.
    turns: BTreeMap<(Instant, Label), Duration>,
    queued_ids: BTreeSet<String>,
    is_failing: bool,
    news: UnboundedSender<News>,
}

/// Starts a thread, which ends by itself once the sender is dropped. A relay that stops does not wait
/// for it, since the results are stored. Neither error quotes the URL, which may hold a secret too.
pub fn start(
    webhook: &Webhook,
    news: UnboundedSender<News>,
) -> Result<Sender<(Label, Posting)>, Invalid> {
    let is_web =
        |url: &Uri| matches!(url.scheme_str(), Some("http" | "https")) && url.host().is_some();
    let url = webhook.url.parse().ok().filter(is_web);
    let url = url.ok_or_else(|| Invalid::new("its URL must start with http:// or https://"))?;
    let secret = Some(webhook.secret.reveal()).filter(|it| it.len() > "whsec_".len());
    let signer = secret.and_then(|secret| standardwebhooks::Webhook::new(secret).ok());
    let signer = signer.ok_or_else(|| Invalid::new("its secret must be whsec_ and then base64"))?;

    let provider = Arc::new(crate::server::crypto::provider());
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    let tls = tls.unversioned_rustls_crypto_provider(provider).build();
    let config = ureq::Agent::config_builder().tls_config(tls).timeout_global(Some(POST_TIME));
    let agent = config.http_status_as_error(false).max_redirects(0).proxy(None).build().new_agent();

    let ((waiting, turns, queued_ids), (sender, postings)) = (Default::default(), mpsc::channel());
    let poster = Poster { url, signer, agent, waiting, turns, queued_ids, is_failing: false, news };
    let thread = std::thread::Builder::new().name("webhook".into());
    thread.spawn(move || poster.run(&postings)).map_err(Invalid::new)?;
    Ok(sender)
}

impl Poster {
    fn run(mut self, postings: &Receiver<(Label, Posting)>) {
        loop {
            let next = self.turns.keys().next().map(|(due, _)| *due);
            let wait =
                next.map_or(RETRY_PAUSES.1, |due| due.saturating_duration_since(Instant::now()));
            match postings.recv_timeout(wait) {
                Ok((room, posting)) => self.add(room, posting),
                Err(RecvTimeoutError::Timeout) => self.post_next(),
                Err(RecvTimeoutError::Disconnected) => return,
            }
            let _ = self.news.send(News::Unposted(self.queued_ids.len()));
        }
    }

    /// One that does not fit stays in the store, whose next survey brings it again.
    fn add(&mut self, room: Label, posting: Posting) {
        if self.queued_ids.len() < MAX_UNPOSTED && self.queued_ids.insert(posting.id.clone()) {
            let waiting = self.waiting.entry(room.clone()).or_default();
            self.turns.extend(waiting.is_empty().then(|| ((Instant::now(), room), Duration::ZERO)));
            waiting.push_back(posting);
        }
    }

    /// Each room has pauses of its own, so a result that the backend refuses holds up no other room's.
    fn post_next(&mut self) {
        let now = Instant::now();
        let due = self.turns.extract_if(.., |(due, _), _| *due <= now).take(POSTS_AT_ONCE);
        let (due, poster) = (Vec::from_iter(due), &*self);
        let answers = std::thread::scope(|scope| {
            let post = |((_, room), _): &((_, Label), _)| {
                let posting = &poster.waiting[room][0];
                std::thread::Builder::new().spawn_scoped(scope, || poster.post(posting))
            };
            let answer = |thread: std::io::Result<std::thread::ScopedJoinHandle<_>>| {
                thread.map_err(Invalid::new)?.join().map_err(|panic| Invalid::of_panic(&*panic))?
            };
            Vec::from_iter(Vec::from_iter(due.iter().map(post)).into_iter().map(answer))
        });
        for (((_, room), pause), answer) in due.into_iter().zip(answers) {
            self.follow(room, pause, answer);
        }
    }

    fn follow(&mut self, room: Label, pause: Duration, answer: Result<(), Invalid>) {
        let waiting = self.waiting.get_mut(&room).expect("it has had a turn");
        let id = waiting[0].id.clone();
        match (&answer, std::mem::replace(&mut self.is_failing, answer.is_err())) {
            (Err(why), false) => {
                tracing::error!(%room, id, "the webhook has not taken a result, which is tried again: {why}")
            }
            (Ok(()), true) => tracing::warn!("the webhook takes results again"),
            _ => {}
        }
        let pause = if answer.is_ok() {
            waiting.pop_front();
            self.queued_ids.remove(&id);
            let _ = self.news.send(News::Posted(room.clone(), id));
            Duration::ZERO
        } else {
            let _ = self.news.send(News::PostFailed);
            (pause * 2).clamp(RETRY_PAUSES.0, RETRY_PAUSES.1)
        };
        if waiting.is_empty() {
            self.waiting.remove(&room);
        } else {
            self.turns.insert((Instant::now() + pause, room), pause);
        }
    }

    fn post(&self, Posting { id, body }: &Posting) -> Result<(), Invalid> {
        let now = unix_time().cast_signed();
        let signature = self.signer.sign(id, now, body.as_bytes()).map_err(Invalid::new)?;
        let request = (self.agent.post(&self.url).content_type("application/json"))
            .header("webhook-id", id)
            .header("webhook-timestamp", now)
            .header("webhook-signature", signature);
        match request.send(body).map_err(Invalid::new)?.status() {
            status if status.is_success() => Ok(()),
            status => Err(Invalid::new(format_args!("it answered {status}"))),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn a_room_s_later_result_waits_for_one_that_is_refused_and_another_room_s_does_not() {
        let backend = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/", backend.local_addr().unwrap());
        let webhook = Webhook { url, secret: "whsec_c2VjcmV0".parse().unwrap() };
        let postings = start(&webhook, tokio::sync::mpsc::unbounded_channel().0).unwrap();
        for (room, id) in [("a", "match"), ("a", "rematch"), ("b", "other")] {
            let posting = Posting { id: id.into(), body: String::new() };
            postings.send((room.parse().unwrap(), posting)).unwrap();
        }
        let mut taken = Vec::new();
        while taken.len() < 3 {
            let socket = backend.accept().unwrap().0;
            let head =
                BufReader::new(&socket).lines().map(Result::unwrap).take_while(|it| !it.is_empty());
            let id = head
                .filter_map(|it| Some(it.strip_prefix("webhook-id: ")?.to_owned()))
                .last()
                .unwrap();
            let is_refused = id == "match" && taken.is_empty();
            let status = if is_refused { 500 } else { 204 };
            write!(
                &socket,
                "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
            )
            .unwrap();
            taken.extend((!is_refused).then_some(id));
        }
        assert_eq!(taken, ["other", "match", "rematch"]);
    }
}
