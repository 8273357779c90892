//! Plays random chess games with cozy-chess and counts the lines that follow each position.

use common::{Random, mix};
use cozy_chess::{Board, Move};

const GAMES: u32 = 8;

fn perft(board: &Board, depth: u32) -> u32 {
    let mut lines = 0;
    board.generate_moves(|moves| {
        if depth == 1 {
            lines += moves.len() as u32;
        } else {
            for step in moves {
                let mut next = board.clone();
                next.play_unchecked(step);
                lines += perft(&next, depth - 1);
            }
        }
        false
    });
    lines
}

fn main() {
    let mut random = Random::default();
    let mut hash = 0;
    for _ in 0..GAMES {
        let mut board = Board::default();
        for _ in 0..80 {
            let mut legal: Vec<Move> = Vec::new();
            board.generate_moves(|moves| {
                legal.extend(moves);
                false
            });
            if legal.is_empty() {
                break;
            }
            board.play_unchecked(*random.pick(&legal));
            hash = mix(hash, perft(&board, 3));
        }
    }
    println!("{hash:08x}");
}
