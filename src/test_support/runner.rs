//! Reads a log as GitHub's runner does, and finds the workflow commands in it.

#[derive(Debug, PartialEq)]
pub struct RunnerCommand {
    pub name: String,
    pub properties: Vec<(String, String)>,
    pub data: String,
}

impl RunnerCommand {
    pub fn property(&self, name: &str) -> Option<&str> {
        self.properties.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

/// Any name counts as a command here, known to the runner or not.
pub fn commands(log: &str) -> Vec<RunnerCommand> {
    log.split(['\r', '\n']).filter_map(command).collect()
}

fn command(line: &str) -> Option<RunnerCommand> {
    // The runner compares by collation, which skips these, and joins a mark to the sign before it.
    let skipped = |c: char| {
        (c.is_control() && !c.is_whitespace())
            || matches!(c, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}' | '\u{FEFF}')
    };
    let line: String = line.chars().filter(|&c| !skipped(c)).collect();
    let modern = line.trim_start().strip_prefix("::").and_then(|rest| {
        let (end, _) =
            rest.match_indices("::").find(|(at, _)| !rest[at + 2..].starts_with('\u{301}'))?;
        Some(parsed(&rest[..end], ',', &rest[end + 2..]))
    });
    modern.or_else(|| {
        let (head, data) = line.split_once("##[")?.1.split_once(']')?;
        Some(parsed(head, ';', data))
    })
}

fn parsed(head: &str, between: char, data: &str) -> RunnerCommand {
    let unescaped = |text: &str| text.replace("%0D", "\r").replace("%0A", "\n").replace("%25", "%");
    let (name, properties) = head.split_once(' ').unwrap_or((head, ""));
    let pairs = properties.split(between).filter_map(|pair| pair.split_once('='));
    let property = |(key, value): (&str, &str)| {
        (key.into(), unescaped(&value.replace("%3A", ":").replace("%2C", ",")))
    };
    RunnerCommand {
        name: name.to_lowercase(),
        properties: pairs.map(property).collect(),
        data: unescaped(data),
    }
}
