//! Parses generated Markdown, TOML, YAML, XML and CSV.

use common::{Random, checksum, mix};

const SCALE: u32 = 1800;

/// Joins `count` records, each made from its index, a word and a number.
fn generate(random: &mut Random, count: u32, record: fn(u32, &str, u32) -> String) -> String {
    (0..count).map(|i| record(i, &random.word(), random.below(9999))).collect()
}

fn markdown(random: &mut Random) -> u32 {
    let source = generate(random, SCALE * 3, |i, word, n| {
        format!(
            "## {word} {i}\n\nSome *{word}* and **bold** `{n}` &amp; [a link](/{word}).\n\n- one\n- two\n\n> {word}\n\n"
        )
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, pulldown_cmark::Parser::new(&source));
    checksum(html.as_bytes())
}

fn toml(random: &mut Random) -> u32 {
    let source = generate(random, SCALE, |i, word, n| {
        format!("[item{i}]\nname = \"{word}\" # note\nsizes = [{n}, 2.5]\nat = {{ x = true }}\n")
    });
    checksum(source.parse::<toml::Table>().unwrap().to_string().as_bytes())
}

fn yaml(random: &mut Random) -> u32 {
    let source = generate(random, SCALE * 2, |i, word, n| {
        format!("- id: {i}\n  name: '{word}'\n  sizes: [{n}, 2.5]\n  tags:\n    - {word} too\n")
    });
    let documents = yaml_rust2::YamlLoader::load_from_str(&source).unwrap();
    let mut text = String::new();
    yaml_rust2::YamlEmitter::new(&mut text).dump(&documents[0]).unwrap();
    checksum(text.as_bytes())
}

fn xml(random: &mut Random) -> u32 {
    let items = generate(random, SCALE * 8, |i, word, n| {
        format!("<item id='{i}'>\n <name>{word} &lt; more</name><size value=\"{n}\"/></item>")
    });
    let source = format!("<list>{items}</list>");
    let document = roxmltree::Document::parse(&source).unwrap();
    document.descendants().filter_map(|node| node.attribute("value")?.parse().ok()).fold(0, mix)
}

fn csv(random: &mut Random) -> u32 {
    let source = generate(random, SCALE * 20, |i, word, n| format!("{i},\"{word}, jr\",{n}.25\n"));
    let mut reader = csv::Reader::from_reader(source.as_bytes());
    reader.records().map(|record| record.unwrap()[2].parse::<f64>().unwrap() as u32).fold(0, mix)
}

fn main() {
    let mut random = Random::default();
    for format in [markdown, toml, yaml, xml, csv] {
        println!("{:08x}", format(&mut random));
    }
}
