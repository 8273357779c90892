//! The specification's scripts run only the host's meanings, so the others are held to those.

use super::lanes::map;
use super::{V128, host, portable};

/// Vectors with extreme lanes of every size, and others at random.
fn samples() -> Vec<V128> {
    let floats = [f32::NAN, f32::INFINITY, -3e9, 2147483648.0];
    let extremes =
        [V128::default(), V128::of(u128::MAX), V128::of([i16::MIN; 8]), V128::of(floats)];
    let random = |&bits: &u128| Some(bits.wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(37) + 1);
    let random = std::iter::successors(Some(u128::MAX / 7), random).map(V128::from);
    let small = random.clone().map(|vector| map(|lane: i32| lane >> 14)(vector));
    extremes.into_iter().chain(random.take(20)).chain(small.take(20)).collect()
}

macro_rules! assert_same {
    ($($function:ident $(::<$($generic:tt),*>)? ($($argument:expr),*);)*) => {$(
        assert_eq!(
            host::$function$(::<$($generic),*>)?($($argument),*),
            portable::$function$(::<$($generic),*>)?($($argument),*),
            stringify!($function),
        );
    )*};
}

#[test]
fn the_host_agrees_with_the_portable_meanings() {
    host::detect();
    for a in samples() {
        for b in samples() {
            let indices = map(|index: u8| index % 20)(b);
            assert_same! {
                swizzle(a, b); swizzle(a, indices); dot(a, b); truncate_f32(a);
                bitmask::<i8>(a); bitmask::<i16>(a); bitmask::<i32>(a); bitmask::<i64>(a);
                saturate::<i16, i8>(a, b); saturate::<i16, u8>(a, b);
                saturate::<i32, i16>(a, b); saturate::<i32, u16>(a, b);
                interleave::<u8, false>(a, b); interleave::<u8, true>(a, b);
                interleave::<u16, false>(a, b); interleave::<u16, true>(a, b);
                interleave::<u32, false>(a, b); interleave::<u32, true>(a, b);
            }
            #[cfg(target_arch = "x86_64")]
            for indices in [b, indices] {
                assert_eq!(host::swizzle_by_steps(a, indices), portable::swizzle(a, indices));
            }
        }
    }
}
