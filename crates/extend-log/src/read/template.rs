//! `threads={threads}.json`: from a record's parameters to the name of its recording.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Component, Path, PathBuf};
use std::str::FromStr;

use crate::model::record::Value;

/// Each value may be spelt in two ways, and every mix is tried up to this many names.
const MAX_SPELLINGS: usize = 64;

/// A file name with `{parameter}` gaps.
#[derive(Clone, Debug)]
pub struct Template {
    /// The text before each gap, and after the last.
    texts: Vec<String>,
    params: Vec<String>,
}

impl FromStr for Template {
    type Err = &'static str;

    fn from_str(template: &str) -> Result<Self, Self::Err> {
        if !stays_inside(Path::new(template)) {
            return Err("it must name a file inside the folder, without '..' or a leading '/'");
        }
        let mut pieces = template.split('{');
        let mut texts = vec![pieces.next().unwrap_or_default().to_owned()];
        let mut params = Vec::new();
        for piece in pieces {
            let (param, text) = piece.split_once('}').ok_or("a '{' has no '}'")?;
            if param.is_empty() {
                return Err("'{}' needs a parameter's name");
            }
            params.push(param.to_owned());
            texts.push(text.to_owned());
        }
        if texts.iter().any(|text| text.contains('}')) {
            return Err("a '}' has no '{'");
        }
        Ok(Self { texts, params })
    }
}

impl Template {
    /// The parameter in each gap.
    pub fn params(&self) -> &[String] {
        &self.params
    }

    /// The names that these values, one for each gap, may stand for: as cast (`8`), which is
    /// what the original opens, then as typed (`08`). None leads out of its folder.
    pub fn file_names(&self, values: &[&[u8]]) -> Vec<PathBuf> {
        let mut names = vec![self.texts[0].clone().into_bytes()];
        for (&typed, text) in values.iter().zip(&self.texts[1..]) {
            let cast = Value::param(typed).spelling();
            let spellings = if cast == typed { vec![typed] } else { vec![&cast, typed] };
            let extend =
                |value| names.iter().map(move |name| [name.as_slice(), value, text.as_bytes()].concat());
            let mut longer: Vec<Vec<u8>> = spellings.into_iter().flat_map(extend).collect();
            // The last name is the one with every value as typed; it stays.
            longer.drain(MAX_SPELLINGS.min(longer.len() - 1)..longer.len() - 1);
            names = longer;
        }
        let paths = names.into_iter().map(|name| PathBuf::from(OsString::from_vec(name)));
        paths.filter(|path| stays_inside(path)).collect()
    }
}

fn stays_inside(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}
