//! The `alibi` program.

fn main() -> std::process::ExitCode {
    alibi::run()
}
