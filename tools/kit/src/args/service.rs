//! The options that only `relay` has, since the relay inside `play` is nobody's service.

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use tickwire_relay::{Admin, Config, Webhook};

use super::values::{socket_address, token};

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Service")]
pub struct ServiceArgs {
    /// Where to serve the API that `admin` drives [default: nowhere]
    #[arg(long, value_name = "ADDR", value_parser = socket_address, requires = "admin_token")]
    admin: Option<SocketAddr>,
    /// What each of its requests has to bring
    #[arg(long, value_name = "T", hide_env_values = true)]
    admin_token: Option<String>,
    /// Admit only clients with a ticket that this key has signed: a PEM public key, or a shared secret
    #[arg(long, value_name = "FILE")]
    ticket_key: Option<PathBuf>,
    /// Post each result here, until the answer is 2xx
    #[arg(long, value_name = "URL", hide_env_values = true, requires = "webhook_secret")]
    webhook: Option<String>,
    /// What signs those posts
    #[arg(long, value_name = "whsec_BASE64", hide_env_values = true)]
    webhook_secret: Option<String>,
    /// Trust a game's own `referee` command that has this token
    #[arg(long, value_name = "T", hide_env_values = true)]
    pub referee_token: Option<String>,
}

impl ServiceArgs {
    pub fn apply(&self, config: &mut Config) -> Result<()> {
        if let (Some(listen), Some(text)) = (self.admin, &self.admin_token) {
            config.admin = Some(Admin { listen, token: token("an admin token", text)? });
        }
        if let (Some(url), Some(secret)) = (self.webhook.clone(), &self.webhook_secret) {
            config.webhook = Some(Webhook { url, secret: token("a webhook's secret", secret)? });
        }
        // A secret that is given in the file's place must not be quoted in the error about it.
        let is_missing = self.ticket_key.as_ref().is_some_and(|path| !path.exists());
        anyhow::ensure!(!is_missing, "--ticket-key takes a file's name, and there is no such file");
        config.ticket_key = self.ticket_key.clone();
        Ok(())
    }
}
