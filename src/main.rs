//! The `vmfast` command.

fn main() -> std::process::ExitCode {
    vmfast::cli::main()
}

/// Keeps two shared libraries out of the process. Loading them would be a sixth of a short run.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
mod fewer_libraries {
    // The unwinder, in place of `libgcc_s.so`.
    #[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
    unsafe extern "C" {}

    // All that the progress bar wants of `libm.so`.
    // SAFETY: it has the signature and the meaning of the C function.
    #[unsafe(no_mangle)]
    extern "C" fn pow(base: f64, exponent: f64) -> f64 {
        libm::pow(base, exponent)
    }
}
