//! Finds a module's imports by name.

use std::collections::HashMap;

use super::{
    Caller, Error, ErrorKind, Extern, HostFunc, Instance, IntoFunc, Module, Result, Store, Val,
};
use crate::isa::FuncType;

enum Definition<T> {
    Host(HostFunc<T>),
    Extern(Extern),
}

/// Named items for modules to import. A later definition of a name replaces the earlier.
///
/// Its host functions belong to no store, so one linker can serve many stores and threads.
pub struct Linker<T> {
    modules: HashMap<String, HashMap<String, Definition<T>>>,
}

impl<T> Default for Linker<T> {
    fn default() -> Self {
        Self { modules: HashMap::new() }
    }
}

impl<T> Linker<T> {
    /// A linker with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Defines an item of a store. The linker can then serve only that store.
    pub fn define(&mut self, module: &str, name: &str, item: impl Into<Extern>) -> &mut Self {
        self.insert(module, name, Definition::Extern(item.into()))
    }

    /// Defines a host function, as [`Func::wrap`](super::Func::wrap) makes one.
    pub fn func_wrap<Params, Results>(
        &mut self,
        module: &str,
        name: &str,
        body: impl IntoFunc<T, Params, Results>,
    ) -> &mut Self {
        self.host_func(module, name, body.into_func())
    }

    /// Defines a host function, as [`Func::new`](super::Func::new) makes one.
    pub fn func_new(
        &mut self,
        module: &str,
        name: &str,
        ty: FuncType,
        body: impl Fn(Caller<'_, T>, &[Val], &mut [Val]) -> Result<()> + Send + Sync + 'static,
    ) -> &mut Self {
        self.host_func(module, name, HostFunc::untyped(ty, body))
    }

    /// Defines every export of `instance` under the name `module`.
    pub fn instance(&mut self, store: &Store<T>, module: &str, instance: Instance) -> &mut Self {
        for (name, item) in instance.exports(store) {
            self.define(module, name, item);
        }
        self
    }

    /// Instantiates `module`, and runs its start function.
    pub fn instantiate(&self, store: &mut Store<T>, module: &Module) -> Result<Instance> {
        let imports = module.program.image.declarations.imports.iter().map(|import| {
            match self.modules.get(&import.module).and_then(|items| items.get(&import.name)) {
                Some(Definition::Host(func)) => Ok(func.add_to(store).into()),
                Some(Definition::Extern(item)) => Ok(*item),
                None => Err(Error::new(ErrorKind::Link, format!("unknown import {import}"))),
            }
        });
        let imports: Vec<_> = imports.collect::<Result<_>>()?;
        Instance::new(store, module, &imports)
    }

    pub(crate) fn host_func(&mut self, module: &str, name: &str, func: HostFunc<T>) -> &mut Self {
        self.insert(module, name, Definition::Host(func))
    }

    fn insert(&mut self, module: &str, name: &str, definition: Definition<T>) -> &mut Self {
        self.modules.entry(module.to_owned()).or_default().insert(name.to_owned(), definition);
        self
    }
}
