//! Ways to run a module.

use std::path::Path;
use std::process::{Command, Stdio};

use vmfast::*;

use crate::backends::backends;

/// Runs `test` with an engine for each back end. The last one named in the output is the one that
/// failed.
pub fn on_every_backend(test: impl Fn(&Engine)) {
    on_every_backend_with(|config| config, test);
}

pub fn on_every_backend_with(adjust: impl Fn(&mut Config) -> &mut Config, test: impl Fn(&Engine)) {
    for (name, mut config) in backends() {
        println!("{name}");
        test(&Engine::new(adjust(&mut config)));
    }
}

/// An instance in a store of its own.
pub struct Guest {
    pub store: Store<()>,
    pub instance: Instance,
}

impl Guest {
    pub fn new(engine: &Engine, text: &str) -> Self {
        Self::linked(engine, &Linker::new(), text)
    }

    pub fn linked(engine: &Engine, linker: &Linker<()>, text: &str) -> Self {
        Self::of(engine, linker, &Module::new(engine, text).unwrap())
    }

    pub fn of(engine: &Engine, linker: &Linker<()>, module: &Module) -> Self {
        let mut store = Store::new(engine, ());
        let instance = linker.instantiate(&mut store, module).unwrap();
        Self { store, instance }
    }

    /// Calls an export, and gives its results as text. Arguments are converted to their types.
    pub fn call(&mut self, name: &str, args: &[i32]) -> Result<String> {
        let func = self.instance.get_func(&self.store, name).expect("an exported function");
        let ty = func.ty(&self.store);
        let convert = |(&arg, ty): (&i32, &ValType)| match ty {
            ValType::I64 => Val::I64(arg.into()),
            ValType::F32 => Val::F32(arg as f32),
            ValType::F64 => Val::F64(arg.into()),
            _ => Val::I32(arg),
        };
        let args = Vec::from_iter(args.iter().zip(ty.params()).map(convert));
        let mut results = vec![Val::I32(0); ty.results().len()];
        func.call(&mut self.store, &args, &mut results)?;
        Ok(words(results))
    }
}

/// Checks the results of the export `f` for each list of arguments, on every back end.
pub fn check(text: &str, cases: &[(&[i32], &str)]) {
    on_every_backend(|engine| {
        let mut guest = Guest::new(engine, text);
        for (args, expected) in cases {
            assert_eq!(guest.call("f", args).unwrap(), *expected, "f{args:?}");
        }
    });
}

/// Like [`check`], for a module that is one function.
pub fn check_func(body: &str, cases: &[(&[i32], &str)]) {
    check(&format!(r#"(module (func (export "f") {body}))"#), cases);
}

/// The items, with spaces between.
pub fn words(items: impl IntoIterator<Item: ToString>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(" ")
}

/// The binary form of a module.
pub fn binary(text: &str) -> Vec<u8> {
    let tokens = wast::parser::ParseBuffer::new(text).unwrap();
    wast::parser::parse::<wast::Wat<'_>>(&tokens).unwrap().encode().unwrap()
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

/// Runs the command line in `dir`, with the words of `args` and with `HOST=host` in its
/// environment.
pub fn vmfast(dir: &Path, args: &str) -> Ran {
    let mut command = Command::new(env!("CARGO_BIN_EXE_vmfast"));
    command.current_dir(dir).args(args.split_whitespace()).env("HOST", "host");
    let output = command.stdin(Stdio::null()).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code().expect("no signal"), out, err }
}
