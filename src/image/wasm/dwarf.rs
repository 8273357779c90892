//! Source lines, from the DWARF in a module's custom sections.

use std::collections::HashMap;
use std::sync::OnceLock;

use addr2line::gimli::{Dwarf, EndianSlice, LittleEndian, SectionId};
use addr2line::{Context, Location};
use wasmparser::{Parser, Payload};

use crate::image::{Origin, printable};

/// A module's line table, which is read when a line is first wanted.
#[derive(Default)]
pub struct Lines(OnceLock<Option<Table>>);

impl Lines {
    /// The line of the instruction at `offset` in `module`, if its DWARF gives one.
    pub fn find(&self, module: &[u8], offset: usize) -> Option<Origin> {
        // The readers trust some sums not to overflow, and a flaw must cost no more than the lines.
        let read = || std::panic::catch_unwind(|| Table::read(module)).ok().flatten();
        self.0.get_or_init(read).as_ref()?.find(offset as u64)
    }
}

struct Table {
    /// The offset of the code section's contents, from which DWARF counts addresses.
    code_start: u64,
    files: Vec<String>,
    /// In order of address.
    rows: Vec<Row>,
}

/// A run of instructions from one line.
struct Row {
    address: u32,
    len: u32,
    file: u32,
    line: u32,
}

impl Table {
    fn read(module: &[u8]) -> Option<Self> {
        let (code_start, sections) = copy_sections(module);
        let section = |id: SectionId| {
            let bytes = sections.get(id.name()).map_or(&[][..], Vec::as_slice);
            Ok::<_, ()>(EndianSlice::new(bytes, LittleEndian))
        };
        let context = Context::from_dwarf(Dwarf::load(section).ok()?).ok()?;
        let (mut files, mut numbers) = (Vec::new(), HashMap::new());
        let row = |(address, len, location): (u64, u64, Location<'_>)| {
            let (name, line) = (location.file?, location.line?);
            // Hashing a long name for each row would be slow, and names stay where they are.
            let file = *numbers.entry(name.as_ptr()).or_insert_with(|| {
                files.push(printable(name));
                files.len() as u32 - 1
            });
            Some(Row { address: address.try_into().ok()?, len: len.try_into().ok()?, file, line })
        };
        let locations = context.find_location_range(0, module.len() as u64).ok()?;
        // Every row takes a byte at least, unless units overlap and repeat each other's rows.
        let mut rows = Vec::from_iter(locations.take(module.len()).filter_map(row));
        rows.sort_by_key(|row| row.address);
        Some(Self { code_start, files, rows })
    }

    fn find(&self, offset: u64) -> Option<Origin> {
        let address = u32::try_from(offset.checked_sub(self.code_start)?).ok()?;
        let row = self.rows[..self.rows.partition_point(|row| row.address <= address)].last()?;
        (address - row.address < row.len)
            .then(|| Origin::Line { file: self.files[row.file as usize].clone(), line: row.line })
    }
}

/// Where the code starts, and the debug sections: copies, as a mapped file may change.
fn copy_sections(module: &[u8]) -> (u64, HashMap<String, Vec<u8>>) {
    let (mut code_start, mut sections) = (0, HashMap::new());
    for payload in Parser::new(0).parse_all(module).map_while(Result::ok) {
        match payload {
            Payload::CodeSectionStart { unchecked_range: range, .. } => code_start = range.start,
            Payload::CustomSection(section) if section.name().starts_with(".debug_") => {
                sections.insert(section.name().to_owned(), section.data().to_vec());
            }
            _ => {}
        }
    }
    (code_start, sections)
}
