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
use quorum::provider::{TruncationCheck, check_reply_cap, is_older};
use quorum::text::{Redactor, cut};

use crate::Context;
use child::ScratchDir;
pub use environment::SignIn;

/// The room for what Claude Code puts around a prompt.
pub const ADDED_TOKENS: usize = 4096;

/// Older versions lack some of the switches that isolate it.
const MIN_VERSION: [u64; 3] = [2, 1, 311];
const MAX_QUOTED_CHARS: usize = 400;

const ISOLATION_FLAGS: [&str; 10] = [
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

pub struct ClaudeCodeOptions {
    pub model: String,
    pub reply_tokens: usize,
    pub enforces_schema: bool,
    pub sign_in: SignIn,
}

pub struct ClaudeCode {
    command: PathBuf,
    variables: Vec<(String, String)>,
    options: ClaudeCodeOptions,
    redactor: Redactor,
    truncation: TruncationCheck,
}

impl ClaudeCode {
    /// The error says why there is no command to run.
    pub fn new(options: ClaudeCodeOptions, context: &Context) -> Result<Self, String> {
        let variables = environment::variables(&options, &context.env);
        let redactor = context.output.redactor().clone();
        redactor.hold(environment::secrets(&variables));
        Ok(Self {
            command: environment::command(&context.env)?,
            variables,
            options,
            redactor,
            truncation: TruncationCheck::default(),
        })
    }

    async fn ask(&self, prompt: &Prompt) -> Result<Reply, Failure> {
        if prompt.user().trim_start().starts_with('/') {
            let words = "claude would run a message that starts with / as a command";
            return Err(Failure::new(FailureKind::Rejected, words));
        }
        let scratch = ScratchDir::new()?;
        let instructions = scratch.write("instructions.md", prompt.system())?;
        let mut arguments = Vec::from(ISOLATION_FLAGS.map(String::from));
        arguments.push(format!("--model={}", self.options.model));
        arguments.push(format!("--system-prompt-file={}", instructions.display()));
        if self.options.enforces_schema {
            arguments.push(format!("--json-schema={}", prompt.schema_json()));
        }
        if matches!(self.options.sign_in, SignIn::Key { .. }) {
            arguments.push("--bare".into());
        }
        let output = scratch.run(&self.command, &arguments, &self.variables, prompt.user()).await?;
        let reply = result::read(&output, self.options.enforces_schema)?;
        if let Some(tokens) = reply.tokens {
            let cap =
                check_reply_cap(reply.text.expose(), tokens.output, self.options.reply_tokens);
            if let Err(mut cut) = self.truncation.check(prompt, tokens.input).and(cap) {
                cut.tokens = reply.tokens;
                return Err(cut);
            }
        }
        Ok(reply)
    }

    async fn check_version(&self) -> Result<(), Failure> {
        let arguments = ["--version".to_owned()];
        let output = ScratchDir::new()?.run(&self.command, &arguments, &self.variables, "").await?;
        let words = match is_older(&output.stdout, MIN_VERSION) {
            Some(false) if output.succeeded => return Ok(()),
            Some(true) => {
                format!("claude is {}; upgrade to 2.1.311 or later", output.stdout.trim())
            }
            _ => {
                format!(
                    "`claude --version` gave no version; install Claude Code: {}",
                    output.stderr
                )
            }
        };
        Err(Failure::new(FailureKind::Misconfigured, words))
    }

    fn masked(&self, mut failure: Failure) -> Failure {
        let detail = self.redactor.mask(failure.detail.expose().trim()).into_owned();
        failure.detail = cut(&detail, MAX_QUOTED_CHARS).as_ref().into();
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
