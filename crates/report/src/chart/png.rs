//! PNG from SVG, so that both show the same picture.

use resvg::{tiny_skia, usvg};

use crate::{Error, Result};

/// Device pixels to a CSS pixel: 288 dpi at the plot's own size.
const DENSITY: f32 = 3.0;

pub fn render(svg: &str) -> Result<Vec<u8>> {
    let mut options = usvg::Options::default();
    let fonts = options.fontdb_mut();
    fonts.load_font_data(dejavu::sans::regular().to_vec());
    // Fonts of the machine are slow to list, and needed only past the alphabets and signs of the built-in one.
    if svg.chars().any(|letter| matches!(letter, '\u{530}'..'\u{1e00}' | '\u{2c00}'..'\u{fffd}' | '\u{10000}'..)) {
        fonts.load_system_fonts();
    }
    fonts.set_sans_serif_family("DejaVu Sans");
    // In right-to-left text, usvg would shift only the first letter by `dy`.
    let svg = svg.replace(r#" dy="0.5ex""#, r#" dominant-baseline="middle""#);
    let tree = usvg::Tree::from_str(&svg, &options).map_err(|error| Error::Png(error.to_string()))?;
    let size = tree.size().to_int_size().scale_by(DENSITY);
    let mut pixels = size
        .and_then(|size| tiny_skia::Pixmap::new(size.width(), size.height()))
        .ok_or_else(|| Error::Png("it is too large".to_owned()))?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(DENSITY, DENSITY), &mut pixels.as_mut());
    pixels.encode_png().map_err(|error| Error::Png(error.to_string()))
}
