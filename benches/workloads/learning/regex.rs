//! Compiles regular expressions, then searches and rewrites generated text with them.

use common::{Random, checksum, mix};
use regex::Regex;

const WORDS: u32 = 1_000_000;

const PATTERNS: &[&str] = &[
    r"Sherlock|Watson|Moriarty",
    r"(?i)holmes",
    r"[a-z]+ing\b",
    r"[\w.+-]+@[\w-]+\.[a-z]{2,}",
    r"https?://[^/\s]+/\S*",
    r"(?:(?:25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])\.){3}[0-9]{1,3}",
    r"\p{Greek}+",
    r"[a-q][^u-z]{9}x",
];

fn generate_text() -> String {
    let mut random = Random::default();
    let words: Vec<String> = (0..4096).map(|_| random.word()).collect();
    let mut text = String::new();
    for _ in 0..WORDS {
        let word = random.pick(&words);
        match random.below(100) {
            0 => text += *random.pick(&["Sherlock", "Watson", "HOLMES", "Holmes", "λόγος"]),
            1 => text += &format!("{word}@{}.example", random.pick(&words)),
            2 => text += &format!("https://{word}.example/{}", random.below(1000)),
            3 => text += &format!("10.0.{}.{}", random.below(300), random.below(300)),
            4 | 5 => {
                text += &format!(
                    "20{:02}-0{}-1{}",
                    random.below(30),
                    1 + random.below(9),
                    random.below(10)
                )
            }
            6 | 7 => text += &format!("{word}ing"),
            _ => text += word,
        }
        text.push(if random.below(12) == 0 { '\n' } else { ' ' });
    }
    text
}

fn main() {
    let text = generate_text();
    let (mut matches, mut hash) = (0, 0);
    for pattern in PATTERNS {
        for found in Regex::new(pattern).unwrap().find_iter(&text) {
            matches += 1;
            hash = mix(mix(hash, found.start() as u32), found.end() as u32);
        }
    }
    let date = Regex::new(r"(?<year>\d{4})-(?<month>\d{2})-(?<day>\d{2})").unwrap();
    let rewritten = date.replace_all(&text, "$day/$month/$year");
    println!("{matches} {hash:08x} {:08x}", checksum(rewritten.as_bytes()));
}
