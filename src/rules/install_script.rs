//! `install-script`: code that runs when a package is installed, before anyone chose to use it.

use serde_json::Value;

use super::occurrence::{Occurrence, report_new};
use super::{Family, FileSide, Hit, Rule, Scan, file_name};
use crate::report::Severity;

const ID: &str = "install-script";

const NPM_HOOKS: &[&str] = &["preinstall", "install", "postinstall", "prepare"];
const COMPOSER_HOOKS: &[&str] =
    &["pre-install-cmd", "post-install-cmd", "pre-update-cmd", "post-update-cmd"];

/// Commands by which a development tool prepares its own files. Any other command may run
/// anything, so this is a list of what is known and not of what is dangerous.
#[rustfmt::skip]
const TOOL_SETUPS: &[&str] = &[
    "nuxt prepare", "nuxi prepare", "nuxt-module-build prepare", "nitro prepare", "wxt prepare",
    "quasar prepare", "svelte-kit sync", "astro sync", "next typegen", "react-router typegen",
    "next telemetry disable", "remix setup node", "prisma generate", "panda codegen",
    "graphql-codegen", "fumadocs-mdx", "max setup", "umi setup", "ngcc", "tsc", "husky",
    "husky install", "simple-git-hooks", "lefthook install", "patch-package", "ts-patch install",
    "electron-builder install-app-deps", "electron-rebuild", "playwright install",
    "cypress install", "lerna bootstrap", "manypkg check", "jetify", "only-allow pnpm",
    "only-allow yarn", "only-allow npm", "only-allow bun", "is-ci", "true", "exit 0", "echo ''",
];
/// The setups that also take paths or names and do not run them, and how many.
const SETUPS_WITH_VALUES: [(&str, usize); 6] = [
    ("prisma generate", 2),
    ("husky", 1),
    ("husky install", 1),
    ("tsc", 2),
    ("patch-package", 1),
    ("playwright install", 3),
];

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
                which does not run for a package from the registry, and a hook that only runs a \
                well-known tool's own setup, such as `nuxt prepare` or `husky`, are at most `low`."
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
                    &overrides(&FileSide::before(file)),
                    overrides(&FileSide::after(file)),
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
        report_new(
            scan,
            &scripts(&FileSide::before(file), hooks),
            scripts(&FileSide::after(file), hooks),
        );
    }
}

fn scripts(side: &FileSide<'_>, hooks: &[&str]) -> Vec<Occurrence> {
    let occurrence = |hook: &str, line: u32, command: &Value| {
        let summary = format!("The {hook} script runs when the package is installed.");
        Occurrence::new(ID, line, format!("{hook} {command}"), summary).at_most(
            (hook == "prepare" || command.as_str().is_some_and(is_tool_setup))
                .then_some(Severity::Low),
        )
    };
    // Hooks as found line by line. A hunk offers no more, and a parsed file gets its lines from these.
    let written = side.numbered_lines().filter_map(|(number, line)| {
        let (key, rest) = line.trim().strip_prefix('"')?.split_once('"')?;
        let value = rest.trim_start().strip_prefix(':')?.trim_end_matches(',');
        let hook = *hooks.iter().find(|hook| **hook == key)?;
        Some((hook, number, serde_json::from_str(value).unwrap_or(Value::Null)))
    });
    let Some(manifest) =
        side.whole_text().and_then(|text| serde_json::from_str::<Value>(&text).ok())
    else {
        // There is a package named `install`.
        let is_version = |value: &Value| {
            value.as_str().is_some_and(|text| {
                text.trim_start_matches(['^', '~']).starts_with(|c: char| c.is_ascii_digit())
            })
        };
        let commands = written.filter(|(_, _, value)| !is_version(value));
        return commands
            .map(|(hook, number, command)| occurrence(hook, number, &command))
            .collect();
    };
    let written: Vec<_> = written.collect();
    let parsed = hooks.iter().filter_map(|&hook| {
        let command = manifest.get("scripts")?.get(hook)?;
        let place = written
            .iter()
            .rfind(|(name, _, value)| *name == hook && (value == command || value.is_null()));
        Some(occurrence(hook, place.map_or(1, |(_, number, _)| *number), command))
    });
    parsed.collect()
}

/// Whether a script holds only [`TOOL_SETUPS`].
fn is_tool_setup(script: &str) -> bool {
    let parts = script.split("&&").flat_map(|part| part.split("||"));
    parts.flat_map(|part| part.split([';', '\n'])).all(is_setup_command)
}

fn is_setup_command(command: &str) -> bool {
    let is_flag = |word: &str| {
        word.starts_with('-') && word.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-')
    };
    let is_local_value = |word: &str| {
        let value = word.split_once('=').filter(|(flag, _)| is_flag(flag)).map_or(word, |it| it.1);
        !value.starts_with('/')
            && !value.contains("..")
            && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"./_-".contains(&byte))
    };
    let command = command.split_whitespace().filter(|word| !is_flag(word));
    let command = command.collect::<Vec<_>>().join(" ");
    let runners = ["npx ", "pnpm exec ", "bunx "];
    let tool = runners.iter().find_map(|runner| command.strip_prefix(runner)).unwrap_or(&command);
    TOOL_SETUPS.contains(&tool)
        || SETUPS_WITH_VALUES.iter().any(|&(setup, most)| {
            let values = tool.strip_prefix(setup).and_then(|rest| rest.strip_prefix(' '));
            values.is_some_and(|it| {
                it.split(' ').count() <= most && it.split(' ').all(is_local_value)
            })
        })
}

/// The classes of `setup.py` that replace a command of pip's, as in `class PostInstall(install):`.
fn overrides(side: &FileSide<'_>) -> Vec<Occurrence> {
    let occurrences = side.numbered_lines().filter_map(|(number, line)| {
        let (_, bases) = line.trim_start().strip_prefix("class ")?.split_once('(')?;
        let base =
            bases.split([')', ',']).next()?.rsplit('.').next()?.trim().trim_start_matches('_');
        let summary = format!("This class replaces the {base} command, which pip runs.");
        ["install", "develop", "egg_info"]
            .contains(&base)
            .then(|| Occurrence::new(ID, number, base, summary))
    });
    occurrences.collect()
}
