//! Run-time choice of the instruction set.

/// Runs `kernel`, compiled for the widest vector instructions that this processor has.
///
/// Only inlined code is recompiled, so mark the closure and what it calls `#[inline(always)]`. Kernels fix their
/// own order of additions and use no fused multiply-add, so every instruction set gives the same bits.
#[inline(always)]
pub fn vectorised<T>(kernel: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(kernel)
}
