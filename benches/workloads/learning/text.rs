//! Diffs, compares, wraps, normalises, segments and formats text.

use std::fmt::Write;

use common::{Random, checksum, mix};
use similar::TextDiff;
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

const ROUNDS: u32 = 4;

fn diff(text: &str) -> u32 {
    let edited = text.replace("ab", "ba").replace("q\n", "\n").replace("zz", "\n");
    let patch = TextDiff::from_lines(text, &edited).unified_diff().to_string();
    let changes = TextDiff::from_words(&text[..20_000], &edited[..20_000]).ops().len();
    mix(checksum(patch.as_bytes()), changes as u32)
}

fn distances(text: &str) -> u32 {
    let lines: Vec<&str> = text.lines().take(250).collect();
    lines
        .windows(2)
        .map(|pair| {
            strsim::levenshtein(pair[0], pair[1]) as u32
                + (strsim::jaro_winkler(pair[0], pair[1]) * 100.0) as u32
        })
        .fold(0, mix)
}

fn wrap(text: &str) -> u32 {
    checksum(textwrap::fill(text, 30).as_bytes())
}

fn unicode(text: &str) -> u32 {
    let accented = text[..40_000].replace('e', "é").replace('k', "한").replace('s', "ß");
    let composed: String = accented.to_uppercase().nfd().nfc().collect();
    let pieces = composed.graphemes(true).count() + composed.unicode_words().count();
    mix(checksum(composed.as_bytes()), pieces as u32)
}

fn format(text: &str) -> u32 {
    let mut table = String::new();
    for (i, word) in text.split(' ').take(6000).enumerate() {
        let reversed: String = word.trim().chars().rev().collect();
        let share = i as f64 / 7.0;
        writeln!(table, "{i:>6} {reversed:<12} {word:?} {share:.3} {share} {i:#x}").unwrap();
    }
    checksum(table.as_bytes())
}

fn main() {
    let mut random = Random::default();
    let mut hash = 0;
    for _ in 0..ROUNDS {
        let text = random.text(15_000);
        for kernel in [diff, distances, wrap, unicode, format] {
            hash = mix(hash, kernel(&text));
        }
    }
    println!("{hash:08x}");
}
