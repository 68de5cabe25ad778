//! Maps in NATS. Each is stored once, by its hash, however many rooms and logs have it.

use std::collections::BTreeMap;

use bytes::Bytes;
use futures_util::TryStreamExt;
use tickwire_protocol::Content;
use tickwire_sim::StateHash;

use super::nats::Nats;
use super::stream::MAX_PAYLOAD_BYTES;
use super::streams::{Result, SAVE_PREFIX};

/// Maps lie among the saves, under a name that no room can have. Their chunks count from 0.
fn subject(hash: impl std::fmt::Display, chunk: impl std::fmt::Display) -> String {
    format!("{SAVE_PREFIX}.@map.{hash}.{chunk}")
}

impl Nats {
    pub async fn has_map(&self, hash: StateHash) -> Result<bool> {
        Ok(self.get(&subject(hash, 0)).await?.is_some())
    }

    pub async fn write_map(&self, map: &Content) -> Result<()> {
        let gzipped = map.gzipped().map_or(&[][..], |gzipped| gzipped.as_bytes());
        // The first chunk goes last, so that it stands for a whole map.
        for (number, chunk) in gzipped.chunks(MAX_PAYLOAD_BYTES).enumerate().rev() {
            self.put(&subject(map.hash(), number), Bytes::copy_from_slice(chunk), None).await?;
        }
        Ok(())
    }

    /// `None` if it is missing or damaged.
    pub async fn read_map(&self, hash: StateHash) -> Result<Option<Content>> {
        let mut gzipped = Vec::new();
        for chunk in 0..=Content::MAX_BYTES / MAX_PAYLOAD_BYTES {
            let Some((_, payload)) = self.get(&subject(hash, chunk)).await? else { break };
            gzipped.extend(payload);
        }
        Ok(Some(Content::claimed(hash, gzipped.into())).filter(Content::is_sound))
    }

    pub async fn remove_map(&self, hash: StateHash) -> Result<()> {
        self.rooms.purge().filter(subject(hash, "*")).await?;
        Ok(())
    }

    /// Each map, with its size to within half a chunk.
    pub async fn stored_maps(&self) -> Result<BTreeMap<StateHash, u64>> {
        let mut subjects = self.rooms.info_with_subjects(subject("*", "*")).await?;
        let mut maps = BTreeMap::new();
        while let Some((subject, _)) = subjects.try_next().await? {
            if let Some(hash) = subject.rsplit('.').nth(1).and_then(|hash| hash.parse().ok()) {
                let chunk = MAX_PAYLOAD_BYTES as u64;
                maps.entry(hash).and_modify(|size| *size += chunk).or_insert(chunk / 2);
            }
        }
        Ok(maps)
    }
}
