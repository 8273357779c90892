//! The mnemonics whose meaning depends on the types on the stack.
//!
//! Most come straight from the instruction table. The rest are spelled here as short sequences of
//! its rows, which saves every back end a handler for each.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::image::vmi::is_allowed;
use crate::isa::Op::{self, *};
use crate::isa::ValType::{self, *};

/// What a mnemonic means for one list of operand types.
#[derive(Clone)]
pub struct Form {
    pub sources: Vec<ValType>,
    pub ops: Vec<Op>,
    /// For a branch, whether it is taken when the result of `ops` is non-zero, or when it is zero.
    pub branch: Option<bool>,
}

pub struct Mnemonics(pub BTreeMap<String, Vec<Form>>);

pub static MNEMONICS: LazyLock<Mnemonics> = LazyLock::new(|| {
    let mut all = Mnemonics(BTreeMap::new());
    for op in Op::ALL.iter().copied().filter(|&op| is_allowed(op)) {
        let info = op.info();
        let own_name = Some(&info.name).filter(|name| !info.mnemonics.contains(name));
        for mnemonic in info.mnemonics.iter().chain(own_name) {
            all.add(mnemonic, info.sources, &[op], None);
        }
    }
    all.add_arithmetic();
    all.add_conversions();
    all.add_checked_conversions();
    all.add_branches();
    all
});

impl Mnemonics {
    /// The branch that tests the result of `op` in this way.
    #[cfg(feature = "cli")]
    pub fn branch_on(&self, op: Op, when: bool) -> Option<&str> {
        let matches = |form: &Form| form.branch == Some(when) && form.ops == [op];
        self.0.iter().find(|(_, forms)| forms.iter().any(matches)).map(|(name, _)| name.as_str())
    }

    fn add_arithmetic(&mut self) {
        // The amount of a shift is an `i32`, whatever is shifted.
        for op in [I64Shl, I64ShrS, I64ShrU, I64Rotl, I64Rotr] {
            self.add(op.info().mnemonics[0], &[I64, I32], &[I64ExtendI32U, op], None);
        }
        // "Less or unordered" is "not greater or equal".
        for (mnemonic, opposites) in [("clt.un", [F32Ge, F64Ge]), ("cgt.un", [F32Le, F64Le])] {
            for op in opposites {
                self.add(mnemonic, op.info().sources, &[op, I32Eqz], None);
            }
        }
    }

    fn add_conversions(&mut self) {
        let unchanged = [
            (I32, &["conv.i4", "conv.u4", "conv.ovf.i4", "conv.ovf.u4.un"][..]),
            (I64, &["conv.i8", "conv.u8", "conv.ovf.i8", "conv.ovf.u8.un"]),
            (F32, &["conv.r4"]),
            (F64, &["conv.r8", "conv.r.un"]),
        ];
        for (ty, mnemonics) in unchanged {
            mnemonics.iter().for_each(|mnemonic| self.add(mnemonic, &[ty], &[], None));
        }
        self.add("conv.r.un", &[F32], &[F64PromoteF32], None);
        for small in ["conv.i1", "conv.u1", "conv.i2", "conv.u2"] {
            for to_i32 in [I32WrapI64, I32TruncSatF32S, I32TruncSatF64S] {
                self.derive(small, to_i32, small);
            }
        }
        // A native integer is an address, and so has 32 bits.
        for (native, sized) in [("conv.i", "conv.i4"), ("conv.u", "conv.u4")] {
            self.0.insert(native.into(), self.0[sized].clone());
        }
    }

    /// Each goes by way of an `i64` that holds the exact number.
    fn add_checked_conversions(&mut self) {
        for target in ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"] {
            let signed = &format!("conv.ovf.{target}");
            let unsigned = &format!("{signed}.un");
            for to_i64 in [I64ExtendI32S, I64TruncF32S, I64TruncF64S] {
                self.derive(signed, to_i64, signed);
            }
            for to_i64 in [I64ExtendI32U, I64NotNegative] {
                self.derive(unsigned, to_i64, signed);
            }
            // A float carries its own sign.
            for float in [F32, F64] {
                self.add(unsigned, &[float], &self.ops(signed, float), None);
            }
        }
    }

    fn add_branches(&mut self) {
        for (mnemonic, when) in [("brtrue", true), ("brfalse", false)] {
            self.add(mnemonic, &[I32], &[], Some(when));
            self.add(mnemonic, &[I64], &[I64Eqz], Some(!when));
        }
        let when_it_holds: [(&str, &[Op]); 10] = [
            ("beq", &[I32Eq, I64Eq, F32Eq, F64Eq]),
            ("bne.un", &[I32Ne, I64Ne, F32Ne, F64Ne]),
            ("blt", &[I32LtS, I64LtS, F32Lt, F64Lt]),
            ("ble", &[I32LeS, I64LeS, F32Le, F64Le]),
            ("bgt", &[I32GtS, I64GtS, F32Gt, F64Gt]),
            ("bge", &[I32GeS, I64GeS, F32Ge, F64Ge]),
            ("blt.un", &[I32LtU, I64LtU]),
            ("ble.un", &[I32LeU, I64LeU]),
            ("bgt.un", &[I32GtU, I64GtU]),
            ("bge.un", &[I32GeU, I64GeU]),
        ];
        let when_it_fails: [(&str, &[Op]); 4] = [
            ("blt.un", &[F32Ge, F64Ge]),
            ("ble.un", &[F32Gt, F64Gt]),
            ("bgt.un", &[F32Le, F64Le]),
            ("bge.un", &[F32Lt, F64Lt]),
        ];
        for (when, branches) in [(true, &when_it_holds[..]), (false, &when_it_fails)] {
            for &(mnemonic, tests) in branches {
                tests
                    .iter()
                    .for_each(|&op| self.add(mnemonic, op.info().sources, &[op], Some(when)));
            }
        }
    }

    /// Defines `mnemonic` on the source of `first`, as that and then the conversion `then`.
    fn derive(&mut self, mnemonic: &str, first: Op, then: &str) {
        let info = first.info();
        let rest = self.ops(then, info.result.expect("a conversion has a result"));
        self.add(mnemonic, info.sources, &[&[first], &rest[..]].concat(), None);
    }

    fn ops(&self, mnemonic: &str, source: ValType) -> Vec<Op> {
        let form = self.0[mnemonic].iter().find(|form| form.sources == [source]);
        form.expect("a conversion that is already defined").ops.clone()
    }

    /// Adds a form, unless there is one for these types: the first is the most direct.
    fn add(&mut self, mnemonic: &str, sources: &[ValType], ops: &[Op], branch: Option<bool>) {
        let forms = self.0.entry(mnemonic.to_owned()).or_default();
        if forms.iter().all(|form| form.sources != sources) {
            forms.push(Form { sources: sources.to_vec(), ops: ops.to_vec(), branch });
        }
    }
}
