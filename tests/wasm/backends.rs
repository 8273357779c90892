//! The ways of running a program that must all agree. The fuzz targets use this too.

use vmfast::{Config, Dispatch, Levers};

/// Every back end, and `threaded` without its optimisations, as options of the command line and
/// as settings.
pub fn backends() -> Vec<(String, Config)> {
    let tuned = |&dispatch: &Dispatch| {
        (format!("--dispatch={dispatch}"), Config::new().dispatch(dispatch).clone())
    };
    let plain = ("--opt=0".to_owned(), Config::new().levers(Levers::NONE).clone());
    Dispatch::ALL.iter().map(tuned).chain([plain]).collect()
}
