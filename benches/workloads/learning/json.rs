//! Writes and parses JSON with serde_json, both as typed records and as untyped values.

use common::{Random, checksum};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const ORDERS: u32 = 40_000;

#[derive(Serialize, Deserialize, PartialEq)]
struct Order {
    id: u64,
    customer: String,
    note: Option<String>,
    paid: bool,
    status: Status,
    items: Vec<Item>,
}

#[derive(Serialize, Deserialize, PartialEq)]
enum Status {
    Open,
    Shipped { carrier: String, days: i32 },
}

#[derive(Serialize, Deserialize, PartialEq)]
struct Item {
    name: String,
    quantity: u32,
    price: f64,
}

fn generate_order(random: &mut Random) -> Order {
    Order {
        id: u64::from(random.next_u32()) * 1000,
        customer: format!("{} {}", random.word(), random.word()),
        note: (random.below(3) == 0).then(|| format!("\"{}\"\n\tcafé \u{1}", random.word())),
        paid: random.below(2) == 0,
        status: match random.below(2) {
            0 => Status::Open,
            _ => Status::Shipped { carrier: random.word(), days: random.below(20) as i32 - 5 },
        },
        items: (0..random.below(6))
            .map(|_| Item {
                name: random.word(),
                quantity: 1 + random.below(50),
                price: f64::from(random.below(100_000)) / 100.0,
            })
            .collect(),
    }
}

fn main() {
    let mut random = Random::default();
    let orders: Vec<Order> = (0..ORDERS).map(|_| generate_order(&mut random)).collect();

    let compact = serde_json::to_string(&orders).unwrap();
    let value: Value = serde_json::from_str(&compact).unwrap();
    let pretty = serde_json::to_string_pretty(&value).unwrap();
    let parsed: Vec<Order> = serde_json::from_str(&pretty).unwrap();
    assert!(parsed == orders);

    println!("{} {} {:08x}", compact.len(), pretty.len(), checksum(compact.as_bytes()));
}
