//! Memories, tables and globals.

use super::store::StoreId;
use super::{Error, Func, Result, Store, Val};
use crate::image::{GlobalType, MemoryType, TableType};
use crate::isa::{FuncType, Trap, ValType};
use crate::runtime::{self, InstantiateError, LinearMemory};

/// Anything that can be imported or exported.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Extern {
    /// A function.
    Func(Func),
    /// A table.
    Table(Table),
    /// A linear memory.
    Memory(Memory),
    /// A global.
    Global(Global),
    /// An exception tag.
    Tag(Tag),
}

macro_rules! conversions {
    ($($kind:ident $into:ident)*) => {$(
        impl From<$kind> for Extern {
            fn from(item: $kind) -> Self {
                Self::$kind(item)
            }
        }

        impl Extern {
            #[doc = concat!("The [`", stringify!($kind), "`], if it is one.")]
            pub fn $into(self) -> Option<$kind> {
                if let Self::$kind(item) = self { Some(item) } else { None }
            }
        }
    )*};
}

conversions!(Func into_func Table into_table Memory into_memory Global into_global Tag into_tag);

impl Extern {
    pub(super) fn at(address: runtime::Extern, store: StoreId) -> Self {
        match address {
            runtime::Extern::Func(func) => Func { store, func }.into(),
            runtime::Extern::Table(index) => Table { store, index }.into(),
            runtime::Extern::Memory(index) => Memory { store, index }.into(),
            runtime::Extern::Tag(index) => Tag { store, index }.into(),
            runtime::Extern::Global(index) => Global { store, index }.into(),
        }
    }

    pub(super) fn address(self, id: StoreId) -> Result<runtime::Extern> {
        let (owner, address) = match self {
            Self::Func(Func { store, func }) => (store, runtime::Extern::Func(func)),
            Self::Table(Table { store, index }) => (store, runtime::Extern::Table(index)),
            Self::Memory(Memory { store, index }) => (store, runtime::Extern::Memory(index)),
            Self::Tag(Tag { store, index }) => (store, runtime::Extern::Tag(index)),
            Self::Global(Global { store, index }) => (store, runtime::Extern::Global(index)),
        };
        id.check(owner).map(|()| address)
    }
}

/// A linear memory in a [`Store`].
#[derive(Clone, Copy, Debug)]
pub struct Memory {
    store: StoreId,
    index: u32,
}

impl Memory {
    /// A memory of zeros.
    pub fn new<T>(store: &mut Store<T>, ty: MemoryType) -> Result<Self> {
        let index = store.inner.add_memory(ty).map_err(InstantiateError::Limit)?;
        Ok(Self { store: store.id, index })
    }

    /// Its type, with its present size as the minimum.
    pub fn ty<T>(self, store: &Store<T>) -> MemoryType {
        self.get(store).ty()
    }

    /// Its size in pages of 64 KiB.
    pub fn size<T>(self, store: &Store<T>) -> u32 {
        self.get(store).pages()
    }

    /// Adds pages, and gives the size before.
    pub fn grow<T>(self, store: &mut Store<T>, pages: u32) -> Result<u32> {
        store.id.check(self.store)?;
        let before = store.inner.grow_memory(self.index, pages);
        before.ok_or_else(|| Error::usage(format!("the memory cannot grow by {pages} pages")))
    }

    /// Its contents.
    pub fn data<T>(self, store: &Store<T>) -> &[u8] {
        self.get(store).bytes()
    }

    /// Its contents.
    pub fn data_mut<T>(self, store: &mut Store<T>) -> &mut [u8] {
        self.data_and_store_mut(store).0
    }

    /// Its contents, and the host's value.
    pub fn data_and_store_mut<T>(self, store: &mut Store<T>) -> (&mut [u8], &mut T) {
        store.assert_owns(self.store);
        (store.inner.memories[self.index as usize].bytes_mut(), &mut store.data)
    }

    /// Fills `buffer` from `offset`, or fails as a guest's access would.
    pub fn read<T>(self, store: &Store<T>, offset: usize, buffer: &mut [u8]) -> Result<()> {
        store.id.check(self.store)?;
        let bytes = self.data(store).get(offset..).and_then(|rest| rest.get(..buffer.len()));
        buffer.copy_from_slice(bytes.ok_or(Trap::MemoryOutOfBounds)?);
        Ok(())
    }

    /// Writes `bytes` at `offset`, or fails as a guest's access would.
    pub fn write<T>(self, store: &mut Store<T>, offset: usize, bytes: &[u8]) -> Result<()> {
        store.id.check(self.store)?;
        let target =
            self.data_mut(store).get_mut(offset..).and_then(|rest| rest.get_mut(..bytes.len()));
        target.ok_or(Trap::MemoryOutOfBounds)?.copy_from_slice(bytes);
        Ok(())
    }

    fn get<T>(self, store: &Store<T>) -> &LinearMemory {
        store.assert_owns(self.store);
        &store.inner.memories[self.index as usize]
    }
}

/// A table of references in a [`Store`].
#[derive(Clone, Copy, Debug)]
pub struct Table {
    store: StoreId,
    index: u32,
}

impl Table {
    /// A table with `init` in every element.
    pub fn new<T>(store: &mut Store<T>, ty: TableType, init: Val) -> Result<Self> {
        let [bits, _] = init.to_slots(ty.element, store.id)?;
        let holds_references =
            matches!(ty.element, ValType::FuncRef | ValType::ExternRef | ValType::ExnRef);
        if !holds_references || ty.size.max.is_some_and(|max| max < ty.size.min) {
            return Err(Error::usage(format!(
                "there can be no table of {} {}",
                ty.size, ty.element
            )));
        }
        let index = store.inner.add_table(ty).map_err(InstantiateError::Limit)?;
        store.inner.tables[index as usize].elements.fill(bits);
        Ok(Self { store: store.id, index })
    }

    /// Its type, with its present size as the minimum.
    pub fn ty<T>(self, store: &Store<T>) -> TableType {
        store.assert_owns(self.store);
        store.inner.tables[self.index as usize].ty()
    }

    /// How many elements it has.
    pub fn size<T>(self, store: &Store<T>) -> u32 {
        self.ty(store).size.min
    }

    /// An element, if `index` is in range.
    pub fn get<T>(self, store: &Store<T>, index: u32) -> Option<Val> {
        let ty = self.ty(store).element;
        let bits = store.inner.tables[self.index as usize].elements.get(index as usize)?;
        Some(Val::read(ty, &[*bits], store.id))
    }

    /// Replaces an element.
    pub fn set<T>(self, store: &mut Store<T>, index: u32, value: Val) -> Result<()> {
        let (table, bits) = self.accept(store, value)?;
        table.slice(index, 1)?[0] = bits;
        Ok(())
    }

    /// Adds `count` copies of `init`, and gives the size before.
    pub fn grow<T>(self, store: &mut Store<T>, count: u32, init: Val) -> Result<u32> {
        let (_, bits) = self.accept(store, init)?;
        store
            .inner
            .grow_table(self.index, count, bits)
            .ok_or_else(|| Error::usage(format!("the table cannot grow by {count}")))
    }

    fn accept<T>(self, store: &mut Store<T>, value: Val) -> Result<(&mut runtime::Table, u64)> {
        store.id.check(self.store)?;
        let [bits, _] = value.to_slots(self.ty(store).element, store.id)?;
        Ok((&mut store.inner.tables[self.index as usize], bits))
    }
}

/// A global variable in a [`Store`].
#[derive(Clone, Copy, Debug)]
pub struct Global {
    store: StoreId,
    index: u32,
}

impl Global {
    /// A global that starts as `value`.
    pub fn new<T>(store: &mut Store<T>, ty: GlobalType, value: Val) -> Result<Self> {
        let slots = value.to_slots(ty.content, store.id)?;
        Ok(Self { store: store.id, index: store.inner.add_global(ty, slots) })
    }

    /// Its type.
    pub fn ty<T>(self, store: &Store<T>) -> GlobalType {
        store.assert_owns(self.store);
        store.inner.global_types[self.index as usize]
    }

    /// Its value.
    pub fn get<T>(self, store: &Store<T>) -> Val {
        Val::read(self.ty(store).content, &store.inner.globals[self.index as usize], store.id)
    }

    /// Changes its value, if it is mutable.
    pub fn set<T>(self, store: &mut Store<T>, value: Val) -> Result<()> {
        store.id.check(self.store)?;
        let ty = self.ty(store);
        if !ty.mutable {
            return Err(Error::usage("the global is constant"));
        }
        store.inner.globals[self.index as usize] = value.to_slots(ty.content, store.id)?;
        Ok(())
    }
}

/// An exception tag in a [`Store`]. Modules that import the same one catch each other's exceptions.
#[derive(Clone, Copy, Debug)]
pub struct Tag {
    store: StoreId,
    index: u32,
}

impl Tag {
    /// A tag whose exceptions carry values of these types.
    pub fn new<T>(store: &mut Store<T>, values: impl IntoIterator<Item = ValType>) -> Self {
        Self { store: store.id, index: store.inner.add_tag(FuncType::new(values, [])) }
    }
}
