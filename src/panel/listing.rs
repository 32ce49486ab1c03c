//! A file's change as a model sees it: numbered, masked, with hidden characters shown.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use super::profile::Profile;
use crate::context::skeleton;
use crate::diff::{Diff, FileDiff, FileIndex, LineKind, Mode, kind};
use crate::model::token_bound;
use crate::syntax::{Parsed, blank_comments};
use crate::text::{Audience, Redactor, Untrusted, cut};

const HUNK_MARK: &str = "@@\n";
const ELLIPSIS: &str = "...";
/// An enormous line is held in rows of this size, so that a part can end inside it.
const ROW_BYTES: usize = 256;
/// A line's number, sign and line end.
const LINE_OVERHEAD: usize = 7;
const PATH_CHARS: usize = 300;
/// The most that starting and ending inside a line adds: a line number, a sign and two ellipses.
const CUT_COST: usize = 20;

/// Turns a lock file into its changed records, each with the position of one of its lines.
pub type Compactor = fn(&FileDiff) -> Option<Vec<(usize, String)>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum View {
    AsWritten,
    WithoutComments,
}

impl View {
    pub fn of(without_comments: bool) -> Self {
        if without_comments { Self::WithoutComments } else { Self::AsWritten }
    }
}

/// How the lines of this file are masked for a model.
pub(super) fn audience(file: &FileDiff) -> Audience {
    let holds_logins = kind::is_credential(file.path().expose());
    if holds_logins { Audience::ModelOnCredentialFile } else { Audience::Model }
}

fn is_deleted_data(file: &FileDiff) -> bool {
    let bytes = || file.lines().map(|(_, line)| line.text.len()).sum();
    file.after().is_none() && kind::is_data(file.path().expose(), bytes())
}

/// Each listing is made once, and shared by all profiles.
pub(super) struct Listings<'a> {
    pub diff: &'a Diff,
    pub parsed: &'a Parsed,
    pub redactor: &'a Redactor,
    compactor: Compactor,
    part_bytes: usize,
    made: Vec<[OnceLock<Box<Listing>>; 2]>,
    commented: Vec<OnceLock<bool>>,
}

/// Rows of text. A request shows a run of them under the file's header.
#[derive(Default)]
pub(super) struct Listing {
    header: String,
    text: String,
    rows: Vec<ListingRow>,
    positions: usize,
    /// It holds unchanged lines beyond the hunks, so it needs no related code from its own file.
    pub has_unchanged: bool,
    /// It names the file and shows none of its lines.
    pub named_only: bool,
}

#[derive(Clone, Copy)]
struct ListingRow {
    end: u32,
    /// The token bound of all rows up to and with this one.
    cost: u32,
    /// The position of the hunk line that this row shows, or of the next one.
    position: u32,
    /// The row in which this row's line starts.
    first: u32,
}

impl<'a> Listings<'a> {
    pub fn new(
        diff: &'a Diff,
        parsed: &'a Parsed,
        redactor: &'a Redactor,
        compactor: Compactor,
        part_bytes: usize,
    ) -> Self {
        let made = diff.files().iter().map(|_| Default::default()).collect();
        let commented = vec![OnceLock::new(); diff.files().len()];
        Self { diff, parsed, redactor, compactor, part_bytes, made, commented }
    }

    pub fn get(&self, file: FileIndex, view: View) -> &Listing {
        self.made[file][view as usize]
            .get_or_init(|| Box::new(self.make(&self.diff.files()[file], view)))
    }

    /// Whether the two views differ. Each part of a file asks.
    pub fn has_comments(&self, file: FileIndex) -> bool {
        let text = |view| &self.get(file, view).text;
        *self.commented[file].get_or_init(|| text(View::AsWritten) != text(View::WithoutComments))
    }

    /// One line of untrusted text, fit for a request.
    pub fn shown<'t>(&self, line: &'t str) -> Cow<'t, str> {
        self.redactor.show(line, Audience::Model)
    }

    /// The profile's guidelines that apply to any of these files.
    pub fn guidelines(&self, profile: &Profile, files: &[FileIndex]) -> String {
        let paths = files.iter().map(|&file| self.diff.files()[file].path().expose());
        self.shown_lines(&profile.guidelines_for(paths))
    }

    pub fn shown_lines(&self, text: &str) -> String {
        text.lines().map(|line| format!("{}\n", self.shown(line))).collect()
    }

    pub fn shown_path(&self, path: &Untrusted) -> String {
        cut(&self.shown(path.expose()), PATH_CHARS).into_owned()
    }

    fn make(&self, file: &FileDiff, view: View) -> Listing {
        let mut listing = Listing {
            header: self.header(file),
            positions: file.line_count(),
            ..Listing::default()
        };
        if is_deleted_data(file) {
            listing.push(0, &format!("note: {} lines of data, not shown\n", file.line_count()));
            return Listing { named_only: true, ..listing };
        }
        let audience = audience(file);
        let shown = |text| self.redactor.show(text, audience);
        if let Some(mut records) = (self.compactor)(file).filter(|records| !records.is_empty()) {
            listing
                .header
                .push_str("note: a lock file, shown as one line for each changed record\n");
            records.sort_by_key(|&(at, _)| at);
            for (at, record) in &records {
                listing.push(*at, &numbered(file, *at, &self.shown(record)));
            }
            return listing;
        }
        listing.rows.reserve_exact(file.line_count() + file.hunks().len());
        let blanked = (view == View::WithoutComments).then(|| blank_comments(self.parsed, file));
        let path = file.path().expose();
        let judged_whole =
            kind::is_manifest(path) || kind::is_dockerfile(path) || kind::is_ci(path);
        let unchanged = file.new_text().filter(|_| judged_whole && blanked.is_none());
        listing.has_unchanged = unchanged.is_some();
        let unchanged = unchanged.map(|text| self.unchanged_lines(file, text));
        let mut unchanged = unchanged.into_iter().flatten().peekable();
        // The new-file line that would follow the last row with nothing left out between them.
        let mut next = None;
        let mut push = |at: usize, lines: Range<u32>, row: String| {
            if next.replace(lines.end).is_some_and(|next| next != lines.start) {
                listing.push(at, HUNK_MARK);
            }
            listing.push(at, &row);
        };
        for (at, line) in file.lines() {
            while let Some((number, text)) = unchanged.next_if(|&(number, _)| number < line.new) {
                push(at, number..number + 1, format!("{number}  {}\n", shown(text)));
            }
            let text = blanked.as_ref().map_or(line.text, |lines| &lines[at]);
            let end = line.new.saturating_add(u32::from(line.kind != LineKind::Removed));
            push(at, line.new..end, numbered(file, at, &shown(text)));
        }
        for (number, text) in unchanged {
            push(file.line_count(), number..number + 1, format!("{number}  {}\n", shown(text)));
        }
        listing.text.shrink_to_fit();
        listing
    }

    /// The lines outside the hunks to show: all where they fit in one part, and else the skeleton.
    fn unchanged_lines<'t>(&self, file: &FileDiff, text: &'t str) -> Vec<(u32, &'t str)> {
        let cost = |line: &str| token_bound(line) + LINE_OVERHEAD;
        let in_hunks: usize = file.lines().map(|(_, line)| cost(line.text)).sum();
        let room = self.part_bytes.saturating_sub(in_hunks + token_bound(&self.header(file)));
        let lines = (1..).zip(text.lines());
        let mut lines: Vec<_> =
            lines.filter(|&(at, _)| file.position_of_new(at).is_none()).collect();
        if lines.iter().map(|(_, line)| cost(line)).sum::<usize>() > room {
            let kept = skeleton(file, text, room.max(self.part_bytes / 4));
            lines.retain(|(number, _)| kept.contains(number));
        }
        lines
    }

    fn header(&self, file: &FileDiff) -> String {
        let name =
            if file.path().is_empty() { "unnamed".into() } else { self.shown_path(file.path()) };
        let mut header = format!("file: {name}\n");
        if let Some(old) = file.renamed_from() {
            header += &format!("note: it was named {}\n", self.shown_path(old));
        }
        header += match (file.before(), file.after().map(|after| after.mode)) {
            (_, Some(Mode::Symlink)) => "note: a symbolic link, shown as its target\n",
            (_, Some(Mode::Submodule)) => "note: a submodule\n",
            (_, None) => "note: deleted\n",
            (None, _) => "note: new\n",
            _ => "",
        };
        header
    }
}

fn numbered(file: &FileDiff, at: usize, text: &str) -> String {
    let line = file.line(at);
    match line.kind {
        LineKind::Removed => format!("-{text}\n"),
        kind => format!("{} {}{text}\n", line.new, kind.sign()),
    }
}

impl Listing {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// The token bound of [`Listing::show`] for these rows, or a little more.
    pub fn cost(&self, rows: Range<usize>) -> usize {
        let cut =
            if self.starts_line(rows.start) && self.starts_line(rows.end) { 0 } else { CUT_COST };
        token_bound(&self.header) + cut + self.cost_before(rows.end) - self.cost_before(rows.start)
    }

    pub fn show(&self, rows: Range<usize>, out: &mut String) {
        out.push_str(&self.header);
        if !self.starts_line(rows.start) {
            let first = self.row_text(self.rows[rows.start].first as usize);
            let label =
                first.find(' ').filter(|_| !first.starts_with('-')).map_or(1, |space| space + 2);
            out.push_str(&first[..label]);
            out.push_str(ELLIPSIS);
        }
        out.push_str(&self.text[self.offset(rows.start)..self.offset(rows.end)]);
        if !self.starts_line(rows.end) {
            out.push_str(ELLIPSIS);
            out.push('\n');
        }
    }

    /// The positions that count as read once these rows were read.
    pub fn positions(&self, rows: Range<usize>) -> Range<usize> {
        let position = |row: usize| match self.rows.get(row) {
            Some(_) if row == 0 => 0,
            Some(row) => row.position as usize,
            None => self.positions,
        };
        position(rows.start)..position(rows.end)
    }

    /// The rows that show the lines at these positions.
    pub fn rows_at(&self, positions: Range<usize>) -> Range<usize> {
        let row = |position| self.rows.partition_point(|row| (row.position as usize) < position);
        row(positions.start)..row(positions.end)
    }

    /// The row in which the line at this position starts, or the nearest row.
    pub fn row_of(&self, position: usize) -> usize {
        let last = self.rows_at(position..position + 1).end.saturating_sub(1);
        self.rows.get(last).map_or(0, |row| row.first as usize)
    }

    /// Also true for the end of the listing.
    pub fn starts_line(&self, row: usize) -> bool {
        self.rows.get(row).is_none_or(|found| found.first as usize == row)
    }

    /// Also true for the end of the listing.
    pub fn starts_hunk(&self, row: usize) -> bool {
        row == self.len() || (self.starts_line(row) && self.row_text(row) == HUNK_MARK)
    }

    fn push(&mut self, position: usize, mut line: &str) {
        let first = self.rows.len() as u32;
        while !line.is_empty() {
            let (row, rest) = line.split_at(line.floor_char_boundary(ROW_BYTES));
            let cost = (self.cost_before(self.len()) + token_bound(row)) as u32;
            self.text.push_str(row);
            self.rows.push(ListingRow {
                end: self.text.len() as u32,
                cost,
                position: position as u32,
                first,
            });
            line = rest;
        }
    }

    fn row_text(&self, row: usize) -> &str {
        &self.text[self.offset(row)..self.offset(row + 1)]
    }

    fn offset(&self, row: usize) -> usize {
        row.checked_sub(1).map_or(0, |before| self.rows[before].end as usize)
    }

    fn cost_before(&self, row: usize) -> usize {
        row.checked_sub(1).map_or(0, |before| self.rows[before].cost as usize)
    }
}
