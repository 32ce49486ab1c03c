//! `quorum schema`: the JSON Schemas of the config and the result, generated from their types.

use std::process::ExitCode;

use quorum::Record;
use quorum::text::json_pretty;

use crate::{Context, RunError, config};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum SchemaName {
    Config,
    Result,
}

pub fn run(subject: SchemaName, context: &Context) -> Result<ExitCode, RunError> {
    let schema = match subject {
        SchemaName::Config => schemars::schema_for!(config::Config),
        SchemaName::Result => schemars::schema_for!(Record),
    };
    context.output.report(&(json_pretty(&schema) + "\n")).map(|()| ExitCode::SUCCESS)
}
