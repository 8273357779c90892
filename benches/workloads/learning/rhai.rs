//! Runs a script in Rhai, a tree-walking interpreter: loops, calls, arrays, maps and strings.

const ROUNDS: i64 = 12;

const SCRIPT: &str = r#"
fn hanoi(n) { if n == 0 { 0 } else { hanoi(n - 1) + 1 + hanoi(n - 1) } }

let total = 0;
for round in 0..rounds {
    total += hanoi(10);
    let items = [];
    for i in 0..800 { items.push((i * 7919 + round) % 1009); }
    items.sort();
    total += items.filter(|x| x % 3 == 0).map(|x| x * x).reduce(|sum, x| sum + x, 0);
    let counts = #{};
    for item in items {
        let key = `k${item % 50}`;
        counts[key] = (counts[key] ?? 0) + key.len();
    }
    total += counts.k7;
    let x = 0.5;
    let steps = 0;
    while steps < 3000 { x = 3.7 * x * (1.0 - x); steps += 1; }
    total += (x * 1000.0).to_int();
}
total
"#;

fn main() {
    rhai::config::hashing::set_hashing_seed(Some([1, 2, 3, 4])).unwrap();
    let mut scope = rhai::Scope::new();
    scope.push("rounds", ROUNDS);
    let total: i64 = rhai::Engine::new().eval_with_scope(&mut scope, SCRIPT).unwrap();
    println!("{total}");
}
