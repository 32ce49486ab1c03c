//! Keeps an interrupted run from exiting 0: a signal exits 130, and a panic on any thread 3.
//!
//! The command has a thread of its own, so the main thread hears a signal even while the command
//! waits for input or computes.

use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{io, thread};

use futures_util::FutureExt;
use quorum::text::LogLine;
use tokio::runtime::{self, Handle};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::oneshot;

use crate::{Context, Output, RunError};

const CRASHED: u8 = 3;
const INTERRUPTED: u8 = 130;
/// After a signal, first the command and then its tasks get this long to kill child processes.
const GRACE: Duration = Duration::from_millis(400);
const STACK_BYTES: usize = 16 << 20;

static PANICKED: AtomicBool = AtomicBool::new(false);

pub fn supervise(context: Context) -> ExitCode {
    let output = context.output.clone();
    log_panics(output.clone());
    match panic::catch_unwind(AssertUnwindSafe(|| run_to_end(context))) {
        Ok(Ok(code)) if !has_crashed() => code,
        Ok(Err(error)) => {
            output.error(&RunError::failed(format!("quorum cannot start: {error}")));
            ExitCode::from(CRASHED)
        }
        _ => ExitCode::from(CRASHED),
    }
}

/// Whether any thread has panicked. The process then exits 3, whatever the command returns.
pub fn has_crashed() -> bool {
    PANICKED.load(Ordering::SeqCst)
}

/// Turns a panic during `work`, on any thread, into an error that a command can still report.
pub async fn caught<T>(work: impl Future<Output = Result<T, RunError>>) -> Result<T, RunError> {
    match AssertUnwindSafe(work).catch_unwind().await {
        Ok(result) if !has_crashed() => result,
        _ => Err(RunError::failed("quorum crashed, so there is no verdict; the log says where")),
    }
}

fn log_panics(output: Output) {
    panic::set_hook(Box::new(move |panic| {
        PANICKED.store(true, Ordering::SeqCst);
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        let message = panic.payload_as_str().unwrap_or_default();
        output.log(
            LogLine::new("error: quorum crashed at ")
                .text(&place.into())
                .words(": ")
                .text(&message.into()),
        );
    }));
}

fn run_to_end(context: Context) -> io::Result<ExitCode> {
    let runtime = runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .thread_stack_size(STACK_BYTES)
        .enable_all()
        .build()?;
    let code = runtime.block_on(watch(context));
    runtime.shutdown_timeout(GRACE);
    code
}

async fn watch(context: Context) -> io::Result<ExitCode> {
    // As PID 1 of a container, a process ignores every signal that it does not handle.
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let (cancel, cancelled) = oneshot::channel::<()>();
    let (finish, mut finished) = oneshot::channel();
    let (runtime, output) = (Handle::current(), context.output.clone());
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let _ = finish.send(runtime.block_on(command(&context, cancelled)));
    })?;
    tokio::select! {
        biased;
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
        code = &mut finished => return Ok(code.unwrap_or(ExitCode::from(CRASHED))),
    }
    drop(cancel);
    // Logged on another thread, since a full pipe would block this one.
    tokio::task::spawn_blocking(move || {
        output.end_progress();
        output.log(LogLine::new("error: interrupted by a signal, so there is no verdict"));
    });
    let _ = tokio::time::timeout(GRACE, finished).await;
    Ok(ExitCode::from(INTERRUPTED))
}

async fn command(context: &Context, cancelled: oneshot::Receiver<()>) -> ExitCode {
    tokio::select! {
        biased;
        _ = cancelled => ExitCode::from(INTERRUPTED),
        result = crate::run(context) => result.unwrap_or_else(|error| {
            context.output.error(&error);
            error.exit_code()
        }),
    }
}
