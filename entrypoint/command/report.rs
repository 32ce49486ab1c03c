//! `quorum report`: renders a saved result. The file is untrusted input.

use std::path::PathBuf;
use std::process::ExitCode;

use quorum::Record;
use quorum::report::SCHEMA_VERSION;
use serde_json::Value;

use super::Format;
use crate::{Context, RunError, input};

const MAX_RESULT_BYTES: usize = 64 << 20;

#[derive(clap::Args)]
pub struct RenderArgs {
    /// A result that quorum wrote as JSON, or - for standard input
    #[arg(value_name = "RESULT")]
    result: PathBuf,
    /// The format on standard output [default: text on a terminal, else json]
    #[arg(short, long, ignore_case = true)]
    format: Option<Format>,
}

pub fn run(args: &RenderArgs, context: &Context) -> Result<ExitCode, RunError> {
    let output = &context.output;
    let bytes = input::read_file_or_stdin(&args.result, "the result", MAX_RESULT_BYTES)?;
    let refused = |why: String| {
        let name = args.result.display();
        RunError::refused(format!("{name} is not a result that --format json wrote: {why}"))
    };
    let text = input::exact_text(&bytes).map_err(refused)?;
    let mut json: Value =
        serde_json::from_str(&text).map_err(|error| refused(error.to_string()))?;
    if let Some(version) =
        json["schemaVersion"].as_u64().filter(|&version| version != u64::from(SCHEMA_VERSION))
    {
        return Err(RunError::refused(format!(
            "the result has schemaVersion {version}, and this quorum reads {SCHEMA_VERSION}; \
             use the release that wrote it"
        )));
    }
    output.redact_json(&mut json);
    let record: Record =
        serde_path_to_error::deserialize(json).map_err(|error| refused(error.to_string()))?;
    Format::or_default(args.format, output).print(&record, output)?;
    Ok(ExitCode::SUCCESS)
}
