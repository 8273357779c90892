//! The one definition of every instruction.

/// Hands every row to the macro `$apply`: these, and then those of [`super::vector`].
///
/// A row is `Variant "name" [code "mnemonic"...] Shape(sources) -> result = meaning;`.
///
/// - The *code* stands for the instruction in images, and so never changes. Where WebAssembly has
///   the instruction it is WebAssembly's opcode, with a prefix in the high byte.
/// - The *mnemonics* spell it in stack assembly.
/// - The *meaning* is an ordinary function, from the standard library or from [`super::numeric`].
///   A row has none where its [`super::Shape`] says it all.
#[rustfmt::skip]
macro_rules! instruction_table { ($apply:ident) => { $crate::isa::vector::with_vector_rows! { $apply
    // Memory.
    I32Load    "i32.load"     [0x28 "ldind.i4" "ldind.u4"] Load<u32>(Address) -> u32 = identity;
    I64Load    "i64.load"     [0x29 "ldind.i8" "ldind.u8"] Load<u64>(Address) -> u64 = identity;
    F32Load    "f32.load"     [0x2A "ldind.r4"]  Load<f32>(Address) -> f32 = identity;
    F64Load    "f64.load"     [0x2B "ldind.r8"]  Load<f64>(Address) -> f64 = identity;
    I32Load8S  "i32.load8_s"  [0x2C "ldind.i1"]  Load<i8>(Address) -> i32 = i32::from;
    I32Load8U  "i32.load8_u"  [0x2D "ldind.u1"]  Load<u8>(Address) -> u32 = u32::from;
    I32Load16S "i32.load16_s" [0x2E "ldind.i2"]  Load<i16>(Address) -> i32 = i32::from;
    I32Load16U "i32.load16_u" [0x2F "ldind.u2"]  Load<u16>(Address) -> u32 = u32::from;
    I64Load8S  "i64.load8_s"  [0x30]             Load<i8>(Address) -> i64 = i64::from;
    I64Load8U  "i64.load8_u"  [0x31]             Load<u8>(Address) -> u64 = u64::from;
    I64Load16S "i64.load16_s" [0x32]             Load<i16>(Address) -> i64 = i64::from;
    I64Load16U "i64.load16_u" [0x33]             Load<u16>(Address) -> u64 = u64::from;
    I64Load32S "i64.load32_s" [0x34]             Load<i32>(Address) -> i64 = i64::from;
    I64Load32U "i64.load32_u" [0x35]             Load<u32>(Address) -> u64 = u64::from;
    I32Store   "i32.store"    [0x36 "stind.i4"]  Store<u32>(Address, u32) = identity;
    I64Store   "i64.store"    [0x37 "stind.i8"]  Store<u64>(Address, u64) = identity;
    F32Store   "f32.store"    [0x38 "stind.r4"]  Store<f32>(Address, f32) = identity;
    F64Store   "f64.store"    [0x39 "stind.r8"]  Store<f64>(Address, f64) = identity;
    I32Store8  "i32.store8"   [0x3A "stind.i1"]  Store<u8>(Address, u32) = |a| a as u8;
    I32Store16 "i32.store16"  [0x3B "stind.i2"]  Store<u16>(Address, u32) = |a| a as u16;
    I64Store8  "i64.store8"   [0x3C "stind.i1"]  Store<u8>(Address, u64) = |a| a as u8;
    I64Store16 "i64.store16"  [0x3D "stind.i2"]  Store<u16>(Address, u64) = |a| a as u16;
    I64Store32 "i64.store32"  [0x3E "stind.i4"]  Store<u32>(Address, u64) = |a| a as u32;
    MemorySize "memory.size"  [0x3F "memory.size"] MemorySize() -> u32;
    MemoryCopy "memory.copy"  [0xFC0A "cpblk"]   Bulk(u32, u32, u32) = memory_copy;
    MemoryFill "memory.fill"  [0xFC0B "initblk"] Bulk(u32, u32, u32) = memory_fill;

    // Comparisons.
    I32Eqz "i32.eqz"  [0x45]          Unary(u32) -> bool = is_zero;
    I32Nez "i32.nez"  []              Unary(u32) -> bool = is_not_zero;
    I32Eq  "i32.eq"   [0x46 "ceq"]    Binary(u32, u32) -> bool = eq;
    I32Ne  "i32.ne"   [0x47]          Binary(u32, u32) -> bool = ne;
    I32LtS "i32.lt_s" [0x48 "clt"]    Binary(i32, i32) -> bool = lt;
    I32LtU "i32.lt_u" [0x49 "clt.un"] Binary(u32, u32) -> bool = lt;
    I32GtS "i32.gt_s" [0x4A "cgt"]    Binary(i32, i32) -> bool = gt;
    I32GtU "i32.gt_u" [0x4B "cgt.un"] Binary(u32, u32) -> bool = gt;
    I32LeS "i32.le_s" [0x4C]          Binary(i32, i32) -> bool = le;
    I32LeU "i32.le_u" [0x4D]          Binary(u32, u32) -> bool = le;
    I32GeS "i32.ge_s" [0x4E]          Binary(i32, i32) -> bool = ge;
    I32GeU "i32.ge_u" [0x4F]          Binary(u32, u32) -> bool = ge;
    I64Eqz "i64.eqz"  [0x50]          Unary(u64) -> bool = is_zero;
    I64Nez "i64.nez"  []              Unary(u64) -> bool = is_not_zero;
    I64Eq  "i64.eq"   [0x51 "ceq"]    Binary(u64, u64) -> bool = eq;
    I64Ne  "i64.ne"   [0x52]          Binary(u64, u64) -> bool = ne;
    I64LtS "i64.lt_s" [0x53 "clt"]    Binary(i64, i64) -> bool = lt;
    I64LtU "i64.lt_u" [0x54 "clt.un"] Binary(u64, u64) -> bool = lt;
    I64GtS "i64.gt_s" [0x55 "cgt"]    Binary(i64, i64) -> bool = gt;
    I64GtU "i64.gt_u" [0x56 "cgt.un"] Binary(u64, u64) -> bool = gt;
    I64LeS "i64.le_s" [0x57]          Binary(i64, i64) -> bool = le;
    I64LeU "i64.le_u" [0x58]          Binary(u64, u64) -> bool = le;
    I64GeS "i64.ge_s" [0x59]          Binary(i64, i64) -> bool = ge;
    I64GeU "i64.ge_u" [0x5A]          Binary(u64, u64) -> bool = ge;
    F32Eq  "f32.eq"   [0x5B "ceq"]    Binary(f32, f32) -> bool = eq;
    F32Ne  "f32.ne"   [0x5C]          Binary(f32, f32) -> bool = ne;
    F32Lt  "f32.lt"   [0x5D "clt"]    Binary(f32, f32) -> bool = lt;
    F32Gt  "f32.gt"   [0x5E "cgt"]    Binary(f32, f32) -> bool = gt;
    F32Le  "f32.le"   [0x5F]          Binary(f32, f32) -> bool = le;
    F32Ge  "f32.ge"   [0x60]          Binary(f32, f32) -> bool = ge;
    F64Eq  "f64.eq"   [0x61 "ceq"]    Binary(f64, f64) -> bool = eq;
    F64Ne  "f64.ne"   [0x62]          Binary(f64, f64) -> bool = ne;
    F64Lt  "f64.lt"   [0x63 "clt"]    Binary(f64, f64) -> bool = lt;
    F64Gt  "f64.gt"   [0x64 "cgt"]    Binary(f64, f64) -> bool = gt;
    F64Le  "f64.le"   [0x65]          Binary(f64, f64) -> bool = le;
    F64Ge  "f64.ge"   [0x66]          Binary(f64, f64) -> bool = ge;

    // Integer arithmetic.
    I32Clz    "i32.clz"    [0x67 "clz"]    Unary(u32) -> u32 = u32::leading_zeros;
    I32Ctz    "i32.ctz"    [0x68 "ctz"]    Unary(u32) -> u32 = u32::trailing_zeros;
    I32Popcnt "i32.popcnt" [0x69 "popcnt"] Unary(u32) -> u32 = u32::count_ones;
    I32Add    "i32.add"    [0x6A "add"]    Binary(u32, u32) -> u32 = u32::wrapping_add;
    I32Sub    "i32.sub"    [0x6B "sub"]    Binary(u32, u32) -> u32 = u32::wrapping_sub;
    I32Mul    "i32.mul"    [0x6C "mul"]    Binary(u32, u32) -> u32 = u32::wrapping_mul;
    I32DivS   "i32.div_s"  [0x6D "div"]    TryBinary(i32, i32) -> i32 = div;
    I32DivU   "i32.div_u"  [0x6E "div.un"] TryBinary(u32, u32) -> u32 = div;
    I32RemS   "i32.rem_s"  [0x6F "rem"]    TryBinary(i32, i32) -> i32 = rem_signed;
    I32RemU   "i32.rem_u"  [0x70 "rem.un"] TryBinary(u32, u32) -> u32 = rem_unsigned;
    I32And    "i32.and"    [0x71 "and"]    Binary(u32, u32) -> u32 = BitAnd::bitand;
    I32Or     "i32.or"     [0x72 "or"]     Binary(u32, u32) -> u32 = BitOr::bitor;
    I32Xor    "i32.xor"    [0x73 "xor"]    Binary(u32, u32) -> u32 = BitXor::bitxor;
    I32Shl    "i32.shl"    [0x74 "shl"]    Binary(u32, u32) -> u32 = u32::wrapping_shl;
    I32ShrS   "i32.shr_s"  [0x75 "shr"]    Binary(i32, u32) -> i32 = i32::wrapping_shr;
    I32ShrU   "i32.shr_u"  [0x76 "shr.un"] Binary(u32, u32) -> u32 = u32::wrapping_shr;
    I32Rotl   "i32.rotl"   [0x77 "rotl"]   Binary(u32, u32) -> u32 = u32::rotate_left;
    I32Rotr   "i32.rotr"   [0x78 "rotr"]   Binary(u32, u32) -> u32 = u32::rotate_right;
    I64Clz    "i64.clz"    [0x79 "clz"]    Unary(u64) -> u64 = |a| a.leading_zeros().into();
    I64Ctz    "i64.ctz"    [0x7A "ctz"]    Unary(u64) -> u64 = |a| a.trailing_zeros().into();
    I64Popcnt "i64.popcnt" [0x7B "popcnt"] Unary(u64) -> u64 = |a| a.count_ones().into();
    I64Add    "i64.add"    [0x7C "add"]    Binary(u64, u64) -> u64 = u64::wrapping_add;
    I64Sub    "i64.sub"    [0x7D "sub"]    Binary(u64, u64) -> u64 = u64::wrapping_sub;
    I64Mul    "i64.mul"    [0x7E "mul"]    Binary(u64, u64) -> u64 = u64::wrapping_mul;
    I64DivS   "i64.div_s"  [0x7F "div"]    TryBinary(i64, i64) -> i64 = div;
    I64DivU   "i64.div_u"  [0x80 "div.un"] TryBinary(u64, u64) -> u64 = div;
    I64RemS   "i64.rem_s"  [0x81 "rem"]    TryBinary(i64, i64) -> i64 = rem_signed;
    I64RemU   "i64.rem_u"  [0x82 "rem.un"] TryBinary(u64, u64) -> u64 = rem_unsigned;
    I64And    "i64.and"    [0x83 "and"]    Binary(u64, u64) -> u64 = BitAnd::bitand;
    I64Or     "i64.or"     [0x84 "or"]     Binary(u64, u64) -> u64 = BitOr::bitor;
    I64Xor    "i64.xor"    [0x85 "xor"]    Binary(u64, u64) -> u64 = BitXor::bitxor;
    I64Shl    "i64.shl"    [0x86 "shl"]    Binary(u64, u64) -> u64 = |a, b| a.wrapping_shl(b as u32);
    I64ShrS   "i64.shr_s"  [0x87 "shr"]    Binary(i64, u64) -> i64 = |a, b| a.wrapping_shr(b as u32);
    I64ShrU   "i64.shr_u"  [0x88 "shr.un"] Binary(u64, u64) -> u64 = |a, b| a.wrapping_shr(b as u32);
    I64Rotl   "i64.rotl"   [0x89 "rotl"]   Binary(u64, u64) -> u64 = |a, b| a.rotate_left(b as u32);
    I64Rotr   "i64.rotr"   [0x8A "rotr"]   Binary(u64, u64) -> u64 = |a, b| a.rotate_right(b as u32);

    // Float arithmetic.
    F32Abs      "f32.abs"      [0x8B "abs"]      Unary(f32) -> f32 = f32::abs;
    F32Neg      "f32.neg"      [0x8C "neg"]      Unary(f32) -> f32 = Neg::neg;
    F32Ceil     "f32.ceil"     [0x8D "ceil"]     Unary(f32) -> f32 = ceil;
    F32Floor    "f32.floor"    [0x8E "floor"]    Unary(f32) -> f32 = floor;
    F32Trunc    "f32.trunc"    [0x8F "trunc"]    Unary(f32) -> f32 = trunc;
    F32Nearest  "f32.nearest"  [0x90 "nearest"]  Unary(f32) -> f32 = nearest;
    F32Sqrt     "f32.sqrt"     [0x91 "sqrt"]     Unary(f32) -> f32 = f32::sqrt;
    F32Add      "f32.add"      [0x92 "add"]      Binary(f32, f32) -> f32 = Add::add;
    F32Sub      "f32.sub"      [0x93 "sub"]      Binary(f32, f32) -> f32 = Sub::sub;
    F32Mul      "f32.mul"      [0x94 "mul"]      Binary(f32, f32) -> f32 = Mul::mul;
    F32Div      "f32.div"      [0x95 "div"]      Binary(f32, f32) -> f32 = Div::div;
    F32Min      "f32.min"      [0x96 "min"]      Binary(f32, f32) -> f32 = min;
    F32Max      "f32.max"      [0x97 "max"]      Binary(f32, f32) -> f32 = max;
    F32Copysign "f32.copysign" [0x98 "copysign"] Binary(f32, f32) -> f32 = f32::copysign;
    F64Abs      "f64.abs"      [0x99 "abs"]      Unary(f64) -> f64 = f64::abs;
    F64Neg      "f64.neg"      [0x9A "neg"]      Unary(f64) -> f64 = Neg::neg;
    F64Ceil     "f64.ceil"     [0x9B "ceil"]     Unary(f64) -> f64 = ceil;
    F64Floor    "f64.floor"    [0x9C "floor"]    Unary(f64) -> f64 = floor;
    F64Trunc    "f64.trunc"    [0x9D "trunc"]    Unary(f64) -> f64 = trunc;
    F64Nearest  "f64.nearest"  [0x9E "nearest"]  Unary(f64) -> f64 = nearest;
    F64Sqrt     "f64.sqrt"     [0x9F "sqrt"]     Unary(f64) -> f64 = f64::sqrt;
    F64Add      "f64.add"      [0xA0 "add"]      Binary(f64, f64) -> f64 = Add::add;
    F64Sub      "f64.sub"      [0xA1 "sub"]      Binary(f64, f64) -> f64 = Sub::sub;
    F64Mul      "f64.mul"      [0xA2 "mul"]      Binary(f64, f64) -> f64 = Mul::mul;
    F64Div      "f64.div"      [0xA3 "div"]      Binary(f64, f64) -> f64 = Div::div;
    F64Min      "f64.min"      [0xA4 "min"]      Binary(f64, f64) -> f64 = min;
    F64Max      "f64.max"      [0xA5 "max"]      Binary(f64, f64) -> f64 = max;
    F64Copysign "f64.copysign" [0xA6 "copysign"] Binary(f64, f64) -> f64 = f64::copysign;

    // Conversions.
    I32WrapI64        "i32.wrap_i64"        [0xA7 "conv.i4" "conv.u4"] Unary(u64) -> u32 = |a| a as u32;
    I32TruncF32S      "i32.trunc_f32_s"     [0xA8 "conv.ovf.i4"] TryUnary(f32) -> i32 = truncate;
    I32TruncF32U      "i32.trunc_f32_u"     [0xA9 "conv.ovf.u4"] TryUnary(f32) -> u32 = truncate;
    I32TruncF64S      "i32.trunc_f64_s"     [0xAA "conv.ovf.i4"] TryUnary(f64) -> i32 = truncate;
    I32TruncF64U      "i32.trunc_f64_u"     [0xAB "conv.ovf.u4"] TryUnary(f64) -> u32 = truncate;
    I64ExtendI32S     "i64.extend_i32_s"    [0xAC "conv.i8"]   Unary(i32) -> i64 = i64::from;
    I64ExtendI32U     "i64.extend_i32_u"    [0xAD "conv.u8"]   Unary(u32) -> u64 = u64::from;
    I64TruncF32S      "i64.trunc_f32_s"     [0xAE "conv.ovf.i8"] TryUnary(f32) -> i64 = truncate;
    I64TruncF32U      "i64.trunc_f32_u"     [0xAF "conv.ovf.u8"] TryUnary(f32) -> u64 = truncate;
    I64TruncF64S      "i64.trunc_f64_s"     [0xB0 "conv.ovf.i8"] TryUnary(f64) -> i64 = truncate;
    I64TruncF64U      "i64.trunc_f64_u"     [0xB1 "conv.ovf.u8"] TryUnary(f64) -> u64 = truncate;
    F32ConvertI32S    "f32.convert_i32_s"   [0xB2 "conv.r4"]   Unary(i32) -> f32 = |a| a as f32;
    F32ConvertI32U    "f32.convert_i32_u"   [0xB3]             Unary(u32) -> f32 = |a| a as f32;
    F32ConvertI64S    "f32.convert_i64_s"   [0xB4 "conv.r4"]   Unary(i64) -> f32 = |a| a as f32;
    F32ConvertI64U    "f32.convert_i64_u"   [0xB5]             Unary(u64) -> f32 = |a| a as f32;
    F32DemoteF64      "f32.demote_f64"      [0xB6 "conv.r4"]   Unary(f64) -> f32 = |a| a as f32;
    F64ConvertI32S    "f64.convert_i32_s"   [0xB7 "conv.r8"]   Unary(i32) -> f64 = |a| a as f64;
    F64ConvertI32U    "f64.convert_i32_u"   [0xB8 "conv.r.un"] Unary(u32) -> f64 = |a| a as f64;
    F64ConvertI64S    "f64.convert_i64_s"   [0xB9 "conv.r8"]   Unary(i64) -> f64 = |a| a as f64;
    F64ConvertI64U    "f64.convert_i64_u"   [0xBA "conv.r.un"] Unary(u64) -> f64 = |a| a as f64;
    F64PromoteF32     "f64.promote_f32"     [0xBB "conv.r8"]   Unary(f32) -> f64 = f64::from;
    I32ReinterpretF32 "i32.reinterpret_f32" [0xBC]             Unary(f32) -> u32 = f32::to_bits;
    I64ReinterpretF64 "i64.reinterpret_f64" [0xBD]             Unary(f64) -> u64 = f64::to_bits;
    F32ReinterpretI32 "f32.reinterpret_i32" [0xBE]             Unary(u32) -> f32 = f32::from_bits;
    F64ReinterpretI64 "f64.reinterpret_i64" [0xBF]             Unary(u64) -> f64 = f64::from_bits;
    I32Extend8S       "i32.extend8_s"       [0xC0 "conv.i1"]   Unary(i32) -> i32 = |a| (a as i8).into();
    I32Extend16S      "i32.extend16_s"      [0xC1 "conv.i2"]   Unary(i32) -> i32 = |a| (a as i16).into();
    I64Extend8S       "i64.extend8_s"       [0xC2]             Unary(i64) -> i64 = |a| (a as i8).into();
    I64Extend16S      "i64.extend16_s"      [0xC3]             Unary(i64) -> i64 = |a| (a as i16).into();
    I64Extend32S      "i64.extend32_s"      [0xC4]             Unary(i64) -> i64 = |a| (a as i32).into();
    I32TruncSatF32S   "i32.trunc_sat_f32_s" [0xFC00 "conv.i4"] Unary(f32) -> i32 = |a| a as i32;
    I32TruncSatF32U   "i32.trunc_sat_f32_u" [0xFC01 "conv.u4"] Unary(f32) -> u32 = |a| a as u32;
    I32TruncSatF64S   "i32.trunc_sat_f64_s" [0xFC02 "conv.i4"] Unary(f64) -> i32 = |a| a as i32;
    I32TruncSatF64U   "i32.trunc_sat_f64_u" [0xFC03 "conv.u4"] Unary(f64) -> u32 = |a| a as u32;
    I64TruncSatF32S   "i64.trunc_sat_f32_s" [0xFC04 "conv.i8"] Unary(f32) -> i64 = |a| a as i64;
    I64TruncSatF32U   "i64.trunc_sat_f32_u" [0xFC05 "conv.u8"] Unary(f32) -> u64 = |a| a as u64;
    I64TruncSatF64S   "i64.trunc_sat_f64_s" [0xFC06 "conv.i8"] Unary(f64) -> i64 = |a| a as i64;
    I64TruncSatF64U   "i64.trunc_sat_f64_u" [0xFC07 "conv.u8"] Unary(f64) -> u64 = |a| a as u64;

    // What CIL has and WebAssembly lacks, under the prefix 0xFF, which WebAssembly never uses.
    I32Neg         "i32.neg"          [0xFF00 "neg"]         Unary(u32) -> u32 = u32::wrapping_neg;
    I32Not         "i32.not"          [0xFF01 "not"]         Unary(u32) -> u32 = |a| !a;
    I64Neg         "i64.neg"          [0xFF02 "neg"]         Unary(u64) -> u64 = u64::wrapping_neg;
    I64Not         "i64.not"          [0xFF03 "not"]         Unary(u64) -> u64 = |a| !a;
    F32Rem         "f32.rem"          [0xFF04 "rem"]         Binary(f32, f32) -> f32 = libm::fmodf;
    F64Rem         "f64.rem"          [0xFF05 "rem"]         Binary(f64, f64) -> f64 = libm::fmod;
    I32Extend8U    "i32.extend8_u"    [0xFF06 "conv.u1"]     Unary(u32) -> u32 = |a| a & 0xFF;
    I32Extend16U   "i32.extend16_u"   [0xFF07 "conv.u2"]     Unary(u32) -> u32 = |a| a & 0xFFFF;
    I32AddOvfS     "i32.add_ovf_s"    [0xFF08 "add.ovf"]     TryBinary(i32, i32) -> i32 = |a, b| fits(a.checked_add(b));
    I32AddOvfU     "i32.add_ovf_u"    [0xFF09 "add.ovf.un"]  TryBinary(u32, u32) -> u32 = |a, b| fits(a.checked_add(b));
    I32SubOvfS     "i32.sub_ovf_s"    [0xFF0A "sub.ovf"]     TryBinary(i32, i32) -> i32 = |a, b| fits(a.checked_sub(b));
    I32SubOvfU     "i32.sub_ovf_u"    [0xFF0B "sub.ovf.un"]  TryBinary(u32, u32) -> u32 = |a, b| fits(a.checked_sub(b));
    I32MulOvfS     "i32.mul_ovf_s"    [0xFF0C "mul.ovf"]     TryBinary(i32, i32) -> i32 = |a, b| fits(a.checked_mul(b));
    I32MulOvfU     "i32.mul_ovf_u"    [0xFF0D "mul.ovf.un"]  TryBinary(u32, u32) -> u32 = |a, b| fits(a.checked_mul(b));
    I64AddOvfS     "i64.add_ovf_s"    [0xFF0E "add.ovf"]     TryBinary(i64, i64) -> i64 = |a, b| fits(a.checked_add(b));
    I64AddOvfU     "i64.add_ovf_u"    [0xFF0F "add.ovf.un"]  TryBinary(u64, u64) -> u64 = |a, b| fits(a.checked_add(b));
    I64SubOvfS     "i64.sub_ovf_s"    [0xFF10 "sub.ovf"]     TryBinary(i64, i64) -> i64 = |a, b| fits(a.checked_sub(b));
    I64SubOvfU     "i64.sub_ovf_u"    [0xFF11 "sub.ovf.un"]  TryBinary(u64, u64) -> u64 = |a, b| fits(a.checked_sub(b));
    I64MulOvfS     "i64.mul_ovf_s"    [0xFF12 "mul.ovf"]     TryBinary(i64, i64) -> i64 = |a, b| fits(a.checked_mul(b));
    I64MulOvfU     "i64.mul_ovf_u"    [0xFF13 "mul.ovf.un"]  TryBinary(u64, u64) -> u64 = |a, b| fits(a.checked_mul(b));
    I32Narrow8S    "i32.narrow8_s"    [0xFF14 "conv.ovf.i1"] TryUnary(i64) -> i32 = narrow::<i8, _>;
    I32Narrow8U    "i32.narrow8_u"    [0xFF15 "conv.ovf.u1"] TryUnary(i64) -> u32 = narrow::<u8, _>;
    I32Narrow16S   "i32.narrow16_s"   [0xFF16 "conv.ovf.i2"] TryUnary(i64) -> i32 = narrow::<i16, _>;
    I32Narrow16U   "i32.narrow16_u"   [0xFF17 "conv.ovf.u2"] TryUnary(i64) -> u32 = narrow::<u16, _>;
    I32Narrow32S   "i32.narrow32_s"   [0xFF18 "conv.ovf.i4"] TryUnary(i64) -> i32 = narrow::<i32, _>;
    I32Narrow32U   "i32.narrow32_u"   [0xFF19 "conv.ovf.u4"] TryUnary(i64) -> u32 = narrow::<u32, _>;
    I64NotNegative "i64.not_negative" [0xFF1A "conv.ovf.u8"] TryUnary(i64) -> u64 = narrow::<u64, _>;

    // Services. References count as `u64`.
    MemoryGrow "memory.grow" [0x40 "memory.grow"] Service(u32) -> u32;
    MemoryInit "memory.init" [0xFC08]           Service(u32, u32, u32);
    DataDrop   "data.drop"   [0xFC09]           Service();
    RefFunc    "ref.func"    [0xD2]             Service() -> u64;
    TableGet   "table.get"   [0x25]             Service(u32) -> u64;
    TableSet   "table.set"   [0x26]             Service(u32, u64);
    TableInit  "table.init"  [0xFC0C]           Service(u32, u32, u32);
    ElemDrop   "elem.drop"   [0xFC0D]           Service();
    TableCopy  "table.copy"  [0xFC0E]           Service(u32, u32, u32);
    TableGrow  "table.grow"  [0xFC0F]           Service(u64, u32) -> u32;
    TableSize  "table.size"  [0xFC10]           Service() -> u32;
    TableFill  "table.fill"  [0xFC11]           Service(u32, u64, u32);
    MemoryCopyAny "memory.copy_any" []          Service(u32, u32, u32);
    MemoryFillAny "memory.fill_any" []          Service(u32, u32, u32);
    Throw      "throw"       []                 Service();
    ThrowRef   "throw_ref"   []                 Service();

    // The rest exist only in predecoded code. Moving values:
    I32Move      "i32.move"       [] Move(u32) -> u32;
    I64Move      "i64.move"       [] Move(u64) -> u64;
    F32Move      "f32.move"       [] Move(f32) -> f32;
    F64Move      "f64.move"       [] Move(f64) -> f64;
    I32Select    "i32.select"     [] Select(bool, u32, u32) -> u32;
    I64Select    "i64.select"     [] Select(bool, u64, u64) -> u64;
    F32Select    "f32.select"     [] Select(bool, f32, f32) -> f32;
    F64Select    "f64.select"     [] Select(bool, f64, f64) -> f64;
    I32GlobalGet "i32.global_get" [] GlobalGet() -> u32;
    I64GlobalGet "i64.global_get" [] GlobalGet() -> u64;
    F32GlobalGet "f32.global_get" [] GlobalGet() -> f32;
    F64GlobalGet "f64.global_get" [] GlobalGet() -> f64;
    I32GlobalSet "i32.global_set" [] GlobalSet(u32);
    I64GlobalSet "i64.global_set" [] GlobalSet(u64);
    F32GlobalSet "f32.global_set" [] GlobalSet(f32);
    F64GlobalSet "f64.global_set" [] GlobalSet(f64);
    I32ImportGet "i32.import_get" [] ImportGet() -> u32;
    I64ImportGet "i64.import_get" [] ImportGet() -> u64;
    F32ImportGet "f32.import_get" [] ImportGet() -> f32;
    F64ImportGet "f64.import_get" [] ImportGet() -> f64;
    I32ImportSet "i32.import_set" [] ImportSet(u32);
    I64ImportSet "i64.import_set" [] ImportSet(u64);
    F32ImportSet "f32.import_set" [] ImportSet(f32);
    F64ImportSet "f64.import_set" [] ImportSet(f64);
    CopySlots    "copy_slots"     [] CopySlots();
    ZeroSlots    "zero_slots"     [] ZeroSlots();

    // Operations with their sources exchanged, so that the first may be a constant.
    I32SubRev "i32.sub_rev" [] Binary(u32, u32) -> u32 = |a, b| b.wrapping_sub(a);
    I32ShlRev "i32.shl_rev" [] Binary(u32, u32) -> u32 = |a, b| b.wrapping_shl(a);
    I64SubRev "i64.sub_rev" [] Binary(u64, u64) -> u64 = |a, b| b.wrapping_sub(a);
    I64ShlRev "i64.shl_rev" [] Binary(u64, u64) -> u64 = |a, b| b.wrapping_shl(a as u32);
    F32SubRev "f32.sub_rev" [] Binary(f32, f32) -> f32 = |a, b| b - a;
    F32DivRev "f32.div_rev" [] Binary(f32, f32) -> f32 = |a, b| b / a;
    F64SubRev "f64.sub_rev" [] Binary(f64, f64) -> f64 = |a, b| b - a;
    F64DivRev "f64.div_rev" [] Binary(f64, f64) -> f64 = |a, b| b / a;

    // Branches.
    BrI32Eqz     "br.i32.eqz"      [] BranchUnary(u32) = is_zero;
    BrI32Nez     "br.i32.nez"      [] BranchUnary(u32) = is_not_zero;
    BrI32Eq      "br.i32.eq"       [] BranchBinary(u32, u32) = eq;
    BrI32Ne      "br.i32.ne"       [] BranchBinary(u32, u32) = ne;
    BrI32LtS     "br.i32.lt_s"     [] BranchBinary(i32, i32) = lt;
    BrI32LtU     "br.i32.lt_u"     [] BranchBinary(u32, u32) = lt;
    BrI32GtS     "br.i32.gt_s"     [] BranchBinary(i32, i32) = gt;
    BrI32GtU     "br.i32.gt_u"     [] BranchBinary(u32, u32) = gt;
    BrI32LeS     "br.i32.le_s"     [] BranchBinary(i32, i32) = le;
    BrI32LeU     "br.i32.le_u"     [] BranchBinary(u32, u32) = le;
    BrI32GeS     "br.i32.ge_s"     [] BranchBinary(i32, i32) = ge;
    BrI32GeU     "br.i32.ge_u"     [] BranchBinary(u32, u32) = ge;
    BrI32Test    "br.i32.test"     [] BranchBinary(u32, u32) = |a, b| a & b != 0;
    BrI32NotTest "br.i32.not_test" [] BranchBinary(u32, u32) = |a, b| a & b == 0;
    BrI64Eqz     "br.i64.eqz"      [] BranchUnary(u64) = is_zero;
    BrI64Nez     "br.i64.nez"      [] BranchUnary(u64) = is_not_zero;
    BrI64Eq      "br.i64.eq"       [] BranchBinary(u64, u64) = eq;
    BrI64Ne      "br.i64.ne"       [] BranchBinary(u64, u64) = ne;
    BrI64LtS     "br.i64.lt_s"     [] BranchBinary(i64, i64) = lt;
    BrI64LtU     "br.i64.lt_u"     [] BranchBinary(u64, u64) = lt;
    BrI64GtS     "br.i64.gt_s"     [] BranchBinary(i64, i64) = gt;
    BrI64GtU     "br.i64.gt_u"     [] BranchBinary(u64, u64) = gt;
    BrI64LeS     "br.i64.le_s"     [] BranchBinary(i64, i64) = le;
    BrI64LeU     "br.i64.le_u"     [] BranchBinary(u64, u64) = le;
    BrI64GeS     "br.i64.ge_s"     [] BranchBinary(i64, i64) = ge;
    BrI64GeU     "br.i64.ge_u"     [] BranchBinary(u64, u64) = ge;
    BrF32Eq      "br.f32.eq"       [] BranchBinary(f32, f32) = eq;
    BrF32Ne      "br.f32.ne"       [] BranchBinary(f32, f32) = ne;
    BrF32Lt      "br.f32.lt"       [] BranchBinary(f32, f32) = lt;
    BrF32Gt      "br.f32.gt"       [] BranchBinary(f32, f32) = gt;
    BrF32Le      "br.f32.le"       [] BranchBinary(f32, f32) = le;
    BrF32Ge      "br.f32.ge"       [] BranchBinary(f32, f32) = ge;
    BrF32NotLt   "br.f32.not_lt"   [] BranchBinary(f32, f32) = |a, b| !lt(a, b);
    BrF32NotGt   "br.f32.not_gt"   [] BranchBinary(f32, f32) = |a, b| !gt(a, b);
    BrF32NotLe   "br.f32.not_le"   [] BranchBinary(f32, f32) = |a, b| !le(a, b);
    BrF32NotGe   "br.f32.not_ge"   [] BranchBinary(f32, f32) = |a, b| !ge(a, b);
    BrF64Eq      "br.f64.eq"       [] BranchBinary(f64, f64) = eq;
    BrF64Ne      "br.f64.ne"       [] BranchBinary(f64, f64) = ne;
    BrF64Lt      "br.f64.lt"       [] BranchBinary(f64, f64) = lt;
    BrF64Gt      "br.f64.gt"       [] BranchBinary(f64, f64) = gt;
    BrF64Le      "br.f64.le"       [] BranchBinary(f64, f64) = le;
    BrF64Ge      "br.f64.ge"       [] BranchBinary(f64, f64) = ge;
    BrF64NotLt   "br.f64.not_lt"   [] BranchBinary(f64, f64) = |a, b| !lt(a, b);
    BrF64NotGt   "br.f64.not_gt"   [] BranchBinary(f64, f64) = |a, b| !gt(a, b);
    BrF64NotLe   "br.f64.not_le"   [] BranchBinary(f64, f64) = |a, b| !le(a, b);
    BrF64NotGe   "br.f64.not_ge"   [] BranchBinary(f64, f64) = |a, b| !ge(a, b);
    Jump         "jump"            [] Jump();
    JumpTable    "jump_table"      [] JumpTable(u32);
    Unreachable  "unreachable"     [] Unreachable();

    // Calls.
    Call         "call"          [] Call();
    CallIndirect "call_indirect" [] CallIndirect(u32);
    CallRef      "call_ref"      [] CallRef(u64);
    Return       "return"        [] Return();
    I32Return    "i32.return"    [] ReturnValue(u32);
    I64Return    "i64.return"    [] ReturnValue(u64);
    F32Return    "f32.return"    [] ReturnValue(f32);
    F64Return    "f64.return"    [] ReturnValue(f64);
    Leave        "leave"         [] Leave();
    TailCall         "tail_call"          [] TailCall();
    TailCallIndirect "tail_call_indirect" [] TailCallIndirect();
    TailCallRef      "tail_call_ref"      [] TailCallRef();

    // Added where they are needed.
    UseMemory "use_memory" [] UseMemory();
    Fuel      "fuel"       [] Fuel();
    Sample    "sample"     [] Sample();
} } }

pub(crate) use instruction_table;
