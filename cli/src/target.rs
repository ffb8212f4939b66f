//! The registry's targets and options, as names and flags of the command line.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};
use filterc_targets::options::{COLUMNS, Fields, OptionKind, OptionSpec, PAYLOAD_KEY, SCHEMA};
use filterc_targets::{ALL, OptionError, Options, Target};
use serde_json::Value;

use crate::exit::{Result, Stop};
use crate::input;

pub fn names() -> PossibleValuesParser {
    PossibleValuesParser::new(ALL.iter().map(|spec| PossibleValue::new(spec.name).help(spec.about)))
}

pub fn flag(option: &str) -> String {
    format!("--{}", option.replace('_', "-"))
}

/// The flags that were given, of all that any target takes.
pub struct TargetFlags(Vec<(&'static OptionSpec, Given)>);

/// `--payload-key` also says where the metadata lies in a file of documents.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reads {
    OnlyFilter,
    Documents,
}

enum Given {
    Value(Value),
    File(PathBuf),
}

/// The flags with their files read, each once, since it may be a pipe.
pub struct TargetOptions<'a> {
    flags: &'a TargetFlags,
    values: Vec<(&'static str, Value)>,
}

fn every_option() -> Vec<&'static OptionSpec> {
    let mut every = Vec::new();
    for option in ALL.iter().flat_map(|spec| spec.options) {
        if !every.contains(&option) {
            every.push(option);
        }
    }
    every
}

fn takers(option: &str) -> Vec<&'static str> {
    ALL.iter().filter(|spec| spec.takes(option)).map(|spec| spec.name).collect()
}

fn argument(option: &OptionSpec) -> Arg {
    let help = match takers(option.name) {
        takers if takers.len() == ALL.len() => option.help.to_owned(),
        takers if *option == PAYLOAD_KEY => {
            format!("{} (documents that are read, {})", option.help, takers.join(", "))
        }
        takers => format!("{} ({})", option.help, takers.join(", ")),
    };
    let argument = Arg::new(option.name)
        .long(option.name.replace('_', "-"))
        .help(help)
        .help_heading("Target options");
    match option.kind {
        OptionKind::Name { default } => argument.value_name("NAME").default_value(default),
        OptionKind::Number { min, max, default } => argument
            .value_name("N")
            .value_parser(value_parser!(u16).range(i64::from(min)..=i64::from(max)))
            .default_value(default.to_string()),
        OptionKind::Choice { words } => argument
            .value_name("WORD")
            .value_parser(words.to_vec())
            .default_value(words.first().copied()),
        OptionKind::File => argument.value_name("FILE").value_parser(value_parser!(PathBuf)),
        _ => argument.action(ArgAction::SetTrue),
    }
}

fn given(OptionSpec { name, kind, .. }: &OptionSpec, matches: &ArgMatches) -> Option<Given> {
    if matches.value_source(name) != Some(ValueSource::CommandLine) {
        return None;
    }
    Some(match kind {
        OptionKind::Name { .. } | OptionKind::Choice { .. } => {
            Given::Value(matches.get_one::<String>(name)?.as_str().into())
        }
        OptionKind::Number { .. } => Given::Value((*matches.get_one::<u16>(name)?).into()),
        OptionKind::File => Given::File(matches.get_one::<PathBuf>(name)?.clone()),
        _ => Given::Value(true.into()),
    })
}

impl Args for TargetFlags {
    fn augment_args(command: Command) -> Command {
        command.args(every_option().into_iter().map(argument))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for TargetFlags {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let with_value = |option| Some((option, given(option, matches)?));
        Ok(Self(every_option().into_iter().filter_map(with_value).collect()))
    }

    fn update_from_arg_matches(
        &mut self,
        matches: &ArgMatches,
    ) -> std::result::Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl TargetFlags {
    pub fn files(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        self.0.iter().filter_map(|(option, given)| match given {
            Given::File(path) => Some((option.name, path.as_path())),
            Given::Value(_) => None,
        })
    }

    /// Reads the flags for these targets, and objects to one that none of them takes.
    pub fn read(&self, targets: &[&str], reads: Reads) -> Result<TargetOptions<'_>> {
        let mut values = Vec::new();
        for (option, given) in &self.0 {
            let takers = takers(option.name);
            let describes_fields = **option == SCHEMA
                || (**option == COLUMNS && targets.is_empty())
                || (**option == PAYLOAD_KEY && reads == Reads::Documents);
            if !describes_fields && !targets.iter().any(|target| takers.contains(target)) {
                let takers = takers.join(", ");
                return Err(Stop::Input(format!(
                    "{} is only for --target {takers}",
                    flag(option.name)
                )));
            }
            values.push(match given {
                Given::Value(value) => (option.name, value.clone()),
                Given::File(path) => (option.name, input::text(path)?.into()),
            });
        }
        Ok(TargetOptions { flags: self, values })
    }
}

impl TargetOptions<'_> {
    pub fn open(&self, name: &str) -> Result<Target> {
        let known = filterc_targets::find(name).map(|spec| spec.options).unwrap_or_default();
        Target::open(name, self.among(known)).map_err(|error| self.blame(error))
    }

    /// What the flags say that the documents' fields hold.
    pub fn fields(&self) -> Result<Fields> {
        let options = self.among(&[SCHEMA, COLUMNS]).check(&[SCHEMA, COLUMNS]);
        options.and_then(|options| options.read()).map_err(|error| self.blame(error))
    }

    /// The table for set-up statements to name.
    pub fn table(&self) -> &str {
        self.text("table").unwrap_or("documents")
    }

    pub fn payload_key(&self) -> Option<&str> {
        self.text(PAYLOAD_KEY.name)
    }

    fn text(&self, option: &str) -> Option<&str> {
        self.values.iter().find(|(name, _)| *name == option)?.1.as_str()
    }

    fn among(&self, known: &[OptionSpec]) -> Options {
        let mut options = Options::new();
        for (name, value) in &self.values {
            if known.iter().any(|option| option.name == *name) {
                options = options.with(name, value.clone());
            }
        }
        options
    }

    fn blame(&self, error: OptionError) -> Stop {
        match error {
            OptionError::Missing { target, option } => {
                let help = every_option().into_iter().find(|known| known.name == option);
                let help = help.map(|known| known.help).unwrap_or_default();
                Stop::Input(format!("{target} needs {}. {help}", flag(option)))
            }
            OptionError::Invalid { option, problem } => {
                match self.flags.files().find(|(name, _)| *name == option) {
                    Some((_, path)) => Stop::in_file(path, problem),
                    None => Stop::Input(format!("{}: {problem}", flag(&option))),
                }
            }
            other => Stop::Input(other.to_string()),
        }
    }
}
