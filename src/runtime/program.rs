//! An image together with the code that has been built from it, shared by all its instances.

use std::collections::HashMap;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bumpalo::Bump;

use super::Ip;
use crate::image::Image;
use crate::isa::{FuncType, Layout};
use crate::predecode::{Catch, Function, Handlers};

/// The frame size of a function that has no code: an import, or one that has not been called yet.
/// No stack has this much room, so the one comparison of a call also finds these.
const NO_CODE: u32 = u32::MAX;

/// What a call needs to know about its callee.
#[repr(C, align(16))]
pub struct Entry {
    code: AtomicPtr<u8>,
    frame_size: AtomicU32,
    pub type_id: u32,
}

impl Entry {
    /// The function's first instruction, if it has code and a frame at `start` ends by `end`.
    #[inline(always)]
    pub fn code_within(&self, start: usize, end: usize) -> Option<Ip> {
        if start as u64 + u64::from(self.frame_size.load(Ordering::Acquire)) > end as u64 {
            std::hint::cold_path();
            return None;
        }
        Some(Ip(self.code.load(Ordering::Relaxed)))
    }

    /// The function's first instruction and frame size, if it has code.
    #[inline]
    pub fn code(&self) -> Option<(Ip, usize)> {
        let size = self.frame_size.load(Ordering::Acquire);
        (size != NO_CODE).then(|| (Ip(self.code.load(Ordering::Relaxed)), size as usize))
    }
}

/// An instruction that a backtrace can point at.
#[derive(Clone, Copy)]
pub struct Site {
    /// Its offset in the back end's code. It owns the addresses from there to the next site.
    pub code: u32,
    /// Its offset in the function's stack code.
    pub origin: u32,
}

pub struct Program {
    pub image: Image,
    pub entries: Box<[Entry]>,
    /// For each type id.
    pub layouts: Box<[Layout]>,
    built: Mutex<Built>,
}

#[derive(Default)]
struct Built {
    arena: Bump,
    sites: HashMap<u32, Box<[Site]>>,
    /// Only for the functions that catch exceptions.
    handlers: HashMap<u32, Handlers>,
}

impl Built {
    fn origin(&self, func: u32, start: Ip, ip: Ip) -> Option<u32> {
        let (offset, sites) = (ip.0.addr().checked_sub(start.0.addr())?, self.sites.get(&func)?);
        let after = sites.partition_point(|site| site.code as usize <= offset);
        sites[..after].last().map(|site| site.origin)
    }
}

impl Program {
    pub fn new(image: Image) -> Self {
        let entry = |&type_id: &u32| Entry {
            code: AtomicPtr::default(),
            frame_size: AtomicU32::new(NO_CODE),
            type_id,
        };
        let entries = image.declarations.functions.iter().map(entry).collect();
        let layouts = image.declarations.types.iter().map(FuncType::layout).collect();
        Self { image, entries, layouts, built: Mutex::default() }
    }

    /// Gives `func` its code, unless another thread has just done so.
    pub fn install<T: Copy>(&self, func: u32, function: &Function, code: &[T], sites: &[Site]) {
        let mut built = self.built();
        let entry = &self.entries[func as usize];
        if entry.code().is_none() {
            entry
                .code
                .store(built.arena.alloc_slice_copy(code).as_mut_ptr().cast(), Ordering::Relaxed);
            entry.frame_size.store(function.frame_size(), Ordering::Release);
            built.sites.insert(func, sites.into());
            if !function.handlers.catches.is_empty() {
                built.handlers.insert(func, function.handlers.clone());
            }
        }
    }

    /// The offset in the stack code of `func` of the instruction at `ip`.
    pub fn origin_of(&self, func: u32, ip: Ip) -> Option<u32> {
        self.built().origin(func, self.entries[func as usize].code()?.0, ip)
    }

    /// The first clause covering `ip` whose tag `catches` accepts, and where it lands.
    pub fn handler_at(
        &self,
        func: u32,
        ip: Ip,
        catches: impl Fn(Option<u32>) -> bool,
    ) -> Option<(Catch, Ip)> {
        let (built, (start, _)) = (self.built(), self.entries[func as usize].code()?);
        let handlers = built.handlers.get(&func)?;
        let catch =
            handlers.covering(built.origin(func, start, ip)?).find(|catch| catches(catch.tag))?;
        Some((*catch, start.offset(catch.landing as isize)))
    }

    fn built(&self) -> MutexGuard<'_, Built> {
        self.built.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
