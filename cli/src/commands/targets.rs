use filterc_targets::{ALL, Spec, Stores};

use crate::exit::Result;
use crate::output::{self, FAINT, PLAIN, Page};
use crate::target::flag;

#[derive(clap::Args)]
pub struct Arguments {
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result {
    if arguments.json {
        return output::print_json(&ALL);
    }
    let mut page = Page::new();
    for spec in ALL {
        page.heading(spec.name);
        page.paragraph(2, &summary(spec));
        let flags: Vec<_> = spec.options.iter().map(|option| flag(option.name)).collect();
        page.wrapped((FAINT, "  options: "), 4, PLAIN, &flags.join(" "));
    }
    page.to_stdout()
}

fn summary(spec: &Spec) -> String {
    let runs = if spec.complete { "the whole language" } else { "what it can do exactly" };
    let stores = match spec.stores {
        Stores::Beside(format) | Stores::Apart(format) => format!("derived data ({format})"),
        _ => "nothing new".to_owned(),
    };
    let needs: String =
        spec.needs.iter().map(|option| format!(" Needs {}.", flag(option))).collect();
    format!("{}. Runs {runs}, and stores {stores}.{needs}", spec.about)
}
