//! Runs `.wast` scripts, the format of WebAssembly's specification tests.

use std::collections::HashMap;

use wast::core::{AbstractHeapType, HeapType, NanPattern, V128Pattern, WastArgCore, WastRetCore};
use wast::token::Id;
use wast::{QuoteWat, Wast, WastArg, WastDirective, WastExecute, WastInvoke, WastRet};

use crate::api::*;
use crate::frontend::{Diagnostic, Source, wat};
use crate::image::{GlobalType, Limits, MemoryType, TableType};
use crate::isa::vector::lanes::lane;
use crate::isa::{Trap, V128, ValType};

/// How a script went.
#[derive(Default)]
pub struct Report {
    pub passed: usize,
    /// Each as it is to be printed.
    pub failures: Vec<String>,
}

/// Runs every directive of the script `name`. It is an error only if the script does not parse.
pub fn run(engine: &Engine, name: &str, bytes: &[u8]) -> Result<Report, String> {
    let source = Source::new(name, bytes)?;
    let syntax_error = |error: wast::Error| source.render(&error.into());
    let tokens = wat::tokens(source.text).map_err(syntax_error)?;
    let script = wast::parser::parse::<Wast<'_>>(&tokens).map_err(syntax_error)?;
    let mut runner = Runner::new(engine).map_err(|error| error.to_string())?;
    let mut report = Report::default();
    for directive in script.directives {
        let at = directive.span().offset();
        match runner.directive(directive) {
            Ok(()) => report.passed += 1,
            Err(error) => {
                let diagnostic = Diagnostic { message: error.to_string(), span: at..at };
                report.failures.push(source.render(&diagnostic));
            }
        }
    }
    Ok(report)
}

struct Runner<'a> {
    engine: &'a Engine,
    store: Store<()>,
    linker: Linker<()>,
    /// By name; the latest is also under no name.
    instances: HashMap<Option<&'a str>, Instance>,
    definitions: HashMap<Option<&'a str>, Module>,
}

impl<'a> Runner<'a> {
    fn new(engine: &'a Engine) -> Result<Self> {
        let mut store = Store::new(engine, ());
        let linker = spectest(&mut store)?;
        Ok(Self { engine, store, linker, instances: HashMap::new(), definitions: HashMap::new() })
    }

    fn directive(&mut self, directive: WastDirective<'a>) -> Result<()> {
        use WastDirective::*;
        match directive {
            Module(text) => {
                self.instances.remove(&None);
                let (name, module) = (text.name(), load(self.engine, text)?);
                self.instantiate(name, &module)
            }
            ModuleDefinition(text) => {
                let (name, module) = (text.name(), load(self.engine, text)?);
                self.definitions.extend([(key(name), module.clone()), (None, module)]);
                Ok(())
            }
            ModuleInstance { instance, module, .. } => {
                let module = self.definitions.get(&key(module)).cloned();
                self.instantiate(instance, &module.ok_or_else(|| failure("no such module"))?)
            }
            Register { name, module, .. } => {
                self.linker.instance(&self.store, name, self.instance(module)?);
                Ok(())
            }
            Invoke(call) => self.invoke(call).map(drop),
            AssertReturn { exec, results, .. } => {
                let values = self.execute(exec)?;
                let agree = |(value, expected): (&Val, &WastRet<'_>)| matches!(expected, WastRet::Core(expected) if self.matches(*value, expected));
                if values.len() == results.len() && values.iter().zip(&results).all(agree) {
                    return Ok(());
                }
                Err(failure(format!("expected {results:?}, got {values:?}")))
            }
            AssertTrap { exec, message, .. } => expect(self.execute(exec), message, |error| {
                // A script may add the index of the element.
                let message = message.trim_end_matches(|c: char| c.is_ascii_digit() || c == ' ');
                error.trap().is_some() && error.to_string().contains(message)
            }),
            AssertExhaustion { call, message, .. } => {
                expect(self.invoke(call), message, |error| error.trap() == Some(Trap::FrameBudget))
            }
            AssertException { exec, .. } => expect(self.execute(exec), "an exception", |error| {
                error.kind() == ErrorKind::Exception
            }),
            AssertInvalid { module, message, .. } | AssertMalformed { module, message, .. } => {
                // Scripts for WebAssembly 2.0 say so where they expect what multi-memory has lifted.
                let is_lifted = ["multiple memories", "zero byte expected"].contains(&message);
                let engine = Engine::new(self.engine.config.clone().multi_memory(!is_lifted));
                expect(load(&engine, module), message, |error| error.kind() == ErrorKind::Load)
            }
            AssertUnlinkable { module, message, .. } => {
                let outcome = self.execute(WastExecute::Wat(module));
                expect(outcome, message, |error| error.kind() == ErrorKind::Link)
            }
            _ => Err(failure("this directive is not supported")),
        }
    }

    fn instantiate(&mut self, name: Option<Id<'a>>, module: &Module) -> Result<()> {
        let instance = self.linker.instantiate(&mut self.store, module)?;
        self.instances.extend([(key(name), instance), (None, instance)]);
        Ok(())
    }

    fn instance(&self, name: Option<Id<'a>>) -> Result<Instance> {
        self.instances.get(&key(name)).copied().ok_or_else(|| failure("no such instance"))
    }

    fn execute(&mut self, action: WastExecute<'a>) -> Result<Vec<Val>> {
        match action {
            WastExecute::Invoke(call) => self.invoke(call),
            WastExecute::Wat(text) => {
                let module = load(self.engine, QuoteWat::Wat(text))?;
                self.linker.instantiate(&mut self.store, &module).map(|_| Vec::new())
            }
            WastExecute::Get { module, global, .. } => {
                let global = self.instance(module)?.get_global(&self.store, global);
                Ok(vec![global.ok_or_else(|| failure("no such global"))?.get(&self.store)])
            }
        }
    }

    fn invoke(&mut self, call: WastInvoke<'a>) -> Result<Vec<Val>> {
        let func = self.instance(call.module)?.get_func(&self.store, call.name);
        let func = func.ok_or_else(|| failure("no such function"))?;
        let params: Vec<_> = call.args.iter().map(|arg| self.value(arg)).collect::<Result<_>>()?;
        let mut results = vec![Val::I32(0); func.ty(&self.store).results().len()];
        func.call(&mut self.store, &params, &mut results)?;
        Ok(results)
    }

    fn value(&mut self, arg: &WastArg<'_>) -> Result<Val> {
        let unsupported = || failure(format!("the argument {arg:?} is not supported"));
        let WastArg::Core(arg) = arg else { return Err(unsupported()) };
        Ok(match *arg {
            WastArgCore::I32(value) => Val::I32(value),
            WastArgCore::I64(value) => Val::I64(value),
            WastArgCore::F32(value) => Val::F32(f32::from_bits(value.bits)),
            WastArgCore::F64(value) => Val::F64(f64::from_bits(value.bits)),
            WastArgCore::V128(ref value) => Val::V128(V128::of(value.to_le_bytes())),
            WastArgCore::RefNull(heap) => null(heap).ok_or_else(unsupported)?,
            WastArgCore::RefExtern(id) => Val::ExternRef(Some(ExternRef::new(&mut self.store, id))),
            _ => return Err(unsupported()),
        })
    }

    fn matches(&self, value: Val, expected: &WastRetCore<'_>) -> bool {
        match (value, expected) {
            (Val::I32(value), WastRetCore::I32(expected)) => value == *expected,
            (Val::I64(value), WastRetCore::I64(expected)) => value == *expected,
            (Val::F32(value), WastRetCore::F32(pattern)) => f32_matches(value.to_bits(), pattern),
            (Val::F64(value), WastRetCore::F64(pattern)) => f64_matches(value.to_bits(), pattern),
            (Val::V128(value), WastRetCore::V128(pattern)) => vector_matches(value, pattern),
            (_, WastRetCore::RefNull(Some(heap))) => null(*heap) == Some(value),
            (
                Val::FuncRef(None) | Val::ExternRef(None) | Val::ExnRef(None),
                WastRetCore::RefNull(None),
            ) => true,
            (Val::FuncRef(Some(_)), WastRetCore::RefFunc(_)) => true,
            (Val::ExternRef(Some(value)), WastRetCore::RefExtern(expected)) => {
                expected.is_none_or(|id| value.data(&self.store).downcast_ref() == Some(&id))
            }
            (_, WastRetCore::Either(options)) => options.iter().any(|one| self.matches(value, one)),
            _ => false,
        }
    }
}

/// The module that scripts import from.
fn spectest(store: &mut Store<()>) -> Result<Linker<()>> {
    use ValType::*;
    let mut linker = Linker::new();
    for (name, params) in [
        ("print", &[][..]),
        ("print_i32", &[I32]),
        ("print_i64", &[I64]),
        ("print_f32", &[F32]),
        ("print_f64", &[F64]),
        ("print_i32_f32", &[I32, F32]),
        ("print_f64_f64", &[F64, F64]),
    ] {
        let ty = crate::isa::FuncType::new(params.iter().copied(), []);
        linker.func_new("spectest", name, ty, |_, _, _| Ok(()));
    }
    for value in [Val::I32(666), Val::I64(666), Val::F32(666.6), Val::F64(666.6)] {
        let global = Global::new(store, GlobalType { content: value.ty(), mutable: false }, value)?;
        linker.define("spectest", &format!("global_{}", value.ty()), global);
    }
    let table = TableType { element: FuncRef, size: Limits { min: 10, max: Some(20) } };
    linker.define("spectest", "table", Table::new(store, table, Val::FuncRef(None))?);
    let memory = MemoryType { pages: Limits { min: 1, max: Some(2) } };
    linker.define("spectest", "memory", Memory::new(store, memory)?);
    Ok(linker)
}

fn load(engine: &Engine, mut text: QuoteWat<'_>) -> Result<Module> {
    let bytes = text.encode().map_err(|error| Error::new(ErrorKind::Load, error.message()))?;
    Module::from_image(engine, bytes)
}

fn key(name: Option<Id<'_>>) -> Option<&str> {
    name.map(|id| id.name())
}

fn failure(message: impl Into<String>) -> Error {
    Error::usage(message)
}

/// Succeeds if `outcome` is an error that `is_right` accepts.
fn expect<T>(outcome: Result<T>, message: &str, is_right: impl Fn(&Error) -> bool) -> Result<()> {
    match outcome {
        Err(error) if is_right(&error) => Ok(()),
        Err(error) => Err(failure(format!("expected \"{message}\", got \"{error}\""))),
        Ok(_) => Err(failure(format!("expected \"{message}\", but it succeeded"))),
    }
}

fn null(heap: HeapType<'_>) -> Option<Val> {
    match heap {
        HeapType::Abstract { ty: AbstractHeapType::Func, .. } => Some(Val::FuncRef(None)),
        HeapType::Abstract { ty: AbstractHeapType::Extern, .. } => Some(Val::ExternRef(None)),
        HeapType::Abstract { ty: AbstractHeapType::Exn, .. } => Some(Val::ExnRef(None)),
        _ => None,
    }
}

fn vector_matches(value: V128, pattern: &V128Pattern) -> bool {
    match pattern {
        V128Pattern::I8x16(lanes) => value == V128::of(*lanes),
        V128Pattern::I16x8(lanes) => value == V128::of(*lanes),
        V128Pattern::I32x4(lanes) => value == V128::of(*lanes),
        V128Pattern::I64x2(lanes) => value == V128::of(*lanes),
        V128Pattern::F32x4(lanes) => (0..4).all(|i| f32_matches(lane(value, i), &lanes[i])),
        V128Pattern::F64x2(lanes) => (0..2).all(|i| f64_matches(lane(value, i), &lanes[i])),
    }
}

fn f32_matches(bits: u32, pattern: &NanPattern<wast::token::F32>) -> bool {
    float_matches(bits.into(), 1 << 31, 0x7fc0_0000, pattern, |value| value.bits.into())
}

fn f64_matches(bits: u64, pattern: &NanPattern<wast::token::F64>) -> bool {
    float_matches(bits, 1 << 63, 0x7ff8 << 48, pattern, |value| value.bits)
}

fn float_matches<F>(
    bits: u64,
    sign: u64,
    quiet_nan: u64,
    pattern: &NanPattern<F>,
    bits_of: fn(&F) -> u64,
) -> bool {
    match pattern {
        NanPattern::CanonicalNan => bits & !sign == quiet_nan,
        NanPattern::ArithmeticNan => bits & quiet_nan == quiet_nan,
        NanPattern::Value(value) => bits == bits_of(value),
    }
}
