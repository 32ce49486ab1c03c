//! Checks a finder's entry against the diff. What cites no line of it is dropped, with a reason.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::listing::{Listings, audience};
use super::reply::FinderEntry;
use super::snippets::ShownSnippet;
use crate::diff::{Anchor, Diff, FileDiff, FileIndex, LineKind, is_refused, unquote};
use crate::report::{Candidate, Description};
use crate::text::{MASK, Untrusted, cut, remove_hidden};

const TITLE_CHARS: usize = 80;
const SUMMARY_CHARS: usize = 500;
const ADVICE_CHARS: usize = 300;
const MAX_LOOK_UPS: usize = 4;
const CATEGORY_CHARS: usize = 80;
const NAME_CHARS: usize = 260;
/// How many trailing components a shortened path may have.
const SHORTENED_DEPTH: usize = 8;
/// In a longer file a quote is looked for in the part alone, or each part would read all the others.
const MAX_LINES_SEARCHED: usize = 20_000;
/// A quote that stands again this much further on in its line may be meant there.
const IN_SIGHT_BYTES: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Dropped {
    NoSuchFile,
    OutsideHunks,
    /// A credential file, or a path outside the repository.
    RefusedPath(String),
}

impl Dropped {
    pub fn reason(&self) -> &'static str {
        match self {
            Self::NoSuchFile => "cited no file of the diff",
            Self::OutsideHunks => "cited a line outside the hunks",
            Self::RefusedPath(_) => "cited a path that quorum never reads",
        }
    }
}

/// What one request showed.
#[derive(Default)]
pub(super) struct Shown {
    pub files: Vec<FileIndex>,
    /// The positions of the lines of each piece.
    pub positions: Vec<(FileIndex, Range<usize>)>,
    /// Files whose unchanged lines are shown beside the hunks.
    pub with_unchanged: Vec<FileIndex>,
    pub snippets: Vec<ShownSnippet>,
    /// For a file of the part, another file from which related code was shown.
    pub related_files: Vec<(FileIndex, Untrusted)>,
    /// The diff and the related code.
    pub code: String,
}

impl Shown {
    /// The identifiers on lines of code. A header starts with a letter, so its path is not among them.
    pub fn identifiers(&self) -> HashSet<&str> {
        let lines = self.code.lines().filter(|line| !line.starts_with(char::is_alphabetic));
        let words = lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
        words.filter(|word| word.starts_with(|c: char| !c.is_numeric())).collect()
    }
}

/// The names by which a finder may cite the files of a diff.
pub(super) struct FileNames {
    exact: HashMap<String, Vec<FileIndex>>,
    shortened: HashMap<String, Vec<FileIndex>>,
}

impl FileNames {
    pub fn new(diff: &Diff, listings: &Listings<'_>) -> Self {
        let mut names = Self { exact: HashMap::new(), shortened: HashMap::new() };
        for (index, file) in diff.files().iter().enumerate() {
            let (path, shown) = (file.path().expose(), listings.shown_path(file.path()));
            if shown != path {
                names.exact.entry(shown).or_default().push(index);
            }
            names.exact.entry(path.to_owned()).or_default().push(index);
            let endings =
                path.rmatch_indices('/').take(SHORTENED_DEPTH).map(|(at, _)| &path[at + 1..]);
            for name in endings.chain(file.renamed_from().map(Untrusted::expose)) {
                names.shortened.entry(name.to_owned()).or_default().push(index);
            }
        }
        names
    }

    pub fn candidate(
        &self,
        claim: &FinderEntry,
        shown: &Shown,
        identifiers: &HashSet<&str>,
        listings: &Listings<'_>,
    ) -> Result<Candidate, Dropped> {
        let in_diff = self.files(listings.diff, &claim.file).and_then(|files| {
            // A series can change a file twice, and the section that the finder read comes first.
            let mut files = files.to_vec();
            files.sort_by_key(|file| shown.files.binary_search(file).is_err());
            let placed = files.iter().filter_map(|&file| place(file, claim, shown, listings));
            placed.min_by_key(|(_, matched)| !matched).ok_or(Dropped::OutsideHunks)
        });
        let (anchor, quote_matched) = in_diff
            .or_else(|dropped| place_at_origin(claim, shown, listings.diff).ok_or(dropped))?;
        let clean = |text: &str, limit| -> Untrusted {
            cut(listings.shown(&remove_hidden(text)).trim(), limit).as_ref().into()
        };
        // A reply in an earlier form has no title, so the summary's first sentence stands in.
        let first_sentence = claim.summary.split(". ").next().unwrap_or_default();
        let title = if claim.title.trim().is_empty() { first_sentence } else { &claim.title };
        let description = Description {
            category: clean(&claim.category, CATEGORY_CHARS),
            title: clean(title.trim().trim_end_matches('.'), TITLE_CHARS),
            summary: clean(&claim.summary, SUMMARY_CHARS),
            advice: clean(&claim.advice, ADVICE_CHARS),
        };
        // PHP writes a variable with `$`, and Ruby a field with `@`.
        let names = claim.look_up.iter().map(|name| name.trim_start_matches(['$', '@']));
        let names = names.filter(|name| identifiers.contains(name)).take(MAX_LOOK_UPS);
        Ok(Candidate {
            severity: claim.severity,
            look_up: names.map(String::from).collect(),
            quote_matched,
            ..Candidate::new(anchor.or_named(&clean(&claim.file, NAME_CHARS)), description)
        })
    }

    fn files(&self, diff: &Diff, cited: &str) -> Result<&[FileIndex], Dropped> {
        let unquoted = unquote(cited.trim());
        let name = unquoted.trim_matches(['`', '\'']);
        let prefixes =
            ["./", "/", "a/", "b/"].into_iter().filter_map(|prefix| name.strip_prefix(prefix));
        let spellings: Vec<_> = [cited, name].into_iter().chain(prefixes).collect();
        let one_path = |files: &&Vec<FileIndex>| {
            let path = |file: &FileIndex| diff.files()[*file].path();
            files.iter().all(|file| path(file) == path(&files[0]))
        };
        let exact = spellings.iter().find_map(|&name| self.exact.get(name));
        let shortened =
            || spellings.iter().find_map(|&name| self.shortened.get(name)).filter(one_path);
        let bare_hunks = || self.exact.get("");
        match exact.or_else(shortened).or_else(bare_hunks) {
            Some(files) => Ok(files),
            None if is_refused(name) => Err(Dropped::RefusedPath(name.to_owned())),
            None => Err(Dropped::NoSuchFile),
        }
    }
}

/// The anchor, and whether the quote stands there.
fn place(
    index: FileIndex,
    claim: &FinderEntry,
    shown: &Shown,
    listings: &Listings<'_>,
) -> Option<(Anchor, bool)> {
    let file = &listings.diff.files()[index];
    let number = u32::try_from(claim.line).unwrap_or(0);
    let cited = file.position_of_new(number).or_else(|| removal_near(file, number));
    let quotes = quotes(&claim.quote);
    let holds = |at: usize, quote: &str| {
        let text = file.line(at).text;
        // `contains` is vectorised, and `find` is not.
        let found = |text: &str| text.contains(quote).then(|| text.find(quote)).flatten();
        // Masking every line again for every claim would cost far more than the search.
        let as_shown = || {
            let (redactor, audience) = (listings.redactor, audience(file));
            let is_altered = quote.contains("U+") || quote.contains(MASK);
            let offset = is_altered.then(|| found(&redactor.show(text, audience)))??;
            Some(redactor.unshown_offset(text, audience, offset))
        };
        Some((at, found(text).or_else(as_shown)?))
    };
    let at_cited = cited.and_then(|at| quotes.iter().find_map(|quote| holds(at, quote)));
    let searched = if file.line_count() <= MAX_LINES_SEARCHED {
        0..file.line_count()
    } else {
        let piece = shown.positions.iter().find(|(file, _)| *file == index);
        piece.map_or(0..0, |(_, positions)| positions.start..positions.end.min(file.line_count()))
    };
    let elsewhere = || {
        quotes.iter().take(2).find_map(|quote| {
            let mut lines = searched.clone().filter_map(|at| holds(at, quote));
            lines.next().filter(|_| lines.next().is_none())
        })
    };
    if let Some((at, focus)) = at_cited.or_else(elsewhere) {
        let rest = listings.redactor.show(&file.line(at).text[focus..], audience(file));
        let far = &rest[rest.ceil_char_boundary(IN_SIGHT_BYTES)..];
        let is_placed = !quotes.iter().any(|quote| far.contains(quote));
        return Some((listings.diff.anchor_line(index, at, focus), is_placed));
    }
    let is_beside_change = |snippet: &ShownSnippet| {
        snippet.origin.file == index
            && snippet.path == *file.path()
            && snippet.lines.contains(&number)
    };
    let supplied =
        shown.with_unchanged.contains(&index) || shown.snippets.iter().any(is_beside_change);
    let at = cited.or_else(|| supplied.then(|| nearest_change(file, number)).flatten())?;
    Some((listings.diff.anchor_line(index, at, 0), false))
}

/// Places a claim about another file's related code on the changed line that brought that code in.
fn place_at_origin(claim: &FinderEntry, shown: &Shown, diff: &Diff) -> Option<(Anchor, bool)> {
    let (cited, number) =
        (claim.file.trim().trim_start_matches("./"), u32::try_from(claim.line).ok()?);
    let is_cited = |it: &&ShownSnippet| it.path.expose() == cited && it.lines.contains(&number);
    let origin = shown.snippets.iter().find(is_cited)?.origin;
    let at = nearest_change(&diff.files()[origin.file], origin.line)?;
    Some((diff.anchor_line(origin.file, at, 0), false))
}

/// Each line of a quote as it stands, and without the number and sign that the listing added.
fn quotes(quote: &str) -> Vec<&str> {
    const MAX_LINES: usize = 10;
    let lines = quote.lines().map(str::trim).filter(|line| !line.is_empty()).take(MAX_LINES);
    let forms = lines.flat_map(|line| {
        let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start();
        [line, unnumbered.strip_prefix(['+', '-']).unwrap_or(unnumbered).trim_start()]
    });
    forms.filter(|form| !form.is_empty()).collect()
}

/// A hunk that only removes has no new line of its own, so a line next to it counts. In a deleted
/// or emptied file any line does.
fn removal_near(file: &FileDiff, number: u32) -> Option<usize> {
    let emptied = file.lines().all(|(_, line)| line.kind == LineKind::Removed && line.new <= 1);
    if emptied && file.line_count() > 0 {
        return file.position_of_old(number).or(Some(0));
    }
    let removals = file
        .hunks()
        .iter()
        .filter(|hunk| hunk.lines.clone().all(|at| file.line(at).kind != LineKind::Added));
    removals.flat_map(|hunk| hunk.lines.clone()).find(|&at| {
        let line = file.line(at);
        line.kind == LineKind::Removed && (line.new.saturating_sub(1)..=line.new).contains(&number)
    })
}

fn nearest_change(file: &FileDiff, number: u32) -> Option<usize> {
    let changed = file.lines().filter(|(_, line)| line.kind != LineKind::Context);
    let nearest =
        changed.min_by_key(|(_, line)| (line.new.abs_diff(number), line.kind == LineKind::Removed));
    nearest.map(|(at, _)| at)
}
