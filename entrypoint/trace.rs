//! Traces for `QUORUM_LOG`. They are log lines like any other: masked, encoded, one an event.

use std::io;

use quorum::text::LogLine;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

use crate::{Context, Output, RunError};

pub fn start(context: &Context) -> Result<(), RunError> {
    let Some(filter) = context.env.get("QUORUM_LOG") else { return Ok(()) };
    let targets: Targets = filter.parse().map_err(|error| {
        RunError::refused(format!("QUORUM_LOG is not a filter such as quorum=debug: {error}"))
    })?;
    let output = context.output.clone();
    let events = fmt::layer().with_timer(fmt::time::uptime());
    let events = events.with_writer(move || Events(output.clone()));
    tracing_subscriber::registry().with(events).with(targets).init();
    Ok(())
}

/// The formatter hands over each event in one write.
struct Events(Output);

impl io::Write for Events {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let text = self.0.redactor().redact(&String::from_utf8_lossy(event).trim().into());
        self.0.log(LogLine::new("trace: ").text(&text));
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
