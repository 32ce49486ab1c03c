//! The causes for which input is refused as a diff.

use crate::diff::MAX_DIFF_BYTES;

/// Why input was not read as a diff. No message quotes the input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DiffError {
    #[error("the diff is over {} MiB; split the change", MAX_DIFF_BYTES >> 20)]
    TooLarge,
    #[error(
        "the input is not a diff: from line {line} on it has no file header and no hunk; \
         pass the output of `git diff` or `diff -u`"
    )]
    NotADiff { line: usize },
    #[error(
        "the input is not a diff: from line {line} on it has a commit's message and no change; \
         git shows the change with `-p`, and that of a merge with `--first-parent`"
    )]
    MessageOnly { line: usize },
    #[error(
        "the input is not a diff: line {line} has NUL bytes, as an archive has, or UTF-16 \
         without a byte order mark; save the diff as UTF-8"
    )]
    NotText { line: usize },
    #[error("it joins a diff in UTF-16 to one that is not; save both as UTF-8")]
    MixedEncodings,
    #[error("its lines end in CR alone; save it with LF or CRLF")]
    LoneCr,
    #[error(
        "line {line} starts a combined diff, of a merge or a conflict; \
         diff against one parent, as `git show --first-parent` does"
    )]
    Combined { line: usize },
    #[error("line {line} is from a diff that is not unified; write it with `diff -u`")]
    NotUnified { line: usize },
    #[error(
        "line {line} says that the mail is encoded; decode it, or apply it and diff the result"
    )]
    EncodedMail { line: usize },
    #[error(
        "line {line} starts a diff that is quoted or indented unlike the rest, or stands beside \
         a graph; remove what stands before its lines"
    )]
    Quoted { line: usize },
    #[error("the file header at line {line} {cause}; regenerate the diff")]
    Header { line: usize, cause: &'static str },
    #[error("the hunk at line {line} {cause}; regenerate the diff")]
    Hunk { line: usize, cause: &'static str },
    #[error(
        "line {line} does not fit the line counts of the hunk at line {hunk}, as when a line is \
         wrapped, edited or lost, or in a word diff; regenerate the diff"
    )]
    Miscounted { line: usize, hunk: usize },
    #[error("line {line} looks like a change but belongs to no hunk; regenerate the diff")]
    StrayLine { line: usize },
}
