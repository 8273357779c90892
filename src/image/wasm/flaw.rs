//! Finds what makes a module invalid, in terms that lead back to its text.

use wasmparser::{Parser, Payload, Validator};

use super::FEATURES;

pub struct Flaw {
    pub message: String,
    /// The number of the function body at fault, and of the instruction in it.
    pub instruction: Option<(usize, usize)>,
}

pub fn first_flaw(bytes: &[u8]) -> Option<Flaw> {
    let error = Validator::new_with_features(FEATURES).validate_all(bytes).err()?;
    let bodies =
        Parser::new(0).parse_all(bytes).map_while(Result::ok).filter_map(|payload| match payload {
            Payload::CodeSectionEntry(body) => Some(body),
            _ => None,
        });
    let instruction = bodies
        .enumerate()
        .find(|(_, body)| body.range().contains(&error.offset()))
        .and_then(|(number, body)| {
            let mut instructions = body.get_operators_reader().ok()?.into_iter_with_offsets();
            Some((
                number,
                instructions.position(|read| read.map_or(true, |(_, at)| at >= error.offset()))?,
            ))
        });
    Some(Flaw { message: error.message().to_owned(), instruction })
}
