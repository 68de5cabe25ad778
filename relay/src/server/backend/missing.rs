//! Stands in for tickets and the webhook in a build without the `backend` feature.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use tickwire_protocol::Label;
use tickwire_sim::Invalid;
use tokio::sync::mpsc::UnboundedSender;

use super::news::News;
use crate::store::posting::Posting;
use crate::{TicketCheck, Webhook};

const MISSING: &str = "this program was built without the backend feature";

pub fn load_ticket_key(_: &Path) -> io::Result<Arc<dyn TicketCheck>> {
    Err(io::Error::other(MISSING))
}

pub fn start_webhook(
    _: &Webhook,
    _: UnboundedSender<News>,
) -> Result<Sender<(Label, Posting)>, Invalid> {
    Err(Invalid::new(MISSING))
}
