//! Fits sections into a number of bytes. Only whole items are left out, so no fence stays open.

use crate::text::Markdown;

const CUT_NOTE: &str =
    "\n**This report was cut to fit.** The JSON result and the log hold the rest.\n\n";
/// The most items of one section. The JSON result holds them all.
const MAX_ITEMS: usize = 200;

/// When not everything fits, earlier variants are kept first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Priority {
    Verdict,
    /// What decides the verdict: blocking findings and gaps.
    Cause,
    Finding,
    Detail,
}

/// A run of items. Its opening and closing are shown only if an item is.
pub(super) struct Section {
    priority: Priority,
    opening: Markdown,
    items: Vec<Markdown>,
    total: usize,
    closing: &'static str,
}

impl Section {
    pub fn new(
        priority: Priority,
        opening: Markdown,
        mut items: impl ExactSizeIterator<Item = Markdown>,
    ) -> Self {
        let total = items.len();
        Self {
            priority,
            opening,
            items: items.by_ref().take(MAX_ITEMS).collect(),
            total,
            closing: "\n",
        }
    }

    pub fn single(priority: Priority, item: Markdown) -> Self {
        Self { closing: "", ..Self::new(priority, Markdown::default(), [item].into_iter()) }
    }

    /// Folded away behind `title`, which must hold no untrusted text: backticks mean nothing there.
    pub fn collapsed(mut self, title: &Markdown) -> Self {
        let mut opening = Markdown::default();
        opening.markup("<details><summary>").append(title).markup("</summary>\n\n");
        opening.append(&self.opening);
        self.opening = opening;
        self.closing = "\n</details>\n\n";
        self
    }

    fn omitted_note(&self, shown: usize) -> Markdown {
        let mut rest = Markdown::default();
        if shown < self.total {
            rest.markup("\nAnd ").number((self.total - shown) as u64).markup(" more.\n");
        }
        rest
    }
}

pub(super) struct Page {
    pub body: Markdown,
    /// The first priority that lost an item for want of room.
    pub cut_at: Option<Priority>,
}

pub(super) fn fit(sections: &[Section], limit: usize) -> Page {
    let (mut shown, mut cut_at) = choose(sections, limit);
    if cut_at.is_some() {
        (shown, cut_at) = choose(sections, limit.saturating_sub(CUT_NOTE.len()));
    }
    let mut body = Markdown::default();
    for (section, shown) in sections.iter().zip(shown).filter(|(_, shown)| *shown > 0) {
        body.append(&section.opening);
        section.items[..shown].iter().fold(&mut body, |body, item| body.append(item));
        body.append(&section.omitted_note(shown)).markup(section.closing);
    }
    if cut_at.is_some() && CUT_NOTE.len() <= limit {
        body.markup(CUT_NOTE);
    }
    Page { body, cut_at }
}

/// How many items of each section fit. Sections of one priority take turns.
fn choose(sections: &[Section], mut room: usize) -> (Vec<usize>, Option<Priority>) {
    let turns = sections.iter().enumerate().flat_map(|(index, section)| {
        (0..section.items.len()).map(move |item| (section.priority, item, index))
    });
    let mut turns: Vec<_> = turns.collect();
    turns.sort_unstable();
    let mut shown = vec![0; sections.len()];
    let mut cut_at = None;
    for (priority, item, index) in turns {
        let section = &sections[index];
        let mut size = section.items[item].len();
        if item == 0 {
            let rest = if section.total > 1 { section.omitted_note(0).len() } else { 0 };
            size += section.opening.len() + rest + section.closing.len();
        }
        if shown[index] == item && size <= room && cut_at.is_none_or(|cut| cut == priority) {
            room -= size;
            shown[index] += 1;
        } else {
            cut_at.get_or_insert(priority);
        }
    }
    (shown, cut_at)
}
