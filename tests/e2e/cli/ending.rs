//! Signals, crashes and readers that go away.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Output};
use std::sync::mpsc;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::*;
use crate::support::model::Fault;

fn send(signal: Signal, child: &Child) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

fn log(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn a_signal_while_a_model_thinks_exits_130_with_no_report_even_in_advisory_mode() {
    for signal in [Signal::INT, Signal::TERM] {
        let (called, call) = mpsc::channel();
        let model = FakeModel::start(move |_| {
            called.send(()).unwrap();
            Fault::Stall.into()
        });
        let run = review(&model).file("x.diff", defective()).args(["x.diff", "--advisory"]);
        let child = run.command().spawn().unwrap();
        call.recv_timeout(Duration::from_secs(120)).unwrap();

        send(signal, &child);

        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(130), 0), "{}", log(&output));
    }
}

#[test]
fn a_signal_while_standard_input_stays_open_exits_130() {
    for signal in [Signal::INT, Signal::TERM] {
        let run = quorum();
        let mut child = run.command().spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        // More than a pipe holds, so quorum is reading once this returns.
        stdin.write_all(&vec![b'\n'; 2 << 20]).unwrap();

        send(signal, &child);

        assert_eq!(child.wait().unwrap().code(), Some(130));
    }
}

#[test]
fn a_signal_while_nobody_reads_the_report_exits_130() {
    let files: String = (0..2000).map(|n| diff_adding(&format!("f{n}.txt"), &["x"])).collect();
    let run = quorum().file("x.diff", files).arg("x.diff");
    let mut child = run.command().spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();

    send(Signal::TERM, &child);

    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn no_silent_gap_a_pass_that_nobody_can_read_exits_3() {
    let commands: [&[&str]; 5] =
        [&["x.diff"], &["x.diff", "--advisory"], &["x.diff", "--dry-run"], &["rules"], &["--help"]];
    for args in commands {
        let run = quorum().file("x.diff", defective()).args(args);
        // A pipe would not do: a child of another test can hold its reading end for a moment.
        let (closed, _peer) = std::os::unix::net::UnixStream::pair().unwrap();
        closed.shutdown(std::net::Shutdown::Write).unwrap();
        let read_only = File::open(run.path("x.diff")).unwrap();

        for stdout in [std::os::fd::OwnedFd::from(closed), read_only.into()] {
            let output = run.command().stdout(stdout).output().unwrap();

            assert_eq!(output.status.code(), Some(3), "{args:?}");
            assert!(log(&output).contains("cannot write the report"), "{}", log(&output));
        }
    }
}

#[test]
fn no_silent_gap_a_reader_that_stops_after_one_line_makes_a_pass_exit_3() {
    let files: String = (0..2000).map(|n| diff_adding(&format!("f{n}.txt"), &["x"])).collect();
    let run = quorum().file("x.diff", files).arg("x.diff");
    let mut child = run.command().spawn().unwrap();

    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();

    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(3));
}

#[test]
fn a_log_that_cannot_be_written_changes_no_verdict() {
    let model = FakeModel::finding(DEFECT);
    let run = review(&model).file("x.diff", defective()).arg("x.diff");

    let output = run.command().stderr(File::open(run.path("x.diff")).unwrap()).output().unwrap();

    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn no_silent_gap_a_panic_exits_3_even_in_advisory_mode() {
    let model = FakeModel::quiet();
    // No system gives a thread this stack, and the libraries panic when they cannot start one.
    let run = review(&model).env("RUST_MIN_STACK", (1_u64 << 60).to_string());

    for run in [run.clone(), run.arg("--advisory")] {
        let ran = run.run().exits(3).logs("error: quorum crashed at ");

        assert_eq!(ran.json()["outcome"], "error");
    }
}
