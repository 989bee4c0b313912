//! Run-time choice of the instruction set.

/// Runs `kernel`, compiled for the widest vector instructions that this processor has.
///
/// Only inlined code is recompiled, so mark the closure and what it calls `#[inline(always)]`. Kernels fix their
/// own order of additions and use no fused multiply-add, so every instruction set gives the same bits.
#[inline(always)]
pub fn vectorised<T>(kernel: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(kernel)
}

/// Asks for `values[place]` to be brought into the cache. A place out of range is harmless.
#[inline(always)]
pub fn prefetch<T>(values: &[T], place: usize) {
    let _address = values.as_ptr().wrapping_add(place);
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}
