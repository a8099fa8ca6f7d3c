//! Colours and symbols. Colours are Okabe and Ito's or viridis, which colour-blind readers can tell apart.

pub use plotters::style::RGBColor as Colour;
use plotters::style::colors::colormaps::ViridisRGB;

pub const INK: Colour = Colour(0x22, 0x28, 0x30);
pub const QUIET: Colour = Colour(0x5c, 0x66, 0x72);
pub const GREY: Colour = Colour(0xa4, 0xac, 0xb5);
pub const GRID: Colour = Colour(0xe8, 0xeb, 0xee);
pub const BLUE: Colour = Colour(0x00, 0x72, 0xb2);
pub const RED: Colour = Colour(0xd5, 0x5e, 0x00);
pub const GREEN: Colour = Colour(0x00, 0x9e, 0x73);

const DISTINCT: [Colour; 7] =
    [BLUE, Colour(0xe6, 0x9f, 0x00), GREEN, Colour(0xcc, 0x79, 0xa7), Colour(0x56, 0xb4, 0xe9), RED, INK];
const SYMBOLS: [Symbol; 4] = [Symbol::Circle, Symbol::Square, Symbol::Triangle, Symbol::Diamond];

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Symbol {
    Circle,
    Square,
    Triangle,
    Diamond,
}

/// How one series looks, and its name in a legend.
#[derive(Clone, Debug)]
pub struct Key {
    pub name: String,
    pub colour: Colour,
    pub symbol: Symbol,
}

impl Key {
    pub fn new(name: &str, colour: Colour) -> Self {
        Self { name: name.to_owned(), colour, symbol: Symbol::Circle }
    }

    /// For bars and shading.
    pub fn area(name: &str, colour: Colour) -> Self {
        Self { symbol: Symbol::Square, ..Self::new(name, colour) }
    }

    /// The look of one of several series. The first 28 differ in colour or in symbol.
    pub fn nth(index: usize, name: &str) -> Self {
        Self { name: name.to_owned(), colour: DISTINCT[index % DISTINCT.len()], symbol: SYMBOLS[index % SYMBOLS.len()] }
    }

    pub fn glyph(&self) -> char {
        match self.symbol {
            Symbol::Circle => '●',
            Symbol::Square => '■',
            Symbol::Triangle => '▲',
            Symbol::Diamond => '◆',
        }
    }

    pub fn css_colour(&self) -> String {
        css(self.colour)
    }
}

/// The colour of a share from 0 (dark) to 1 (bright).
pub fn heat(share: f64) -> Colour {
    ViridisRGB::get_color(if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) })
}

/// `colour` thinned with white, to a `strength` from 0 to 1.
pub fn tint(Colour(red, green, blue): Colour, strength: f64) -> Colour {
    let thin = |part: u8| (255.0 - strength * f64::from(255 - part)).round() as u8;
    Colour(thin(red), thin(green), thin(blue))
}

pub fn css(Colour(red, green, blue): Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
