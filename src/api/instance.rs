//! Instances and their exports.

use super::store::StoreId;
use super::{
    Error, Extern, Func, Global, Memory, Module, Result, Store, Table, TypedFunc, WasmTypes,
};
use crate::image::printable;
use crate::runtime::{self, InstanceId};

/// A [`Module`] with its imports bound and state of its own, in a [`Store`].
#[derive(Clone, Copy, Debug)]
pub struct Instance {
    pub(super) store: StoreId,
    pub(super) id: InstanceId,
}

impl Instance {
    /// Instantiates `module` with an item for each of its [imports](Module::imports), and runs its
    /// start function. A [`Linker`](super::Linker) finds the imports by name.
    pub fn new<T>(store: &mut Store<T>, module: &Module, imports: &[Extern]) -> Result<Self> {
        if module.backend != store.config.backend {
            return Err(Error::usage(
                "the module was loaded for another back end than the store's",
            ));
        }
        let imports: Vec<_> =
            imports.iter().map(|item| item.address(store.id)).collect::<Result<_>>()?;
        let id = runtime::instantiate(&mut store.inner, &module.program, &imports)?;
        if let Some(start) = module.program.image.declarations.start {
            store.call(store.inner.instance(id).func(id, start), (0, false), |_| Ok(()), |_| ())?;
        }
        Ok(Self { store: store.id, id })
    }

    /// The export of this name.
    pub fn get_export<T>(self, store: &Store<T>, name: &str) -> Option<Extern> {
        store.assert_owns(self.store);
        let export = store.inner.instance(self.id).program.image.declarations.exports.get(name)?;
        Some(Extern::at(store.inner.resolve(self.id, *export), store.id))
    }

    /// Every export, in no particular order.
    pub fn exports<T>(self, store: &Store<T>) -> impl Iterator<Item = (&str, Extern)> {
        store.assert_owns(self.store);
        let exports = &store.inner.instance(self.id).program.image.declarations.exports;
        let item = move |export| Extern::at(store.inner.resolve(self.id, export), store.id);
        exports.iter().map(move |(name, &export)| (name.as_str(), item(export)))
    }

    /// The exported function of this name.
    pub fn get_func<T>(self, store: &Store<T>, name: &str) -> Option<Func> {
        self.get_export(store, name)?.into_func()
    }

    /// The exported function of this name, which must have this signature.
    pub fn get_typed_func<Params: WasmTypes, Results: WasmTypes>(
        self,
        store: &Store<impl Sized>,
        name: &str,
    ) -> Result<TypedFunc<Params, Results>> {
        store.id.check(self.store)?;
        let missing = || Error::usage(format!("no function `{}` is exported", printable(name)));
        self.get_func(store, name).ok_or_else(missing)?.typed(store)
    }

    /// The exported memory of this name.
    pub fn get_memory<T>(self, store: &Store<T>, name: &str) -> Option<Memory> {
        self.get_export(store, name)?.into_memory()
    }

    /// The exported table of this name.
    pub fn get_table<T>(self, store: &Store<T>, name: &str) -> Option<Table> {
        self.get_export(store, name)?.into_table()
    }

    /// The exported global of this name.
    pub fn get_global<T>(self, store: &Store<T>, name: &str) -> Option<Global> {
        self.get_export(store, name)?.into_global()
    }
}
