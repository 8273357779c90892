//! The container: a header, a directory, and sections of fixed-size records.

use std::ops::Range;

use super::{corrupt, ensure};
use crate::image::ImageError;
use crate::isa::ValType;

pub const MAGIC: &[u8] = b"\0vmi";

/// The newest version of the format that this release reads, and the one that it writes.
const VERSION: u32 = 1;

/// The magic, the version, the size of the file, the checksum.
const HEADER_SIZE: usize = 16;

/// Marks the kind of a section that a reader may skip if it does not know it.
const OPTIONAL: u32 = 1 << 31;

/// A method's token is this plus its function index.
pub const METHOD_TOKEN: u32 = 0x0600_0000;

/// In place of a memory's greatest size, when it has none.
pub const NO_MAXIMUM: u32 = u32::MAX;

/// A flag of a symbol.
pub const EXPORTED: u32 = 1;

/// In place of a region's tag, when it catches all.
pub const ANY_TAG: u32 = u32::MAX;

/// A flag of a region.
pub const WITH_REFERENCE: u32 = 1;

/// The kinds of section. The numbers are those in the directory.
#[derive(Clone, Copy)]
pub enum Section {
    Blobs,
    Signatures,
    Imports,
    Methods,
    Code,
    Constants,
    Globals,
    Memories,
    Data,
    Symbols,
    Files,
    Lines,
    Tags,
    Regions,
}

pub const SECTION_COUNT: usize = Section::Regions as usize + 1;

/// What a symbol names. The numbers are those in the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    Function,
    Global,
    Memory,
    /// An address in memory.
    Address,
    Tag,
}

impl SymbolKind {
    pub fn from_code(code: u32) -> Option<Self> {
        [Self::Function, Self::Global, Self::Memory, Self::Address, Self::Tag]
            .get(code as usize)
            .copied()
    }
}

/// The types that an image can name, in the order of their codes.
const TYPES: [ValType; 5] =
    [ValType::I32, ValType::I64, ValType::F32, ValType::F64, ValType::ExnRef];

pub fn type_code(ty: ValType) -> u8 {
    TYPES.iter().position(|&known| known == ty).expect("a type that images have") as u8
}

pub fn decode_type(code: u32) -> Result<ValType, ImageError> {
    TYPES.get(code as usize).copied().ok_or_else(|| unknown("type", code))
}

pub fn decode_types(codes: &[u8]) -> Result<Vec<ValType>, ImageError> {
    codes.iter().map(|&code| decode_type(code.into())).collect()
}

/// The error for a number that a later release may have given a meaning.
pub fn unknown(what: &str, code: u32) -> ImageError {
    ImageError(format!("unknown {what} {code:#x}: the image is corrupt, or needs a newer vmfast"))
}

/// A copy of the record at `index` in a table whose records have `N` words.
pub fn record<const N: usize>(table: &[u8], index: usize) -> Option<[u32; N]> {
    let words = table.as_chunks().0.as_chunks::<N>().0.get(index)?;
    Some(words.map(u32::from_le_bytes))
}

/// Copies of all the records of a table.
pub fn records<const N: usize>(table: &[u8]) -> Result<impl Iterator<Item = [u32; N]>, ImageError> {
    ensure(table.len().is_multiple_of(4 * N), "a table ends within a record")?;
    Ok((0..).map_while(|index| record(table, index)))
}

pub fn push_record(table: &mut Vec<u8>, words: &[u32]) {
    table.extend(words.iter().flat_map(|word| word.to_le_bytes()));
}

/// A part of the file that records point into.
///
/// It hands out no more bytes than it has, or many records that pointed at the same bytes could
/// make a small file cost any amount of time and memory.
pub struct Region {
    range: Range<usize>,
    unclaimed: usize,
}

impl Region {
    pub fn new(range: Range<usize>) -> Self {
        Self { unclaimed: range.len(), range }
    }

    /// Where the `size` bytes from `offset` in this region are in the file.
    pub fn claim(&mut self, offset: u32, size: u32) -> Result<Range<usize>, ImageError> {
        let end = u64::from(offset) + u64::from(size);
        ensure(end <= self.range.len() as u64, "an offset is out of range")?;
        ensure(size as usize <= self.unclaimed, "parts of it overlap")?;
        self.unclaimed -= size as usize;
        Ok(self.range.start + offset as usize..self.range.start + end as usize)
    }
}

/// Where each section is. One that is absent is empty.
pub struct Directory([Option<Range<usize>>; SECTION_COUNT]);

impl Directory {
    /// Checks the header. A `lazy` load leaves out the checksum, which reads every page.
    pub fn read(file: &[u8], lazy: bool) -> Result<Self, ImageError> {
        let truncated = |how: String| ImageError(format!("the image is truncated: {how}"));
        if let Some([_, version]) = record(file, 0).filter(|&[_, version]| version > VERSION) {
            return Err(ImageError(format!(
                "the image has format version {version}, and needs a newer vmfast: \
                 this one reads up to version {VERSION}"
            )));
        }
        let [_, version, size, checksum, count] =
            record(file, 0).ok_or_else(|| truncated("it ends within its header".into()))?;
        if file.len() < size as usize {
            return Err(truncated(format!("it has {} of its {size} bytes", file.len())));
        }
        ensure(version != 0, "its version is 0")?;
        ensure(file.len() == size as usize, "it is longer than its header says")?;
        ensure(lazy || crc32fast::hash(&file[HEADER_SIZE..]) == checksum, "wrong checksum")?;

        let mut whole = Region::new(0..file.len());
        let entries = whole.claim(HEADER_SIZE as u32 + 4, count.saturating_mul(12))?;
        let mut directory = Self(Default::default());
        for [kind, offset, size] in records(&file[entries])? {
            let range = whole.claim(offset, size)?;
            match directory.0.get_mut(kind as usize) {
                Some(Some(_)) => return Err(corrupt(format!("it has section {kind} twice"))),
                Some(section) => *section = Some(range),
                None if kind & OPTIONAL != 0 => {}
                None => return Err(unknown("section", kind)),
            }
        }
        Ok(directory)
    }

    pub fn range(&self, section: Section) -> Range<usize> {
        self.0[section as usize].clone().unwrap_or_default()
    }
}

/// A whole file with these sections.
pub fn write_file(sections: &[Vec<u8>; SECTION_COUNT]) -> Vec<u8> {
    let present = || (0..).zip(sections).filter(|(_, section)| !section.is_empty());
    let count = present().count();
    let mut body = Vec::new();
    push_record(&mut body, &[count as u32]);
    let mut end = HEADER_SIZE + 4 + 12 * count;
    for (kind, section) in present() {
        push_record(&mut body, &[kind, end as u32, section.len() as u32]);
        end += section.len().next_multiple_of(4);
    }
    for (_, section) in present() {
        body.extend(section);
        body.resize(body.len().next_multiple_of(4), 0);
    }
    let mut file = MAGIC.to_vec();
    push_record(&mut file, &[VERSION, end as u32, crc32fast::hash(&body)]);
    file.extend(body);
    file
}
