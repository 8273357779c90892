//! Classic kernels in plain Rust: permutations, trees, grids, matrices, dynamic dispatch, Sudoku.

use std::cell::RefCell;
use std::hint::black_box;
use std::rc::Rc;

use common::{Random, mix};

const ROUNDS: u32 = 3;

fn fannkuch(order: &mut [u8], fixed: usize) -> u32 {
    if fixed == order.len() {
        let mut stack = [0; 16];
        stack[..fixed].copy_from_slice(order);
        let mut flips = 0;
        while stack[0] != 0 {
            let top = usize::from(stack[0]);
            stack[..=top].reverse();
            flips += 1;
        }
        return flips;
    }
    let mut most = 0;
    for i in fixed..order.len() {
        order.swap(fixed, i);
        most = most.max(fannkuch(order, fixed + 1));
        order.swap(fixed, i);
    }
    most
}

struct Tree(Option<(Box<Tree>, Box<Tree>)>);

impl Tree {
    fn grow(depth: u32) -> Box<Self> {
        Box::new(Self((depth > 0).then(|| (Self::grow(depth - 1), Self::grow(depth - 1)))))
    }

    fn count(&self) -> u32 {
        1 + self.0.as_ref().map_or(0, |(left, right)| left.count() + right.count())
    }
}

fn life(random: &mut Random, side: usize) -> u32 {
    let mut grid: Vec<Vec<bool>> =
        (0..side).map(|_| (0..side).map(|_| random.below(3) == 0).collect()).collect();
    for _ in 0..50 {
        let mut next = grid.clone();
        for (y, row) in next.iter_mut().enumerate() {
            for (x, cell) in row.iter_mut().enumerate() {
                let mut around = 0;
                for dy in [side - 1, 0, 1] {
                    for dx in [side - 1, 0, 1] {
                        around += u8::from(grid[(y + dy) % side][(x + dx) % side]);
                    }
                }
                *cell = around == 3 || (*cell && around == 4);
            }
        }
        grid = next;
    }
    grid.iter().flatten().filter(|&&alive| alive).count() as u32
}

fn matrices(random: &mut Random, n: usize) -> u32 {
    let a: Vec<Vec<f64>> = (0..n).map(|_| (0..n).map(|_| random.unit()).collect()).collect();
    let mut product = vec![0.0; n * n];
    for i in 0..n {
        for j in 0..n {
            for k in 0..n {
                product[i * n + j] += a[i][k] * a[k][j];
            }
        }
    }
    let flat: Vec<f32> = product.iter().map(|&value| value as f32).collect();
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(x, y)| x * y).sum::<f32>();
    flat.chunks(n).flat_map(|a| flat.chunks(n).map(move |b| dot(a, b) as u32)).fold(0, mix)
}

fn sudoku(cells: &mut [u8; 81], start: usize, budget: &mut u32) -> u32 {
    let Some(at) = (start..81).find(|&i| cells[i] == 0) else { return 1 };
    let (row, column) = (at / 9, at % 9);
    let corner = row / 3 * 27 + column / 3 * 3;
    let mut solutions = 0;
    for digit in 1..=9 {
        let taken = (0..9).any(|i| {
            cells[row * 9 + i] == digit
                || cells[i * 9 + column] == digit
                || cells[corner + i / 3 * 9 + i % 3] == digit
        });
        if !taken && *budget > 0 {
            *budget -= 1;
            cells[at] = digit;
            solutions += sudoku(cells, at + 1, budget);
            cells[at] = 0;
        }
    }
    solutions
}

enum Op {
    Push(i64),
    Add,
    Multiply,
    Duplicate,
    Call(Box<dyn Fn(i64) -> i64>),
}

fn stack_machine(random: &mut Random) -> Option<u32> {
    let calls = Rc::new(RefCell::new(0u32));
    let mut program = Vec::new();
    for _ in 0..100 {
        let (calls, modulus) = (Rc::clone(&calls), i64::from(random.next_u32()) + 1);
        let reduce = move |value| {
            *calls.borrow_mut() += 1;
            value % modulus
        };
        program.extend([
            Op::Duplicate,
            Op::Multiply,
            Op::Push(modulus / 3),
            Op::Add,
            Op::Call(Box::new(reduce)),
        ]);
    }
    let mut stack = vec![1i64];
    for op in program.iter().cycle().take(1_500_000) {
        let value = match op {
            Op::Push(value) => *value,
            Op::Add => stack.pop()?.wrapping_add(stack.pop()?),
            Op::Multiply => stack.pop()?.wrapping_mul(stack.pop()?),
            Op::Duplicate => *stack.last()?,
            Op::Call(function) => function(stack.pop()?),
        };
        stack.push(value);
    }
    Some(mix(calls.take(), stack.pop()? as u32))
}

fn main() {
    let mut random = Random::default();
    let mut hash = 0;
    for _ in 0..ROUNDS {
        let results = [
            fannkuch(&mut (0..black_box(9)).collect::<Vec<u8>>(), 1),
            fannkuch(&mut (0..black_box(9)).rev().collect::<Vec<u8>>(), 0),
            (0..20).map(|_| black_box(Tree::grow(12)).count()).sum(),
            life(&mut random, black_box(90)),
            matrices(&mut random, black_box(130)),
            sudoku(&mut [0; 81], 0, &mut 60_000),
            stack_machine(&mut random).unwrap(),
        ];
        hash = results.into_iter().fold(hash, mix);
    }
    println!("{hash:08x}");
}
