//! Reads what an image declares. Each record is copied, and then the copy is checked.

use super::layout::*;
use super::methods::Method;
use super::{MAX_ARITY, MAX_LOCALS, MAX_PAGES, Methods, corrupt, ensure};
use crate::image::*;
use crate::isa::{FuncType, ValType};

type Result<T = ()> = std::result::Result<T, ImageError>;

pub fn read(file: &[u8], lazy: bool) -> Result<(Declarations, Methods)> {
    let directory = Directory::read(file, lazy)?;
    let mut reader = Reader {
        file,
        blobs: Region::new(directory.range(Section::Blobs)),
        directory,
        type_ids: Vec::new(),
        declared: Declarations::default(),
        methods: Methods::default(),
    };
    reader.signatures()?;
    reader.imports()?;
    reader.methods()?;
    reader.tags()?;
    reader.regions()?;
    reader.globals()?;
    reader.memory()?;
    reader.symbols()?;
    Ok((reader.declared, reader.methods))
}

struct Reader<'a> {
    file: &'a [u8],
    directory: Directory,
    blobs: Region,
    /// The type id of each signature.
    type_ids: Vec<u32>,
    declared: Declarations,
    methods: Methods,
}

impl<'a> Reader<'a> {
    fn signatures(&mut self) -> Result {
        for [offset, size, param_count] in records(self.section(Section::Signatures))? {
            let types = decode_types(&self.file[self.blobs.claim(offset, size)?])?;
            let parts = types.split_at_checked(param_count as usize);
            let (params, results) = parts
                .filter(|(params, results)| params.len().max(results.len()) <= MAX_ARITY)
                .ok_or_else(|| corrupt("a signature is too long"))?;
            let ty = FuncType::new(params.iter().copied(), results.iter().copied());
            self.type_ids.push(self.declared.types.intern(ty));
        }
        Ok(())
    }

    fn imports(&mut self) -> Result {
        for [signature, module, module_size, name, name_size] in
            records(self.section(Section::Imports))?
        {
            let item = Export { kind: ExternKind::Func, index: self.add_function(signature)? };
            let (module, name) = (self.text(module, module_size)?, self.text(name, name_size)?);
            self.declared.imports.push(Import { module, name, item });
            self.declared.imported_functions += 1;
        }
        Ok(())
    }

    fn methods(&mut self) -> Result {
        self.methods.first = self.declared.imported_functions;
        self.methods.constants = self.directory.range(Section::Constants);
        let mut all_code = Region::new(self.directory.range(Section::Code));
        let mut all_lines = Region::new(self.directory.range(Section::Lines));
        for [token, signature, max_stack, file, spans @ ..] in
            records::<10>(self.section(Section::Methods))?
        {
            let [locals, local_count, code, code_size, lines, lines_size] = spans;
            ensure(token == METHOD_TOKEN + self.add_function(signature)?, "a token is wrong")?;
            ensure(local_count as usize <= MAX_LOCALS, "a function has too many locals")?;
            self.methods.table.push(Method {
                max_stack,
                locals: self.blobs.claim(locals, local_count)?,
                code: all_code.claim(code, code_size)?,
                lines: all_lines.claim(lines, lines_size)?,
                file,
                regions: Vec::new(),
            });
        }
        for [name, size] in records(self.section(Section::Files))? {
            let name = self.text(name, size)?;
            self.methods.files.push(name);
        }
        Ok(())
    }

    fn tags(&mut self) -> Result {
        for [signature] in records(self.section(Section::Tags))? {
            let id = self.type_id(signature)?;
            ensure(self.declared.types.get(id).results().is_empty(), "a tag has results")?;
            self.declared.tags.push(id);
        }
        Ok(())
    }

    /// They are verified along with the code of their methods.
    fn regions(&mut self) -> Result {
        for [func, start, end, tag, flags, handler] in records(self.section(Section::Regions))? {
            if flags & !WITH_REFERENCE != 0 {
                return Err(unknown("region flags", flags));
            }
            let index = func.checked_sub(self.methods.first);
            let method = index.and_then(|index| self.methods.table.get_mut(index as usize));
            let method = method.ok_or_else(|| corrupt("a region is in no method"))?;
            let (tag, with_reference) = ((tag != ANY_TAG).then_some(tag), flags == WITH_REFERENCE);
            method.regions.push(vmi::Region { code: start..end, tag, with_reference, handler });
        }
        Ok(())
    }

    fn globals(&mut self) -> Result {
        for [ty, low, high] in records(self.section(Section::Globals))? {
            let content = decode_type(ty)?;
            ensure(content != ValType::ExnRef, "a global is not a number")?;
            let bits = content.trim(u64::from(high) << 32 | u64::from(low));
            self.declared.globals.push(GlobalType { content, mutable: true });
            self.declared.global_values.push(Constant::Bits(bits));
        }
        Ok(())
    }

    fn memory(&mut self) -> Result {
        for [min, max] in records(self.section(Section::Memories))? {
            let max = (max != NO_MAXIMUM).then_some(max);
            let limit = max.unwrap_or(MAX_PAGES);
            ensure(min <= limit && limit <= MAX_PAGES, "the size of the memory is out of range")?;
            ensure(self.declared.memories.is_empty(), "it has several memories")?;
            self.declared.memories.push(MemoryType { pages: Limits { min, max } });
        }
        for [address, offset, size] in records(self.section(Section::Data))? {
            let end = u64::from(address) + u64::from(size);
            let fits = |memory: &MemoryType| end <= u64::from(memory.pages.min) * vmi::PAGE_SIZE;
            ensure(self.declared.memories.iter().any(fits), "data lies outside the memory")?;
            self.declared.data.push(DataSegment {
                placement: Placement::Active { target: 0, offset: Constant::Bits(address.into()) },
                bytes: self.blobs.claim(offset, size)?,
            });
        }
        Ok(())
    }

    fn symbols(&mut self) -> Result {
        for [kind, index, flags, name, size] in records(self.section(Section::Symbols))? {
            let kind =
                SymbolKind::from_code(kind).ok_or_else(|| unknown("kind of symbol", kind))?;
            let name = self.text(name, size)?;
            match flags {
                0 => {}
                EXPORTED => self.export(kind, index, name.clone())?,
                _ => return Err(unknown("symbol flags", flags)),
            }
            self.methods.symbols.entry((kind, index)).or_insert(name);
        }
        Ok(())
    }

    fn export(&mut self, kind: SymbolKind, index: u32, name: String) -> Result {
        let (kind, count) = match kind {
            SymbolKind::Function => (ExternKind::Func, self.declared.functions.len()),
            SymbolKind::Global => (ExternKind::Global, self.declared.globals.len()),
            SymbolKind::Memory => (ExternKind::Memory, self.declared.memories.len()),
            SymbolKind::Tag => (ExternKind::Tag, self.declared.tags.len()),
            SymbolKind::Address => return Err(corrupt("it exports an address")),
        };
        ensure((index as usize) < count, "it exports something that it does not have")?;
        let earlier = self.declared.exports.insert(name, Export { kind, index });
        ensure(earlier.is_none(), "it exports a name twice")
    }

    /// Declares the next function, and gives its index.
    fn add_function(&mut self, signature: u32) -> Result<u32> {
        self.declared.functions.push(self.type_id(signature)?);
        Ok(self.declared.functions.len() as u32 - 1)
    }

    fn type_id(&self, signature: u32) -> Result<u32> {
        let id = self.type_ids.get(signature as usize);
        id.copied().ok_or_else(|| corrupt("a signature is missing"))
    }

    fn section(&self, section: Section) -> &'a [u8] {
        &self.file[self.directory.range(section)]
    }

    fn text(&mut self, offset: u32, size: u32) -> Result<String> {
        let bytes = self.file[self.blobs.claim(offset, size)?].to_vec();
        String::from_utf8(bytes).map_err(|_| corrupt("a name is not UTF-8"))
    }
}
