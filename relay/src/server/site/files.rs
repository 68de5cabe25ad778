//! The web client's files. The folder is looked at for each request, as a build may still fill it.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::UNIX_EPOCH;

use bytes::Bytes;
use hyper::{StatusCode, header};

use crate::server::limits::MAX_WEB_BYTES;
use crate::server::requests::{Request, Response, body, empty, header_text, with};

/// The encodings, best first, and the endings of their files.
const ENCODINGS: [(&str, &str); 2] = [("br", ".br"), ("gzip", ".gz")];

pub struct Files {
    folder: PathBuf,
    /// Every download of a file shares one copy, so slow readers cost no memory.
    copies: Mutex<HashMap<String, Copy>>,
}

#[derive(Clone)]
struct Copy {
    tag: String,
    bytes: Bytes,
}

impl Files {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, copies: Mutex::default() }
    }

    pub async fn answer(self: &Arc<Self>, name: &str, request: &Request) -> Option<Response> {
        let in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
        if name.starts_with('.') || !name.bytes().all(in_name) {
            return None;
        }
        let accepted = header_text(request, header::ACCEPT_ENCODING);
        let candidates: Vec<_> = (ENCODINGS.iter())
            .filter(|(encoding, _)| accepts(accepted, encoding))
            .map(|(encoding, ending)| (Some(*encoding), format!("{name}{ending}")))
            .chain([(None, name.to_owned())])
            .collect();
        let files = self.clone();
        let find = move || {
            candidates.into_iter().find_map(|(encoding, name)| Some((encoding, files.read(name)?)))
        };
        let (encoding, Copy { tag, bytes }) = tokio::task::spawn_blocking(find).await.ok()??;

        let mut response = if header_text(request, header::IF_NONE_MATCH).contains(&tag) {
            empty(StatusCode::NOT_MODIFIED)
        } else {
            body(StatusCode::OK, content_type(name), bytes)
        };
        if let Some(encoding) = encoding {
            response = with(response, header::CONTENT_ENCODING, encoding);
        }
        Some(with(with(response, header::ETAG, &tag), header::CACHE_CONTROL, "no-cache"))
    }

    /// A symbolic link is not followed, since it could lead out of the folder.
    fn read(&self, name: String) -> Option<Copy> {
        let path = self.folder.join(&name);
        let metadata = fs::symlink_metadata(&path).ok();
        let metadata = metadata.filter(|file| file.is_file() && file.len() <= MAX_WEB_BYTES)?;
        let modified = metadata.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        let tag = format!("\"{:x}-{:x}\"", modified.as_nanos(), metadata.len());

        let mut copies = self.copies.lock().expect("nothing panics while holding the copies");
        if let Some(copy) = copies.get(&name).filter(|copy| copy.tag == tag) {
            return Some(copy.clone());
        }
        let mut bytes = Vec::new();
        File::open(path).ok()?.take(MAX_WEB_BYTES).read_to_end(&mut bytes).ok()?;
        let held_bytes: usize = copies.values().map(|copy| copy.bytes.len()).sum();
        if (held_bytes + bytes.len()) as u64 > MAX_WEB_BYTES {
            copies.clear();
        }
        let copy = Copy { tag, bytes: bytes.into() };
        copies.insert(name, copy.clone());
        Some(copy)
    }
}

fn accepts(accept_encoding: &str, encoding: &str) -> bool {
    accept_encoding.split(',').any(|offer| {
        let (name, weight) = offer.split_once(';').unwrap_or((offer, ""));
        let weight = weight.trim().strip_prefix("q=").and_then(|weight| weight.parse().ok());
        name.trim().eq_ignore_ascii_case(encoding) && weight != Some(0.0_f32)
    })
}

fn content_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js" | "mjs") => "text/javascript; charset=utf-8",
        Some("txt") => "text/plain; charset=utf-8",
        Some("wasm") => "application/wasm",
        Some("json") => "application/json",
        Some("webmanifest") => "application/manifest+json",
        Some("svg") => "image/svg+xml",
        Some("png") => "image/png",
        Some("ico") => "image/x-icon",
        Some("woff2") => "font/woff2",
        _ => "application/octet-stream",
    }
}
