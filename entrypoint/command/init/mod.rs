//! `quorum init`: writes the files that set a repository up, and says what is left to do.
//! It changes no file that exists, and writes nothing unless the settings would work.

mod forge;
mod model;

use std::path::Path;
use std::process::ExitCode;

use crate::{Context, RunError};
use forge::Forge;
use model::ModelFlags;

#[derive(clap::Args)]
pub struct InitArgs {
    /// Where the repository is hosted
    #[arg(long, default_value = "github", ignore_case = true)]
    forge: Forge,
    /// The quorum that CI runs: the Action as OWNER/NAME@REF, or for GitLab the image
    #[arg(long, value_name = "REFERENCE")]
    from: Option<String>,
    #[command(flatten)]
    model: ModelFlags,
}

pub async fn run(args: &InitArgs, context: &Context) -> Result<ExitCode, RunError> {
    at_the_root()?;
    let (forge, from) = (args.forge, args.from.as_deref().map(str::trim));
    let mut files = forge.jobs(from)?;
    files.push((forge.config(), args.model.config(forge.config(), context).await?));
    for (path, text) in files {
        context.output.report(&match context.output.create_file(Path::new(path), &text)? {
            true => format!("Wrote {path}\n"),
            false => {
                format!("Kept {path}, which exists. For a new one, move it and run this again.\n")
            }
        })?;
    }
    let steps = (1..).zip(forge.steps(args.model.key(), from.is_some()));
    let steps: String = steps.map(|(number, step)| format!("{number}. {step}\n")).collect();
    context.output.report(&format!("\nWhat remains:\n{steps}")).map(|()| ExitCode::SUCCESS)
}

/// A config that `quorum init` may have written in this repository, as a path from here. It is not
/// opened, since the checkout may be a stranger's.
pub fn existing_config() -> Option<String> {
    let here = std::env::current_dir().unwrap_or_default();
    let depth = here.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
    let paths = [Forge::Github, Forge::Gitlab].map(|forge| "../".repeat(depth) + forge.config());
    paths.into_iter().find(|path| Path::new(path).exists())
}

/// Refuses a folder below the repository's root, where a forge would ignore the files.
fn at_the_root() -> Result<(), RunError> {
    let here = std::env::current_dir().unwrap_or_default();
    match here.ancestors().find(|folder| folder.join(".git").exists()) {
        Some(root) if root != here => Err(RunError::refused(format!(
            "run quorum init in the repository's root, which is {}",
            root.display()
        ))),
        _ => Ok(()),
    }
}
