//! The `quorum` binary: the command line, files, processes and the forges.

mod bench;
mod claude_code;
mod cli;
mod command;
mod config;
mod env;
mod error;
mod folder;
mod forge;
mod git;
mod input;
mod output;
mod supervisor;
mod trace;

use std::process::ExitCode;

use env::Env;
use error::RunError;
use output::Output;

/// What every command is given.
pub struct Context {
    pub env: Env,
    pub output: Output,
}

fn main() -> ExitCode {
    let env = Env::read();
    let output = Output::new(&env);
    supervisor::supervise(Context { env, output })
}

async fn run(context: &Context) -> Result<ExitCode, RunError> {
    trace::start(context)?;
    match cli::parse(&context.output)? {
        Some(cli) => cli.run(context).await,
        None => Ok(ExitCode::SUCCESS),
    }
}
