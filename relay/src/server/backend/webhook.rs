//! Posting results, as Standard Webhooks specifies, until the backend has taken each.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use tickwire_protocol::Label;
use tickwire_sim::Invalid;
use tokio::sync::mpsc::UnboundedSender;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

use crate::Webhook;
use crate::server::limits::{MAX_UNPOSTED, POST_TIME, RETRY_PAUSES};
use crate::server::news::News;
use crate::server::store::unix_time;
use crate::store::posting::Posting;

struct Poster {
    url: Uri,
    signer: standardwebhooks::Webhook,
    agent: ureq::Agent,
    /// By when each is next tried, with its room and its last pause.
    queue: BTreeMap<(Instant, String), (Label, Posting, Duration)>,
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

    let ((queue, queued_ids), (sender, postings)) = (Default::default(), mpsc::channel());
    let poster = Poster { url, signer, agent, queue, queued_ids, is_failing: false, news };
    let thread = std::thread::Builder::new().name("webhook".into());
    thread.spawn(move || poster.run(&postings)).map_err(Invalid::new)?;
    Ok(sender)
}

impl Poster {
    fn run(mut self, postings: &Receiver<(Label, Posting)>) {
        loop {
            let next = self.queue.keys().next().map(|(due, _)| *due);
            let wait =
                next.map_or(RETRY_PAUSES.1, |due| due.saturating_duration_since(Instant::now()));
            match postings.recv_timeout(wait) {
                Ok((room, posting)) => self.add(room, posting),
                Err(RecvTimeoutError::Timeout) => self.post_next(),
                Err(RecvTimeoutError::Disconnected) => return,
            }
            let _ = self.news.send(News::Unposted(self.queue.len()));
        }
    }

    /// One that does not fit stays in the store, whose next survey brings it again.
    fn add(&mut self, room: Label, posting: Posting) {
        if self.queue.len() < MAX_UNPOSTED && self.queued_ids.insert(posting.id.clone()) {
            self.queue
                .insert((Instant::now(), posting.id.clone()), (room, posting, Duration::ZERO));
        }
    }

    /// Each has pauses of its own, so one that the backend cannot take holds up no other.
    fn post_next(&mut self) {
        let Some(((_, id), (room, posting, pause))) = self.queue.pop_first() else { return };
        let posted = self.post(&posting);
        match (&posted, std::mem::replace(&mut self.is_failing, posted.is_err())) {
            (Err(why), false) => {
                tracing::error!(%room, id, "the webhook has not taken a result, which is tried again: {why}")
            }
            (Ok(()), true) => tracing::warn!("the webhook takes results again"),
            _ => {}
        }
        if posted.is_ok() {
            self.queued_ids.remove(&id);
            let _ = self.news.send(News::Posted(room, id));
        } else {
            let pause = (pause * 2).clamp(RETRY_PAUSES.0, RETRY_PAUSES.1);
            self.queue.insert((Instant::now() + pause, id), (room, posting, pause));
            let _ = self.news.send(News::PostFailed);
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
