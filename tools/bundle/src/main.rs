//! Makes the folder that a relay serves: the page, the game's wasm, its bindings and its assets.
//!
//! It reads the JSON messages of the wasm's `cargo build` on standard input. Its argument is the
//! folder to fill; without one, that is `web` beside the native debug and release binaries.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use brotli::enc::BrotliEncoderParams;
use flate2::{Compression, write::GzEncoder};
use serde_json::Value;
use wasm_bindgen_cli_support::Bindgen;

const TARGET: &str = "wasm32-unknown-unknown";
/// Holds a checksum of what the folder was made from. It is written last.
const STAMP: &str = ".stamp";
/// The endings of the files that `asset!` ships.
const ASSETS: [&str; 5] = ["png", "wav", "ogg", "ttf", "otf"];

type Files = BTreeMap<OsString, Vec<u8>>;

fn main() -> Result<()> {
    let (wasm_path, page_folder) = read_build()?;
    let mut folders = match std::env::args_os().nth(1) {
        Some(folder) => vec![folder.into()],
        None => beside_binaries(&wasm_path)?,
    };
    let mut files = page_folder.as_deref().map(read_folder).transpose()?.unwrap_or_default();
    add_assets(&wasm_path, &mut files)?;

    let mut checksum = flate2::Crc::new();
    checksum.update(&fs::read(&wasm_path)?);
    files.values().for_each(|contents| checksum.update(contents));
    let stamp = checksum.sum().to_string();
    folders.iter().for_each(|folder| println!("{}", folder.display()));
    folders.retain(|folder| fs::read_to_string(folder.join(STAMP)).ok().as_ref() != Some(&stamp));
    if folders.is_empty() {
        return Ok(());
    }

    for (name, contents) in bind(&wasm_path)? {
        let is_new = files.insert(name.clone(), contents).is_none();
        ensure!(is_new, "two of the page's files are named {}", name.display());
    }
    let is_packed =
        |name: &OsString| Path::new(name).extension().is_some_and(|it| it == "png" || it == "ogg");
    let is_quick = wasm_path.iter().any(|folder| folder == "web-quick");
    for (name, contents) in files.clone().into_iter().filter(|(name, _)| !is_packed(name)) {
        let with = |ending| Path::new(&name).with_added_extension(ending).into_os_string();
        files.extend([(with("gz"), gzip(&contents)?), (with("br"), brotli(&contents, is_quick)?)]);
    }
    for folder in &folders {
        install(&files, &stamp, folder).with_context(|| folder.display().to_string())?;
    }
    Ok(())
}

/// The wasm, and the page of the very `tickwire-web` that is in it. A program with none has
/// a page of its own.
fn read_build() -> Result<(PathBuf, Option<PathBuf>)> {
    let (mut programs, mut page) = (Vec::new(), None);
    for line in io::stdin().lines() {
        let Ok(message) = serde_json::from_str::<Value>(&line?) else { continue };
        let files = message["filenames"].as_array().into_iter().flatten().filter_map(Value::as_str);
        programs.extend(files.filter(|file| file.ends_with(".wasm")).map(PathBuf::from));
        if message["target"]["name"] == "tickwire_web" {
            let manifest = message["manifest_path"].as_str().map(Path::new);
            page = manifest.map(|manifest| manifest.with_file_name("page"));
        }
    }
    match programs.as_slice() {
        [wasm] => Ok((wasm.clone(), page)),
        _ => bail!("the crate has {} programs: name one with --bin or --example", programs.len()),
    }
}

/// Cargo lists every file that a build has read, beside its result. The names are those that
/// `tickwire_ui::Media::file` asks for.
fn add_assets(wasm: &Path, files: &mut Files) -> Result<()> {
    let list = wasm.with_extension("d");
    let list = fs::read_to_string(&list).with_context(|| list.display().to_string())?;
    for path in list.replace("\\ ", "\0").split_whitespace().map(|path| path.replace('\0', " ")) {
        let name = Path::new(&path).file_name().unwrap_or_default().to_string_lossy();
        if !name.rsplit_once('.').is_some_and(|(_, end)| ASSETS.contains(&&*end.to_lowercase())) {
            continue;
        }
        let contents = fs::read(&path).with_context(|| path.clone())?;
        let name = name.replace(|it: char| !it.is_ascii_alphanumeric() && it != '.', "_");
        let other =
            files.insert(format!("asset-{}-{name}", contents.len()).into(), contents.clone());
        ensure!(
            other.is_none_or(|other| other == contents),
            "another asset has the name and the size of {path}: rename one"
        );
    }
    Ok(())
}

fn beside_binaries(wasm: &Path) -> Result<Vec<PathBuf>> {
    let platform = wasm.ancestors().find(|folder| folder.ends_with(TARGET));
    let target = platform.and_then(Path::parent).context("name a folder with --out")?;
    let is_example = wasm.parent().is_some_and(|folder| folder.ends_with("examples"));
    let name = if is_example { "examples/web" } else { "web" };
    Ok(["debug", "release"].map(|profile| target.join(profile).join(name)).into())
}

fn read_folder(folder: &Path) -> Result<Files> {
    let entries = fs::read_dir(folder).with_context(|| folder.display().to_string())?;
    entries
        .map(|entry| entry.and_then(|file| Ok((file.file_name(), fs::read(file.path())?))))
        .map(|file| Ok(file?))
        .collect()
}

fn bind(wasm: &Path) -> Result<Vec<(OsString, Vec<u8>)>> {
    let mut bindgen = Bindgen::new();
    bindgen.remove_name_section(true).remove_producers_section(true);
    bindgen.input_path(wasm).out_name("game").web(true)?.omit_default_module_path(false);
    let mut output = bindgen.generate_output()?;
    ensure!(
        output.snippets().values().all(Vec::is_empty),
        "a dependency has inline JavaScript, which a relay does not serve"
    );
    let (mut js, mut files) = (output.js().to_owned(), Vec::new());
    // A relay serves one flat folder, so the crates' own scripts move up into that.
    for (path, text) in output.local_modules() {
        let name = path.rsplit('/').next().unwrap_or(path);
        js = js.replace(&format!("./snippets/{path}"), &format!("./{name}"));
        files.push((name.into(), text.clone().into()));
    }
    files.extend([
        ("game.js".into(), js.into()),
        ("game_bg.wasm".into(), output.wasm_mut().emit_wasm()),
    ]);
    Ok(files)
}

fn gzip(contents: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(contents)?;
    encoder.finish()
}

/// It is a quarter smaller than gzip, but browsers take it only over HTTPS or from their own machine.
fn brotli(mut contents: &[u8], is_quick: bool) -> io::Result<Vec<u8>> {
    let quality = if is_quick { 4 } else { 11 };
    let (params, mut out) = (BrotliEncoderParams { quality, ..Default::default() }, Vec::new());
    brotli::BrotliCompress(&mut contents, &mut out, &params).map(|_| out)
}

/// A relay may be serving the folder, so each file appears whole, and the page after the rest.
fn install(files: &Files, stamp: &str, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let unfinished = folder.join(format!(".unfinished-{}", std::process::id()));
    let mut files = Vec::from_iter(files);
    files.sort_by_key(|(name, _)| name.as_encoded_bytes().starts_with(b"index.html"));
    for (name, contents) in files {
        fs::write(&unfinished, contents)?;
        fs::rename(&unfinished, folder.join(name))?;
    }
    Ok(fs::write(folder.join(STAMP), stamp)?)
}
