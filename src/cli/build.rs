//! `vmfast build`.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use clap::Args;

use super::Outcome;
use crate::api::Error;
use crate::frontend::{self, Language};
use crate::image::{Bytes, Image, printable};

#[derive(Args)]
pub struct Build {
    /// The source: .vasm, or .wat to make a .wasm
    file: PathBuf,
    /// The image to write
    #[arg(short, long, value_name = "OUT.vmi")]
    output: PathBuf,
}

impl Build {
    pub fn execute(self) -> Outcome {
        let (name, output) = (&self.file.to_string_lossy(), &self.output.to_string_lossy());
        let about =
            |name: &str, problem: &dyn std::fmt::Display| printable(&format!("{name}: {problem}"));
        let source = Bytes::open(&self.file).map_err(|error| about(name, &error))?.into_vec();
        if Image::is_binary(&source) {
            return Err(about(
                name,
                &"this is an image already, which `vmfast run` takes as it is",
            )
            .into());
        }
        let language = Language::of_path(&self.file)
            .ok_or_else(|| about(name, &"only sources named .vasm or .wat can be built"))?;
        if let Some(problem) = self.unsuitable_output(language) {
            return Err(Error::usage(about(output, &problem)).into());
        }
        let image = frontend::compile(language, name, &source)?;
        let image = Image::load(Bytes::Owned(image), Default::default())
            .map_err(|error| about(name, &error))?;
        write_atomically(&self.output, image.bytes()).map_err(|error| about(output, &error))?;
        Ok(0)
    }

    fn unsuitable_output(&self, language: Language) -> Option<&'static str> {
        let identity = |path| fs::metadata(path).map(|file| (file.dev(), file.ino())).ok();
        let is_vmi = self.output.extension().is_some_and(|end| end.eq_ignore_ascii_case("vmi"));
        if identity(&self.output) == identity(&self.file) {
            Some("the output would replace the input")
        } else if Language::of_path(&self.output).is_some() {
            Some("the output is named as a source file")
        } else if language == Language::Wat && is_vmi {
            Some("WebAssembly text builds to a .wasm module, not a .vmi image")
        } else {
            None
        }
    }
}

/// Replaces a file in one step, so that whoever has it mapped keeps the old one whole.
fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Renaming would replace a device or a pipe, where writing to it is meant.
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    // The umask narrows these, as for any new file.
    let mut file = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(path.parent().unwrap_or(path))
        // The full error names the temporary file, which means nothing to the user.
        .map_err(|error| {
            io::Error::other(format!("its directory cannot be written: {}", error.kind()))
        })?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
