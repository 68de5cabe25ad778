//! The key that the relays of a cluster share, so that a client who has it accepts any of them.

use tickwire_protocol::RelaySecret;

use super::nats::Nats;
use super::streams::{Result, SAVE_PREFIX};
use crate::server::key_file;

impl Nats {
    /// The operator's key, which is never stored. Without one it is the cluster's own, which the
    /// first relay makes.
    pub async fn shared_key(&self, given: Option<RelaySecret>) -> Result<RelaySecret> {
        // No room has a colon in its name.
        let subject = format!("{SAVE_PREFIX}.relay:key");
        let read = async || -> Result<Option<RelaySecret>> {
            let text =
                self.get(&subject).await?.map(|(_, it)| String::from_utf8_lossy(&it).parse());
            Ok(text.transpose().map_err(|why| format!("{subject}: {why}"))?)
        };
        match (given, read().await?) {
            (Some(given), stored) => {
                if stored.is_some_and(|stored| stored != given) {
                    tracing::warn!(
                        "the cluster has made another key: give every relay the same --relay-key, or clients will refuse some"
                    );
                }
                Ok(given)
            }
            (None, Some(stored)) => Ok(stored),
            (None, None) => {
                // If another relay has been quicker, this changes nothing and its key counts.
                self.put(&subject, key_file::random()?.to_text().into(), Some(0)).await?;
                Ok(read().await?.ok_or("the cluster's key was not stored")?)
            }
        }
    }
}
