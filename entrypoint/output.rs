//! The one writer. The report goes to stdout and everything else to stderr, with secrets masked.
//! A report or a file that cannot be written is an error, and no file is written through a symlink.

#![allow(clippy::disallowed_methods)]

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use quorum::text::{Annotation, LogLine, Redactor, terminal_text};
use rustix::fs::{CWD, Mode, OFlags, fstat, mkdirat, open, openat};
use serde_json::Value;

use crate::{Env, RunError};

#[derive(Clone)]
pub struct Output {
    redactor: Redactor,
    plain: bool,
    bar: Arc<OnceLock<ProgressBar>>,
}

impl Output {
    pub fn new(env: &Env) -> Self {
        let redactor = Redactor::default();
        redactor.hold(env.secrets());
        let plain = env.get("NO_COLOR").is_some() || env.get("TERM") == Some("dumb");
        Self { redactor, plain, bar: Arc::default() }
    }

    pub fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    /// Masks every string in a value.
    pub fn redact_json(&self, json: &mut Value) {
        match json {
            Value::String(text) => *text = self.redactor.mask(text).into_owned(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact_json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.redact_json(field)),
            _ => {}
        }
    }

    /// Whether the report goes to a terminal.
    pub fn is_terminal(&self) -> bool {
        io::stdout().is_terminal()
    }

    pub fn is_coloured(&self) -> bool {
        self.is_terminal() && !self.plain
    }

    /// Whether both streams go to one terminal, pipe or file.
    pub fn logs_beside_the_report(&self) -> bool {
        let streams = [fstat(io::stdout()), fstat(io::stderr())];
        let [report, log] = streams.map(|stream| stream.ok().map(|it| (it.st_dev, it.st_ino)));
        report == log
    }

    pub fn log(&self, line: LogLine) {
        self.log_masked(line.finish());
    }

    pub fn annotate(&self, annotation: &Annotation) {
        self.log_masked(annotation.finish());
    }

    pub fn error(&self, error: &RunError) {
        self.end_progress();
        for line in self.redactor.redact(&error.message).expose().lines() {
            self.log(LogLine::new("error: ").text(&line.into()));
        }
    }

    /// Draws a bar on a terminal, from counts and fixed words alone.
    pub fn progress(&self, stage: &'static str, done: usize, total: usize) {
        let bar = self.bar.get_or_init(|| {
            let style =
                ProgressStyle::with_template("{msg:8} [{bar:30}] {pos}/{len} calls, {elapsed}");
            let bar = ProgressBar::new(0)
                .with_style(style.expect("the template is fixed").progress_chars("=> "));
            bar.enable_steady_tick(Duration::from_millis(500));
            bar
        });
        bar.update(|state| {
            state.set_len(total as u64);
            state.set_pos(done as u64);
        });
        bar.set_message(stage);
    }

    pub fn end_progress(&self) {
        if let Some(bar) = self.bar.get().filter(|bar| !bar.is_finished()) {
            bar.finish_and_clear();
        }
    }

    /// Writes text that a renderer has encoded to stdout.
    pub fn report(&self, text: &str) -> Result<(), RunError> {
        self.end_progress();
        // `Stdout` itself reports a write to a bad descriptor as a success.
        let stdout = io::stdout().as_fd().try_clone_to_owned();
        stdout.and_then(|stdout| File::from(stdout).write_all(text.as_bytes())).map_err(|error| {
            RunError::failed(format!("cannot write the report to standard output: {error}"))
        })
    }

    pub fn write_file(&self, path: &Path, text: &str) -> Result<(), RunError> {
        let file = create(path, OFlags::TRUNC);
        file.and_then(|mut file| file.write_all(text.as_bytes()))
            .map_err(|error| RunError::failed(unwritable(path, &error)))
    }

    /// Writes a new file. False, with nothing changed, where something has that name already.
    pub fn create_file(&self, path: &Path, text: &str) -> Result<bool, RunError> {
        match create(path, OFlags::EXCL).and_then(|mut file| file.write_all(text.as_bytes())) {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            Err(error) => Err(RunError::refused(unwritable(path, &error))),
        }
    }

    /// Appends under a lock, so that parallel runs do not tear a line.
    pub fn append_file(&self, path: &Path, text: &str) -> Result<(), RunError> {
        let appended = create(path, OFlags::APPEND).and_then(|mut file| {
            // A file system without locks still keeps one append whole.
            let _ = file.lock();
            file.write_all(text.as_bytes())
        });
        appended.map_err(|error| RunError::failed(unwritable(path, &error)))
    }

    /// Checks that a file can be written, before any tokens are spent. It may create it empty.
    pub fn reserve_file(&self, path: &Path) -> Result<(), RunError> {
        let file = create(path, OFlags::APPEND);
        file.map(drop).map_err(|error| RunError::refused(unwritable(path, &error)))
    }

    fn log_masked(&self, line: String) {
        // A mask starts with a bracket, which can complete a marker, so it is encoded again.
        let line = terminal_text(&self.redactor.redact(&line.into()), usize::MAX) + "\n";
        // A failed write to stderr cannot be reported. The exit code still holds the verdict.
        let write = || drop(io::stderr().write_all(line.as_bytes()));
        match self.bar.get() {
            Some(bar) if !std::thread::panicking() => bar.suspend(write),
            _ => write(),
        }
    }
}

fn unwritable(path: &Path, error: &io::Error) -> String {
    let path = path.display();
    match rustix::io::Errno::from_io_error(error) {
        Some(rustix::io::Errno::LOOP | rustix::io::Errno::NOTDIR) => {
            format!("cannot write {path}: a symlink or a file is in the way; name another path")
        }
        _ => format!("cannot write {path}: {error}"),
    }
}

fn create(path: &Path, how: OFlags) -> io::Result<File> {
    let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
        return Err(io::ErrorKind::IsADirectory.into());
    };
    let flags = how | OFlags::WRONLY | OFlags::CREATE | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(openat(folder(parent)?, name, flags, Mode::from_raw_mode(0o666))?.into())
}

/// Opens a folder, and makes it if need be. The working directory may be a stranger's checkout, so
/// no link below it is followed. Links elsewhere, as `/tmp` is on some systems, are the user's own.
fn folder(path: &Path) -> io::Result<OwnedFd> {
    let flags = OFlags::DIRECTORY | OFlags::CLOEXEC;
    let here = std::env::current_dir().ok();
    let path = here.and_then(|here| path.strip_prefix(here).ok()).unwrap_or(path);
    if path.is_absolute() {
        std::fs::create_dir_all(path)?;
        return Ok(open(path, flags, Mode::empty())?);
    }
    path.iter().try_fold(openat(CWD, ".", flags, Mode::empty())?, |parent, name| {
        match mkdirat(&parent, name, Mode::from_raw_mode(0o777)) {
            Ok(()) | Err(rustix::io::Errno::EXIST) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(openat(&parent, name, flags | OFlags::NOFOLLOW, Mode::empty())?)
    })
}
