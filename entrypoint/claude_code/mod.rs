//! A model behind the `claude` command.
//!
//! Each request is one process in a new, empty folder, with no tool, no setting and no variable
//! but those listed here. Nothing of it outlives the call.

mod child;
mod environment;
mod result;

use std::path::PathBuf;

use async_trait::async_trait;
use quorum::model::{Failure, FailureKind, Model, Prompt, Reply};
use quorum::provider::{Cuts, is_older};
use quorum::text::{Redactor, cut};

use crate::Context;
use child::Scratch;
pub use environment::SignIn;

/// The room for what Claude Code puts around a prompt.
pub const ADDED_TOKENS: usize = 4096;

/// Older versions lack some of the switches that isolate it.
const OLDEST: [u64; 3] = [2, 1, 311];
const QUOTED_CHARS: usize = 400;

const ISOLATION: [&str; 10] = [
    "-p",
    "--output-format=json",
    "--tools",
    "",
    "--setting-sources",
    "",
    "--strict-mcp-config",
    "--no-session-persistence",
    "--disable-slash-commands",
    "--max-turns=1",
];

pub struct Options {
    pub model: String,
    pub reply_tokens: usize,
    pub enforces_schema: bool,
    pub sign_in: SignIn,
}

pub struct ClaudeCode {
    command: PathBuf,
    variables: Vec<(String, String)>,
    options: Options,
    redactor: Redactor,
    cuts: Cuts,
}

impl ClaudeCode {
    /// The error says why there is no command to run.
    pub fn new(options: Options, context: &Context) -> Result<Self, String> {
        let variables = environment::variables(&options, &context.env);
        let redactor = context.output.redactor().clone();
        redactor.hold(environment::secrets(&variables));
        Ok(Self {
            command: environment::command(&context.env)?,
            variables,
            options,
            redactor,
            cuts: Cuts::default(),
        })
    }

    async fn ask(&self, prompt: &Prompt) -> Result<Reply, Failure> {
        if prompt.user().trim_start().starts_with('/') {
            let words = "claude would run a message that starts with / as a command";
            return Err(Failure::new(FailureKind::Rejected, words));
        }
        let scratch = Scratch::new()?;
        let instructions = scratch.write("instructions.md", prompt.system())?;
        let mut arguments = Vec::from(ISOLATION.map(String::from));
        arguments.push(format!("--model={}", self.options.model));
        arguments.push(format!("--system-prompt-file={}", instructions.display()));
        if self.options.enforces_schema {
            arguments.push(format!("--json-schema={}", prompt.schema_json()));
        }
        if matches!(self.options.sign_in, SignIn::Key { .. }) {
            arguments.push("--bare".into());
        }
        let ended = scratch.run(&self.command, &arguments, &self.variables, prompt.user()).await?;
        let reply = result::read(&ended, self.options.enforces_schema)?;
        if let Some(tokens) = reply.tokens
            && let Err(mut cut) = self.cuts.check(prompt, tokens.input)
        {
            cut.tokens = reply.tokens;
            return Err(cut);
        }
        Ok(reply)
    }

    async fn check_version(&self) -> Result<(), Failure> {
        let arguments = ["--version".to_owned()];
        let ended = Scratch::new()?.run(&self.command, &arguments, &self.variables, "").await?;
        let words = match is_older(&ended.stdout, OLDEST) {
            Some(false) if ended.succeeded => return Ok(()),
            Some(true) => format!("claude is {}; upgrade to 2.1.311 or later", ended.stdout.trim()),
            _ => {
                format!("`claude --version` gave no version; install Claude Code: {}", ended.stderr)
            }
        };
        Err(Failure::new(FailureKind::Misconfigured, words))
    }

    fn masked(&self, mut failure: Failure) -> Failure {
        let detail = self.redactor.mask(failure.detail.expose().trim()).into_owned();
        failure.detail = cut(&detail, QUOTED_CHARS).as_ref().into();
        failure
    }
}

#[async_trait]
impl Model for ClaudeCode {
    async fn complete(&self, prompt: &Prompt) -> Result<Reply, Failure> {
        self.ask(prompt).await.map_err(|failure| self.masked(failure))
    }

    async fn preflight(&self) -> Result<(), Failure> {
        self.check_version().await.map_err(|failure| self.masked(failure))
    }
}
