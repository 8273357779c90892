//! Ways to run a program. In a source, ` | ` stands for a line break.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use vmfast::*;

pub fn load(engine: &Engine, source: &str) -> Result<Module> {
    Module::from_source(engine, Language::Vasm, "test.vasm", source.replace(" | ", "\n"))
}

/// The results of `main`, or its trap. All back ends must agree.
#[track_caller]
pub fn outcome(source: &str, args: &[Val]) -> String {
    let outcomes = Vec::from_iter(Dispatch::ALL.iter().map(|&dispatch| {
        let engine = Engine::new(Config::new().dispatch(dispatch));
        let module = load(&engine, source).unwrap_or_else(|error| panic!("{error}"));
        let mut store = Store::new(&engine, ());
        let instance = Linker::new().instantiate(&mut store, &module).unwrap();
        let main = instance.get_func(&store, "main").unwrap();
        let mut results = vec![Val::I32(0); main.ty(&store).results().len()];
        match main.call(&mut store, args, &mut results) {
            Ok(()) => Vec::from_iter(results.iter().map(Val::to_string)).join(" "),
            Err(error) => format!("{:?}", error.trap().unwrap()),
        }
    }));
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]), "{outcomes:?}: {source}");
    outcomes[0].clone()
}

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

/// Runs the command line in `dir`. The arguments are the words of `args`.
pub fn vmfast(dir: &Path, args: &str, input: &str) -> Ran {
    let mut command = Command::new(env!("CARGO_BIN_EXE_vmfast"));
    command.current_dir(dir).args(args.split(' '));
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code().expect("no signal"), out, err }
}

/// A new directory with `a.vasm` in it.
pub fn dir_with(source: &str) -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("a.vasm"), source.replace(" | ", "\n")).unwrap();
    dir
}

pub fn build(source: &str) -> Vec<u8> {
    let dir = dir_with(source);
    assert_eq!(vmfast(dir.path(), "build a.vasm -o a.vmi", "").err, "");
    std::fs::read(dir.path().join("a.vmi")).unwrap()
}

pub fn word(image: &[u8], at: usize) -> usize {
    u32::from_le_bytes(image[at..at + 4].try_into().unwrap()) as usize
}

pub const METHODS: usize = 3;
pub const CODE: usize = 4;
pub const REGIONS: usize = 13;

/// Where a section is, by the directory.
pub fn section(image: &[u8], kind: usize) -> std::ops::Range<usize> {
    let mut entries = (0..word(image, 16)).map(|index| 20 + 12 * index);
    let entry = entries.find(|&entry| word(image, entry) == kind);
    entry.map_or(0..0, |entry| {
        word(image, entry + 4)..word(image, entry + 4) + word(image, entry + 8)
    })
}

/// Asserts that the disassembly of `source` gives the same code, constants, globals and regions.
#[track_caller]
pub fn assert_round_trip(source: &str) {
    let disassemble = |source: &str| vmfast(dir_with(source).path(), "disasm a.vasm", "").out;
    let text = disassemble(source);
    assert_eq!(disassemble(&text), text);
    let (first, second) = (build(source), build(&text));
    for kind in (CODE..=7).chain([REGIONS]) {
        assert_eq!(first[section(&first, kind)], second[section(&second, kind)], "{text}");
    }
}

/// A repeatable source of numbers, each below the one that it is given.
pub fn seeded(mut state: u64) -> impl FnMut(usize) -> usize {
    move |below| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % below
    }
}
