//! Computes digits of pi and modular powers with num-bigint, and interest with rust_decimal.

use common::{Random, checksum, mix};
use num_bigint::{BigInt, BigUint};
use rust_decimal::Decimal;

const SCALE: u32 = 7;

fn pi_digits(count: usize) -> String {
    let (mut q, mut r, mut t) = (BigInt::from(1), BigInt::from(180), BigInt::from(60));
    let mut digits = String::new();
    for i in (2u64..).take(count) {
        let u = 3 * (3 * i + 1) * (3 * i + 2);
        let digit: BigInt = (&q * (27 * i - 12) + &r * 5) / (&t * 5);
        r = (&q * (5 * i - 2) + r - &digit * &t) * (10 * u);
        q *= 10 * i * (2 * i - 1);
        t *= u;
        digits += &digit.to_string();
    }
    digits
}

fn main() {
    let mut random = Random::default();
    let mut hash = checksum(pi_digits(SCALE as usize * 120).as_bytes());
    for _ in 0..SCALE {
        let [base, exponent, modulus] =
            [(); 3].map(|()| BigUint::from_bytes_le(&random.bytes(128)));
        let power = base.modpow(&exponent, &modulus).pow(60);
        hash = mix(hash, checksum(power.sqrt().to_string().as_bytes()));
    }
    let mut total = Decimal::ZERO;
    for _ in 0..SCALE * 300 {
        let mut balance = Decimal::new(random.next_u32().into(), 2);
        let rate = Decimal::new(random.below(900).into(), 4) / Decimal::from(12);
        for _ in 0..36 {
            balance = (balance + balance * rate).round_dp(4);
        }
        total += balance;
    }
    println!("{hash:08x} {total}");
}
