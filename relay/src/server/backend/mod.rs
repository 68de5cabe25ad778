//! Where a relay meets a studio's own service: it checks tickets, and posts results.

mod ticket_key;
mod webhook;

pub use ticket_key::load as load_ticket_key;
pub use webhook::start as start_webhook;
