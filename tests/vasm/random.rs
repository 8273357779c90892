//! Random tangles of jumps, compared with a plain stack interpreter.

use vmfast::Val;

use crate::support::{outcome, seeded};

/// The variables: an argument and three locals.
const VARIABLES: usize = 4;
const BLOCKS: usize = 6;

/// Each has its mnemonic, how many values it pops and how many it pushes.
const STEPS: &[(&str, usize, usize)] = &[
    ("ldc.i4", 0, 1),
    ("ldloc", 0, 1),
    ("ldloc", 0, 1),
    ("stloc", 1, 0),
    ("dup", 1, 2),
    ("pop", 1, 0),
    ("neg", 1, 1),
    ("sub", 2, 1),
    ("and", 2, 1),
    ("clt", 2, 1),
    ("select", 3, 1),
    ("call", 2, 1),
];
const BRANCHES: &[(&str, usize)] =
    &[("nop", 0), ("br", 0), ("brtrue", 1), ("switch", 1), ("blt", 2)];

type Block = Vec<(&'static str, usize)>;

/// Blocks that each end with a branch, to one that starts with the same height of stack.
fn program(random: &mut impl FnMut(usize) -> usize) -> Vec<Block> {
    let choices = [random(3), random(8)];
    let mut heights = Vec::from_iter((0..BLOCKS).map(|_| choices[random(2)]));
    heights[0] = 0;
    heights.push(1);
    let block = |index: usize| {
        let (mnemonic, operands) = BRANCHES[random(BRANCHES.len())];
        let suits = |target: &usize| mnemonic == "br" || heights[*target] == heights[index + 1];
        let targets = Vec::from_iter((0..=BLOCKS).filter(suits));
        let target = targets[random(targets.len())];
        let (mut code, mut height, least) = (Vec::new(), heights[index], random(10));
        while code.len() < least || height != heights[target] + operands {
            let (step, pops, pushes) = STEPS[random(STEPS.len())];
            if pops <= height && height - pops + pushes < 12 {
                height = height - pops + pushes;
                code.push((step, random(VARIABLES)));
            }
        }
        code.push((mnemonic, target));
        code
    };
    (0..BLOCKS).map(block).collect()
}

fn source(blocks: &[Block]) -> String {
    let mut text = ".func mix(i32, i32) -> i32 | ldarg.0 | ldarg.1 | xor | ret | .end
        .func main(i32) -> (i32, i32, i32, i32, i32) | .locals i32, i32, i32 | "
        .to_owned();
    for (index, block) in blocks.iter().enumerate() {
        text += &format!("b{index}: ");
        for &(mnemonic, operand) in block {
            text += &match (mnemonic, operand) {
                ("ldloc" | "stloc", 3) => mnemonic.replace("loc", "arg.0"),
                ("ldc.i4" | "ldloc" | "stloc", _) => format!("{mnemonic} {operand}"),
                ("br" | "brtrue" | "blt" | "switch", _) => format!("{mnemonic} b{operand}"),
                ("call", _) => "call mix".into(),
                _ => mnemonic.into(),
            };
            text += " | ";
        }
    }
    text + &format!("b{BLOCKS}: ldloc.0 | ldloc.1 | ldloc.2 | ldarg.0 | ret | .end")
}

/// The results, unless the program seems to loop for ever.
fn interpret(blocks: &[Block], argument: i32) -> Option<String> {
    let (mut stack, mut variables, mut next) = (Vec::<i32>::new(), [0, 0, 0, argument], 0);
    for _ in 0..100 {
        let Some(block) = blocks.get(next) else {
            return Some(
                Vec::from_iter(stack.iter().chain(&variables).map(i32::to_string)).join(" "),
            );
        };
        next += 1;
        for &(mnemonic, operand) in block {
            let mut all = STEPS.iter().map(|step| (step.0, step.1)).chain(BRANCHES.iter().copied());
            let pops = all.find(|step| step.0 == mnemonic).unwrap().1;
            match (mnemonic, &stack.split_off(stack.len() - pops)[..]) {
                ("ldc.i4", _) => stack.push(operand as i32),
                ("ldloc", _) => stack.push(variables[operand]),
                ("stloc", &[a]) => variables[operand] = a,
                ("dup", &[a]) => stack.extend([a, a]),
                ("neg", &[a]) => stack.push(a.wrapping_neg()),
                ("sub", &[a, b]) => stack.push(a.wrapping_sub(b)),
                ("and", &[a, b]) => stack.push(a & b),
                ("call", &[a, b]) => stack.push(a ^ b),
                ("clt", &[a, b]) => stack.push((a < b).into()),
                ("select", &[a, b, which]) => stack.push(if which != 0 { a } else { b }),
                ("br", _) | ("switch", [0]) | ("brtrue", [..=-1 | 1..]) => next = operand,
                ("blt", &[a, b]) if a < b => next = operand,
                _ => {}
            }
        }
    }
    None
}

#[test]
fn every_back_end_agrees_with_the_interpreter() {
    let (mut random, mut compared) = (seeded(2), 0);
    while compared < 300 {
        let (blocks, argument) = (program(&mut random), random(9) as i32 - 2);
        if let Some(expected) = interpret(&blocks, argument) {
            let source = source(&blocks);
            assert_eq!(outcome(&source, &[Val::I32(argument)]), expected, "{argument}: {source}");
            compared += 1;
        }
    }
}
