//! Parses generated Rust source with syn and lays it out again with prettyplease.

use common::{Random, checksum, mix};

const FILES: u32 = 28;

fn expression(random: &mut Random, depth: u32) -> String {
    if depth == 0 {
        return format!("v_{}", random.word());
    }
    let (a, b) = (expression(random, depth - 1), expression(random, depth - 1));
    match random.below(6) {
        0 => format!("({a} + {b} * {})", random.below(1000)),
        1 => format!("call::<u8>(&{a}, {b})?"),
        2 => format!("(if {a} {{ {b} }} else {{ \"none\" }})"),
        3 => format!("{a}.iter().map(|(x, _)| {b})"),
        4 => format!("(match {a} {{ Some(Point {{ x, .. }}) if x > 0 => {b}, _ => return }})"),
        _ => format!("[{a}, {b}][0]"),
    }
}

fn main() {
    let mut random = Random::default();
    let mut hash = 0;
    for _ in 0..FILES {
        let mut source = String::new();
        for i in 0..20 {
            let body = expression(&mut random, 4);
            source += &format!(
                "#[derive(Clone)] pub struct S{i}<'a, T> {{ name: &'a str, items: Vec<Option<T>> }}
                impl<T: Ord> S{i}<'_, T> {{ fn run(&mut self) -> u32 {{ let y = {body}; y }} }}"
            );
        }
        let file = syn::parse_file(&source).unwrap();
        hash = mix(hash, checksum(prettyplease::unparse(&file).as_bytes()));
    }
    println!("{hash:08x}");
}
