//! Lists the recorded matches, so that they are built into a program that may have no files.

use std::{env, error::Error, fmt::Write, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../../../replays/recorded");
    println!("cargo::rerun-if-changed={}", folder.display());

    let mut entries = fs::read_dir(&folder)?.collect::<Result<Vec<_>, _>>()?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_key(fs::DirEntry::file_name);
    if entries.is_empty() {
        return Err(format!("{} holds no matches", folder.display()).into());
    }

    let mut list = String::new();
    for entry in entries {
        write!(list, "({:?}, include_bytes!({:?})),", entry.file_name(), entry.path())?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("recorded.rs"), format!("&[{list}]"))?)
}
