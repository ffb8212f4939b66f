//! The `filterc` command.

fn main() -> std::process::ExitCode {
    filterc_cli::run(std::env::args_os()).into()
}
