//! What one run was seen to do, and how that differs from another.

use super::output::Printed;

#[derive(Default, PartialEq)]
pub struct Behaviour {
    pub stdout: Printed,
    pub stderr: Printed,
    pub results: Vec<String>,
    /// What `vmfast run` would exit with.
    pub status: u8,
    pub trap: Option<String>,
}

pub struct Difference {
    pub what: &'static str,
    pub expected: String,
    pub found: String,
}

impl Behaviour {
    pub fn ending(&self) -> String {
        match (&self.trap, &self.results[..]) {
            (Some(trap), _) => format!("trap: {trap}"),
            (None, []) => format!("exit status {}", self.status),
            (None, results) => format!("returned {}", results.join(" ")),
        }
    }

    pub fn differences_from(&self, reference: &Self) -> Vec<Difference> {
        let endings = [reference.ending(), self.ending()];
        let contrasts = [
            ("stdout", reference.stdout.contrast(&self.stdout)),
            ("stderr", reference.stderr.contrast(&self.stderr)),
            ("ending", (endings[0] != endings[1]).then_some(endings)),
        ];
        Vec::from_iter(contrasts.into_iter().filter_map(|(what, contrast)| {
            contrast.map(|[expected, found]| Difference { what, expected, found })
        }))
    }
}
