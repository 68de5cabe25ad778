//! `tickwire js FILE COMMAND`: the command line for a game in JavaScript, which runs in Node.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use tickwire::Invalid;
use tickwire_binding::{Script, ScriptedGame};

/// The package is looked for from the game's file, so that both have the same copy of it.
const SERVE: &str = r#"
    const { createRequire } = await import("node:module");
    const { pathToFileURL } = await import("node:url");
    const game = pathToFileURL(process.argv[1]);
    const { serve } = await import(pathToFileURL(createRequire(game).resolve("tickwire/serve")));
    await serve(game);"#;

/// It ends by itself once its input is closed.
struct Node(Mutex<(Child, BufReader<ChildStdout>)>);

impl Script for Node {
    fn call(&self, request: &str) -> Result<String, Invalid> {
        let (child, answers) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut requests, mut answer) =
            (child.stdin.as_ref().expect("it is piped"), String::new());
        match requests
            .write_all(format!("{request}\n").as_bytes())
            .and_then(|()| answers.read_line(&mut answer))
        {
            Ok(_) if answer.pop() == Some('\n') => Ok(answer),
            _ => Err(Invalid::new("Node has ended, and may have said why above")),
        }
    }
}

/// `args` are those after `js`.
pub fn run(program: &OsString, mut args: impl Iterator<Item = OsString>) -> Result<u8, Invalid> {
    let file = args.next().filter(|file| std::path::Path::new(file).is_file());
    let file =
        file.ok_or(Invalid::new("give the file that exports the game: tickwire js FILE COMMAND"))?;
    let mut node = Command::new("node");
    node.args(["--input-type=module", "--eval", SERVE, "--"]).arg(&file);
    let mut child = (node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn())
        .map_err(|why| Invalid::new(format_args!("cannot run node: {why}")))?;
    let answers = BufReader::new(child.stdout.take().expect("it is piped"));
    let game = ScriptedGame::new(Node(Mutex::new((child, answers))))?;
    let invocation = format!("{} js {}", program.display(), file.display()).into();
    Ok(tickwire::run_dyn(Arc::new(game), ScriptedGame::think, [invocation].into_iter().chain(args)))
}
