//! Solves random 3-SAT problems near the threshold of satisfiability with BatSat.

use batsat::{BasicSolver, Lit, SolverInterface, lbool};
use common::Random;

const PROBLEMS: u32 = 16;
const VARIABLES: u32 = 150;

fn main() {
    let mut random = Random::default();
    let mut answers = String::new();
    for _ in 0..PROBLEMS {
        let mut solver = BasicSolver::default();
        let variables: Vec<_> = (0..VARIABLES).map(|_| solver.new_var_default()).collect();
        for _ in 0..VARIABLES * 426 / 100 {
            let mut clause =
                (0..3).map(|_| Lit::new(*random.pick(&variables), random.below(2) == 0)).collect();
            solver.add_clause_reuse(&mut clause);
        }
        let satisfiable = solver.solve_limited(&[]) == lbool::TRUE;
        answers.push(if satisfiable { 'y' } else { 'n' });
    }
    println!("{answers}");
}
