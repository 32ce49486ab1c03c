//! `install-script`: code that runs when a package is installed, before anyone chose to use it.

use serde_json::Value;

use super::site::{Site, report_new};
use super::{Family, Hit, Rule, Scan, View, file_name};
use crate::report::Severity;

const ID: &str = "install-script";

const NPM_HOOKS: &[&str] = &["preinstall", "install", "postinstall", "prepare"];
const COMPOSER_HOOKS: &[&str] =
    &["pre-install-cmd", "post-install-cmd", "pre-update-cmd", "post-update-cmd"];

pub(super) struct InstallScript;

impl Family for InstallScript {
    fn rules(&self) -> Vec<Rule> {
        vec![Rule {
            id: ID.into(),
            severity: Severity::High,
            category: "CWE-829".into(),
            title: "A new hook that runs on installation".into(),
            finds: "A new or changed `preinstall`, `install` or `postinstall` script in \
                `package.json`, an install or update script in `composer.json`, an install command \
                that `setup.py` overrides, and a `.pth` file that runs code. npm's `prepare`, \
                which does not run for a package from the registry, is at most `low`."
                .into(),
            why: "The hook runs on the machine of everyone who installs the package, and in CI, \
                with their credentials."
                .into(),
            remedy: "Do the work when the package is built or first used. If the hook is needed, \
                read all that it runs."
                .into(),
        }]
    }

    fn check(&self, scan: &mut Scan<'_>) {
        let file = scan.file;
        let name = file_name(scan.path());
        let hooks = match name {
            "package.json" => NPM_HOOKS,
            "composer.json" => COMPOSER_HOOKS,
            "setup.py" => {
                return report_new(
                    scan,
                    &overrides(&View::before(file)),
                    overrides(&View::after(file)),
                );
            }
            _ if name.ends_with(".pth") => {
                for (at, _) in file.added().filter(|(_, line)| {
                    line.text.trim_start_matches('\u{FEFF}').starts_with("import")
                }) {
                    scan.report(Hit::line(ID, at, "Python runs this line every time it starts."));
                }
                return;
            }
            _ => return,
        };
        report_new(scan, &scripts(&View::before(file), hooks), scripts(&View::after(file), hooks));
    }
}

fn scripts(view: &View<'_>, hooks: &[&str]) -> Vec<Site> {
    let site = |hook: &str, line: u32, command: &Value| {
        let summary = format!("The {hook} script runs when the package is installed.");
        Site::new(ID, line, format!("{hook} {command}"), summary)
            .at_most((hook == "prepare").then_some(Severity::Low))
    };
    // What the lines say: all there is of a hunk, and the place of a hook in a whole file.
    let written = view.numbered_lines().filter_map(|(number, line)| {
        let (key, rest) = line.trim().strip_prefix('"')?.split_once('"')?;
        let value = rest.trim_start().strip_prefix(':')?.trim_end_matches(',');
        let hook = *hooks.iter().find(|hook| **hook == key)?;
        Some((hook, number, serde_json::from_str(value).unwrap_or(Value::Null)))
    });
    let Some(manifest) =
        view.whole_text().and_then(|text| serde_json::from_str::<Value>(&text).ok())
    else {
        // There is a package named `install`.
        let is_version = |value: &Value| {
            value.as_str().is_some_and(|text| {
                text.trim_start_matches(['^', '~']).starts_with(|c: char| c.is_ascii_digit())
            })
        };
        let commands = written.filter(|(_, _, value)| !is_version(value));
        return commands.map(|(hook, number, command)| site(hook, number, &command)).collect();
    };
    let written: Vec<_> = written.collect();
    let parsed = hooks.iter().filter_map(|&hook| {
        let command = manifest.get("scripts")?.get(hook)?;
        let place = written
            .iter()
            .rfind(|(name, _, value)| *name == hook && (value == command || value.is_null()));
        Some(site(hook, place.map_or(1, |(_, number, _)| *number), command))
    });
    parsed.collect()
}

/// `class PostInstall(install):`
fn overrides(view: &View<'_>) -> Vec<Site> {
    let sites = view.numbered_lines().filter_map(|(number, line)| {
        let (_, bases) = line.trim_start().strip_prefix("class ")?.split_once('(')?;
        let base =
            bases.split([')', ',']).next()?.rsplit('.').next()?.trim().trim_start_matches('_');
        let summary = format!("This class replaces the {base} command, which pip runs.");
        ["install", "develop", "egg_info"]
            .contains(&base)
            .then(|| Site::new(ID, number, base, summary))
    });
    sites.collect()
}
