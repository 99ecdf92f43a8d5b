//! Colours that stay with a name, and stay apart in greyscale.

use std::fmt;

/// The name of a last group, or of a curve, that sums up the others.
pub const GEOMEAN: &str = "geomean";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub u32);

pub const WHITE: Colour = Colour(0xffffff);
pub const BLACK: Colour = Colour(0x1a1a1a);

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fill {
    pub colour: Colour,
    pub is_hatched: bool,
}

impl From<Colour> for Fill {
    fn from(colour: Colour) -> Self {
        Self { colour, is_hatched: false }
    }
}

/// Dark and light in turn, in hues that colour-blind readers tell apart.
pub(super) const COLOURS: [Colour; 12] = [
    Colour(0x1f4e9e),
    Colour(0xf0b030),
    Colour(0x1f9170),
    Colour(0xf7efa0),
    Colour(0xb03a14),
    SKY_BLUE,
    Colour(0x33226b),
    Colour(0xf4c7dd),
    Colour(0xc2679b),
    Colour(0x24501f),
    Colour(0xc4e8f5),
    Colour(0x8c6d1f),
];
/// Light enough for an error bar to show on it.
pub(super) const SKY_BLUE: Colour = Colour(0x56b4e9);
pub(super) const LIGHT_GREY: Colour = Colour(0xc8c8c8);
pub(super) const DARK_GREY: Colour = Colour(0x8c8c8c);
/// Of 255. Greys that are closer than this look alike in print.
const LEAST_CONTRAST: f64 = 30.0;
const PALEST_INK: f64 = 190.0;

/// The colours of the parts of stacked bars. A name that it does not list gets a colour from its spelling,
/// and so the same one in every figure, unless two other parts there have it.
#[derive(Clone, Debug, Default)]
pub struct Palette {
    listed: Vec<(String, Colour)>,
}

impl Palette {
    /// How many colours there are.
    pub const SIZE: usize = COLOURS.len();

    /// Gives each of `names` a colour of its own for good, and stacks them in this order.
    /// Only twelve get one, so put the usual ones first.
    pub fn of(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { listed: names.into_iter().map(Into::into).zip(COLOURS).collect() }
    }

    /// Adds a remainder, such as `unaccounted`.
    pub fn with_grey(self, name: impl Into<String>) -> Self {
        self.with(name, LIGHT_GREY)
    }

    pub(super) fn with(mut self, name: impl Into<String>, colour: Colour) -> Self {
        self.listed.push((name.into(), colour));
        self
    }

    /// For each of `names`, its rank among the colours and that colour as a thin line needs it.
    /// A name that is not listed takes a rank that none of the others has. Past the last colour, colours repeat.
    pub(super) fn inks(&self, names: &[&str]) -> impl Iterator<Item = (usize, Colour)> {
        let is_free =
            |rank: &usize| self.listed.get(*rank).is_none_or(|(name, _)| !names.contains(&name.as_str()));
        let mut free = (0..COLOURS.len())
            .map(|step| (self.listed.len() + step) % COLOURS.len())
            .filter(is_free)
            .chain(COLOURS.len()..);
        names.iter().map(move |name| {
            if (name.is_empty() || *name == GEOMEAN) && names.len() > 1 {
                return (0, BLACK);
            }
            let (rank, colour) = match self.listed.iter().position(|(known, _)| known == name) {
                Some(rank) => (rank, self.listed[rank].1),
                None => free.next().map_or((0, BLACK), |rank| (rank, COLOURS[rank % COLOURS.len()])),
            };
            let darker = Colour(u32::from_be_bytes(colour.0.to_be_bytes().map(|channel| channel / 5 * 3)));
            (rank, if grey(colour) > PALEST_INK { darker } else { colour })
        })
    }

    /// Puts at most twelve `names` in the order of the stack, each with its fill.
    /// A part that would be as grey as the one before it, or has another's colour, is hatched.
    pub(super) fn fills<'a>(&self, mut names: Vec<&'a str>) -> Vec<(&'a str, Fill)> {
        let listing = |name: &str| self.listed.iter().enumerate().find(|(_, (known, _))| known == name);
        names.sort_by_key(|name| match listing(name) {
            Some((_, (_, LIGHT_GREY))) => usize::MAX,
            Some((position, _)) => position,
            None => self.listed.len(),
        });
        let mut fills: Vec<(&str, Fill)> = Vec::new();
        for name in names {
            let spelling = name.bytes().fold(0, |hash, byte| (hash * 31 + usize::from(byte)) % 65_521);
            let by_spelling = COLOURS.into_iter().cycle().skip(spelling % COLOURS.len()).take(COLOURS.len());
            let colours = listing(name).map(|(_, (_, colour))| *colour).into_iter().chain(by_spelling);
            let mut choices =
                colours.flat_map(|colour| [false, true].map(|is_hatched| Fill { colour, is_hatched }));
            let is_distinct = |fill: &Fill| {
                fills.iter().all(|(_, taken)| taken != fill)
                    && fills.last().is_none_or(|(_, before)| differ_in_grey(*before, *fill))
            };
            fills.push((name, choices.find(is_distinct).unwrap_or(DARK_GREY.into())));
        }
        fills
    }
}

fn differ_in_grey(a: Fill, b: Fill) -> bool {
    a.is_hatched != b.is_hatched || (grey(a.colour) - grey(b.colour)).abs() >= LEAST_CONTRAST
}

/// What a printer makes of a colour, by the weights of Rec. 601.
pub(super) fn grey(colour: Colour) -> f64 {
    let [_, red, green, blue] = colour.0.to_be_bytes().map(f64::from);
    0.299 * red + 0.587 * green + 0.114 * blue
}
