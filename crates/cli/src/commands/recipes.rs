//! `loadsift recipes`.

use loadsift::Recipe;
use serde_json::json;

use crate::console::Console;
use crate::show;

const EXAMPLES: &str = "\
Example:
  loadsift recipes ceemdan-kpca-svm > mine.toml
  loadsift train runs/ --recipe mine.toml -o mine.loadsift";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A built-in recipe to print, or a file to check
    name: Option<String>,
}

pub fn run(args: &Args, console: &Console) -> anyhow::Result<()> {
    let recipes = match &args.name {
        Some(name) => vec![Recipe::find(name)?],
        None => Recipe::built_in().map(Recipe::find).collect::<Result<_, _>>()?,
    };
    if console.json {
        for recipe in &recipes {
            console
                .print_json(&json!({"name": recipe.name, "description": recipe.description, "toml": recipe.source}))?;
        }
    } else if args.name.is_some() {
        console.print_verbatim(recipes[0].source.trim_end())?;
    } else {
        console.print(show::table(&[], recipes.iter().map(|recipe| [&recipe.name, &recipe.description])))?;
    }
    Ok(())
}
