//! The bindings for other languages, as `tools/bindings` builds them.

mod c;
mod connections;
mod faults;
mod npm;
mod together;

use std::path::PathBuf;
use std::process::Command;

use crate::support::{User, repository};

fn built(name: &str) -> PathBuf {
    let folder = std::env::var_os("TICKWIRE_TEST_BINDINGS");
    let path = folder.map_or(repository().join("target/bindings"), PathBuf::from).join(name);
    assert!(path.exists(), "tools/bindings builds {}", path.display());
    path
}

fn source(name: &str) -> PathBuf {
    repository().join("client/bindings").join(name)
}

/// Builds a C file in the user's folder, as they would.
fn compile(user: &User, file: &str, program: &str, flags: &str) {
    std::fs::copy(source(file), user.path("main.c")).unwrap();
    let mut shell = user.command("sh", "-c");
    shell.arg(format!("cc -std=c11 -g main.c -o {program} {flags}"));
    user.spawn(shell.env("PKG_CONFIG_PATH", built("lib/pkgconfig"))).wait().success();
}

const SHARED: &str = "$(pkg-config --cflags --libs tickwire)";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Language {
    C,
    CSharp,
    JavaScript,
}

impl Language {
    const ALL: [Self; 3] = [Self::C, Self::CSharp, Self::JavaScript];

    /// Its sampler, which is a game with every kind of field.
    fn sampler(self, user: &User, arguments: &str) -> Command {
        let mut command = match self {
            Self::C => {
                if !user.path("sampler").exists() {
                    compile(user, "c/tests/sampler.c", "sampler", SHARED);
                }
                user.command(user.path("sampler"), "")
            }
            Self::CSharp => user.command("dotnet", ""),
            Self::JavaScript => user.tickwire("js"),
        };
        match self {
            Self::C => &mut command,
            Self::CSharp => command.arg(built("csharp/Sampler.dll")),
            Self::JavaScript => command.arg(source("js/tests/sampler.js")),
        }
        .args(arguments.split_whitespace());
        command
    }
}
