//! The forms that instructions take.

/// How an instruction uses its operands, and where control goes next.
///
/// *Sources* are values. *Parameters* are numbers fixed when a function is predecoded; those of
/// each shape are listed below.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Moves a value or a constant.
    Move,
    /// A function of one value.
    Unary,
    /// A function of two values.
    Binary,
    /// A function of three values.
    Ternary,
    /// A function of one value that may trap.
    TryUnary,
    /// A function of two values that may trap.
    TryBinary,
    /// The second source if the first is not zero, else the third.
    Select,
    /// Reads memory. Parameter: the offset of the last byte from the address.
    Load,
    /// Writes memory. Parameter: as for `Load`.
    Store,
    /// The size of the memory in pages.
    MemorySize,
    /// Changes a range of memory.
    Bulk,
    /// Reads one of the instance's own globals. Parameter: its first slot.
    GlobalGet,
    /// Writes one of the instance's own globals. Parameter: its first slot.
    GlobalSet,
    /// Reads an imported global. Parameter: which.
    ImportGet,
    /// Writes an imported global. Parameter: which.
    ImportSet,
    /// Branches on a test of one value. Parameter: the target.
    BranchUnary,
    /// Branches on a comparison. Parameter: the target.
    BranchBinary,
    /// Parameter: the target.
    Jump,
    /// Takes one of the jumps that follow. Parameter: the index of the last, the default.
    JumpTable,
    /// Parameters: the function, and the callee's frame.
    Call,
    /// Calls an element of table 0. Parameters: its type, and the callee's frame.
    CallIndirect,
    /// Calls a function reference. Parameters: as for `CallIndirect`.
    CallRef,
    /// Puts a call in place of the running function. Parameters: the function, its first argument,
    /// and the first slot that the running function shares with its caller.
    TailCall,
    /// The same for an element of table 0, whose index follows the arguments. The first parameter
    /// is its type.
    TailCallIndirect,
    /// The same for a function reference.
    TailCallRef,
    /// Returns nothing, or results that are in place already.
    Return,
    /// Returns one value.
    ReturnValue,
    /// Parameters: the first slot to write, the first to read, and how many.
    CopySlots,
    /// Parameters: the first slot, and how many.
    ZeroSlots,
    /// Work that needs the whole store, done outside the dispatch loop on operands in consecutive
    /// slots. Parameters: the first slot, and two indices.
    Service,
    /// Makes another memory the one that loads and stores use. Parameter: which.
    UseMemory,
    /// Takes fuel. Parameter: how much.
    Fuel,
    /// Lets a profiler take a sample. Parameter: how many frames to leave out.
    Sample,
    /// Traps.
    Unreachable,
    /// Hands a function's result to whatever called it from outside the dispatch loop.
    Leave,
}

impl Shape {
    /// A bit for each word of a predecoded instruction that holds a parameter. They are adjacent.
    #[inline(always)]
    pub const fn parameter_words(self) -> u8 {
        use Shape::*;
        match self {
            Load | GlobalGet | ImportGet => 0b1000,
            Store | GlobalSet | ImportSet | BranchUnary | BranchBinary | Jump | JumpTable => 0b0001,
            UseMemory | Fuel | Sample => 0b0001,
            Call | CallIndirect | CallRef | ZeroSlots => 0b1100,
            CopySlots | Service | TailCall | TailCallIndirect | TailCallRef => 0b1110,
            _ => 0,
        }
    }

    /// The word that holds the parameter `index`.
    #[inline(always)]
    pub const fn parameter_word(self, index: usize) -> usize {
        self.parameter_words().trailing_zeros() as usize + index
    }

    /// Whether the source at `index`, of `size` bytes, may be a constant.
    #[inline(always)]
    pub const fn takes_immediate(self, index: usize, size: usize) -> bool {
        use Shape::*;
        match self {
            Move | Load | Store => true,
            Binary | TryBinary | BranchBinary => index == 1,
            // A wide constant takes the next word too, which these have no room for.
            Select | Ternary | Bulk => index > 0 && size != 8,
            _ => false,
        }
    }

    /// Whether the parameter is a branch target.
    #[inline]
    pub const fn has_target(self) -> bool {
        matches!(self, Self::BranchUnary | Self::BranchBinary | Self::Jump)
    }

    /// Whether it calls a function.
    #[inline]
    pub const fn is_call(self) -> bool {
        matches!(self, Self::Call | Self::CallIndirect | Self::CallRef)
    }

    #[inline]
    pub const fn is_tail_call(self) -> bool {
        matches!(self, Self::TailCall | Self::TailCallIndirect | Self::TailCallRef)
    }

    /// Whether the dispatch loop may be entered at the next instruction, which must start a record.
    #[inline]
    pub const fn suspends(self) -> bool {
        self.is_call()
            || self.is_tail_call()
            || matches!(self, Self::Service | Self::Bulk | Self::Fuel | Self::Sample)
    }

    /// Whether it is not worth keeping values in machine registers across it.
    #[inline]
    pub const fn clobbers_registers(self) -> bool {
        // Fuel is taken in every round of a loop, so it keeps the pins.
        (self.suspends() && !matches!(self, Self::Fuel))
            || matches!(self, Self::CopySlots | Self::ZeroSlots)
    }

    /// Whether control never reaches the next instruction from this one.
    #[inline]
    pub const fn is_terminator(self) -> bool {
        use Shape::*;
        matches!(self, Jump | JumpTable | Return | ReturnValue | Unreachable | Leave)
    }

    /// Whether a backtrace can point at it.
    #[inline]
    pub const fn is_observable(self) -> bool {
        use Shape::*;
        self.suspends() || matches!(self, TryUnary | TryBinary | Load | Store | Unreachable)
    }
}
