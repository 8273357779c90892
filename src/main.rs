//! The `vmfast` command.

fn main() -> std::process::ExitCode {
    vmfast::cli::main()
}
