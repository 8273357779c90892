//! The standard library's maps, heaps, queues and sorts, with indexmap and petgraph's searches.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasherDefault, DefaultHasher};

use common::{Random, mix};
use indexmap::IndexMap;
use petgraph::algo::{dijkstra, kosaraju_scc, min_spanning_tree};
use petgraph::graph::DiGraph;

const ROUNDS: u32 = 5;

type Fixed = BuildHasherDefault<DefaultHasher>;

fn ordered(random: &mut Random) -> u32 {
    let mut map = BTreeMap::new();
    let mut heap = BinaryHeap::new();
    let mut queue = VecDeque::new();
    let mut hash = 0;
    for i in 0..40_000 {
        let key = random.below(10_000);
        *map.entry(key).or_insert(0) += i;
        heap.push(Reverse((u64::from(key), i)));
        queue.push_back(key);
        if i % 3 == 2 {
            map.remove(&queue.pop_front().unwrap());
            let Reverse((_, index)) = heap.pop().unwrap();
            hash =
                map.range(key..).take(4).fold(hash ^ index, |hash, (_, &value)| mix(hash, value));
        }
    }
    hash
}

fn hashed(random: &mut Random) -> u32 {
    let text = random.text(20_000);
    let mut counts: HashMap<&str, u32, Fixed> = HashMap::default();
    let mut groups: IndexMap<String, Vec<usize>, Fixed> = IndexMap::default();
    let mut cells: HashSet<(u32, u32), Fixed> = HashSet::default();
    for (index, word) in text.split_whitespace().enumerate() {
        *counts.entry(word).or_default() += 1;
        groups.entry(word[..2].to_owned()).or_default().push(index);
        cells.insert((random.below(100), random.below(100)));
    }
    let start = cells.len() as u32 + counts.values().max().unwrap();
    groups.values().fold(start, |hash, group| mix(hash, group.len() as u32))
}

fn sorted(random: &mut Random) -> u32 {
    let mut integers: Vec<u32> = (0..80_000).map(|_| random.next_u32()).collect();
    integers.sort_unstable();
    let mut reals: Vec<(f64, u32)> = (0..20_000).map(|i| (random.unit(), i)).collect();
    reals.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap());
    let mut words: Vec<String> = (0..8000).map(|_| random.word()).collect();
    words.sort();
    words.dedup();
    let rank = |key| integers.partition_point(|&value| value < key) as u32;
    reals.iter().fold(words.len() as u32, |hash, &(_, i)| mix(hash, rank(i << 17)))
}

fn graphs(random: &mut Random) -> u32 {
    let edges = (0..40_000).map(|_| (random.below(10_000), random.below(10_000), random.below(99)));
    let graph = DiGraph::<(), u32>::from_edges(edges);
    let distances = dijkstra(&graph, 0.into(), None, |edge| *edge.weight());
    let parts = kosaraju_scc(&graph).len() + min_spanning_tree(&graph).count();
    mix(distances.values().sum(), parts as u32)
}

fn main() {
    let mut random = Random::default();
    let mut hash = 0;
    for _ in 0..ROUNDS {
        for kernel in [ordered, hashed, sorted, graphs] {
            hash = mix(hash, kernel(&mut random));
        }
    }
    println!("{hash:08x}");
}
