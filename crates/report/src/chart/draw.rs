//! Lays a [`Plot`] out and draws it as SVG.

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::{Room, Scale};
use super::style::{self, Colour, Key, Symbol};
use super::{EDGE, Mark, Panel, Plot, Row};
use crate::text::{FONT_SIZE, fit, width};

/// `plotters` rounds to whole units, so it draws in units this many to a pixel.
const FINE: f64 = 8.0;
/// The height of a line of text.
const LINE: f64 = 18.0;
const MARGIN: f64 = 8.0;
const RIGHT_MARGIN: f64 = 18.0;
const TICK: f64 = 3.0;
/// Narrower than any likely value, so that stacked panels seldom differ.
const LEAST_VALUE_WIDTH: f64 = 30.0;
const SIMULATED: &str = "simulated data";

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// A panel's place, and the room that its axes take.
struct Frame {
    left: f64,
    top: f64,
    width: f64,
    /// Within the axes.
    height: f64,
    above: f64,
    below: f64,
    beside: f64,
}

pub fn svg(plot: &Plot) -> String {
    let legend = legend_places(plot);
    let title_height = if plot.title.is_empty() { 0.0 } else { 1.75 * LINE };
    let head = title_height + legend.last().map_or(0.0, |(_, top, _)| top + LINE);
    let frames = frames(plot, head);
    let bottom = frames.last().map_or(head, |last| last.top + last.above + last.height + last.below);
    let notes: Vec<&str> = plot.footnote.as_deref().into_iter().chain(plot.simulated.then_some(SIMULATED)).collect();
    let height = (bottom + MARGIN + if notes.is_empty() { 0.0 } else { MARGIN }).ceil();

    let mut svg = String::new();
    let size = (fine(plot.width) as u32, fine(height) as u32);
    let draw = |canvas: Canvas| {
        canvas.fill(&WHITE)?;
        let room = (plot.width - 2.0 * MARGIN) * FONT_SIZE / 15.0;
        write(&canvas, &fit(&plot.title, room), (MARGIN, LINE), font(15.0, style::INK), HPos::Left)?;
        for (left, top, key) in &legend {
            let middle = title_height + top + 0.5 * LINE;
            symbol(&canvas, (fine(left + 5.0), fine(middle)), key, 4.5)?;
            write(&canvas, &key.name, (left + 14.0, middle), font(FONT_SIZE, style::INK), HPos::Left)?;
        }
        let panels = plot.rows.iter().flat_map(|row| &row.panels);
        panels.zip(&frames).try_for_each(|((_, panel), frame)| draw_panel(&canvas, panel, frame))?;
        write(
            &canvas,
            &notes.join("; "),
            (plot.width - RIGHT_MARGIN, height - 8.0),
            font(10.0, style::QUIET),
            HPos::Right,
        )?;
        canvas.present()
    };
    draw(SVGBackend::with_string(&mut svg, size).into_drawing_area()).expect("writing to a string cannot fail");
    // The view box keeps the fine units, and the size becomes pixels again. Crisp cells leave no seams in a heat map.
    let drawn_size = format!(r#"width="{}" height="{}""#, size.0, size.1);
    let shown_size = format!(r#"width="{}" height="{height}" stroke-linejoin="round""#, plot.width);
    svg.replacen(&drawn_size, &shown_size, 1).replacen(">\n", ">\n<style>rect{shape-rendering:crispEdges}</style>\n", 1)
}

/// Each key with its left and top, flowing over as many lines as it takes.
fn legend_places(plot: &Plot) -> Vec<(f64, f64, Key)> {
    let (mut left, mut top) = (MARGIN, MARGIN);
    let place = |key: &Key| {
        let name = fit(&key.name, 0.45 * plot.width);
        let needed = width(&name) + 30.0;
        if left + needed > plot.width {
            (left, top) = (MARGIN, top + LINE);
        }
        left += needed;
        (left - needed, top, Key { name, ..key.clone() })
    };
    plot.legend.iter().map(place).collect()
}

fn frames(plot: &Plot, mut top: f64) -> Vec<Frame> {
    // Panels that start at one place have their axes in line.
    let lefts = |row: &Row| -> Vec<f64> {
        (0..row.panels.len()).map(|at| row.panels[..at].iter().map(|(share, _)| share * plot.width).sum()).collect()
    };
    let mut frames = Vec::new();
    for row in &plot.rows {
        let most = |of: fn(&Panel) -> f64| row.panels.iter().map(|(_, panel)| of(panel)).fold(0.0, f64::max);
        let above = most(|panel| if panel.title.is_empty() { MARGIN } else { LINE + MARGIN });
        let below =
            most(|panel| TICK + LINE * (f64::from(panel.x.shows_values()) + f64::from(!panel.x.label.is_empty())));
        for (left, (share, panel)) in lefts(row).into_iter().zip(&row.panels) {
            let mut frame =
                Frame { left, top, width: share * plot.width, height: row.height, above, below, beside: 0.0 };
            frame.beside = room_beside(panel, &frame);
            frames.push(frame);
        }
        top += above + row.height + below;
    }
    let widest =
        |left: f64| frames.iter().filter(|other| other.left == left).map(|other| other.beside).fold(0.0, f64::max);
    let besides: Vec<f64> = frames.iter().map(|frame| widest(frame.left)).collect();
    frames.into_iter().zip(besides).map(|(frame, beside)| Frame { beside, ..frame }).collect()
}

/// The width of the values and the label of a panel's upright axis.
fn room_beside(panel: &Panel, frame: &Frame) -> f64 {
    let widest = y_scale(panel, frame).ticks.iter().map(|(_, text)| width(text)).fold(LEAST_VALUE_WIDTH, f64::max);
    let values = if panel.y.shows_values() { widest + 2.0 * TICK } else { 0.0 };
    values + TICK + if panel.y.label.is_empty() { 0.0 } else { LINE }
}

fn y_scale(panel: &Panel, frame: &Frame) -> Scale {
    let room = Room { length: frame.height, upright: true, name_width: (0.4 * frame.width).min(280.0) };
    panel.y.scale(panel.marks.iter().flat_map(Mark::places).map(|(_, y)| y), room)
}

fn draw_panel(canvas: &Canvas, panel: &Panel, frame: &Frame) -> Drawn {
    let inner = (frame.width - MARGIN - frame.beside - RIGHT_MARGIN).max(MARGIN);
    let (left, middle) = (frame.left + MARGIN + frame.beside, frame.top + frame.above - 0.6 * LINE);
    // A title that needs the room starts above the values of the upright axis. A long note gives way to it.
    let note_room = (width(&panel.note) + MARGIN).min((0.25 * frame.width).max(inner - width(&panel.title)));
    let overhang = (width(&panel.title) + note_room - inner).clamp(0.0, frame.beside);
    let title = fit(&panel.title, inner + overhang - note_room + 1.0);
    write(canvas, &title, (left - overhang, middle), font(FONT_SIZE, style::INK), HPos::Left)?;
    let note = fit(&panel.note, note_room - MARGIN + 1.0);
    write(canvas, &note, (left + inner, middle), font(11.0, style::QUIET), HPos::Right)?;

    let room = Room { length: inner, upright: false, name_width: 110.0 };
    let x = panel.x.scale(panel.marks.iter().flat_map(Mark::places).map(|(x, _)| x), room);
    let y = y_scale(panel, frame);
    // Beside another panel's long names, a label stays near its own axis.
    let label_distance = frame.beside.min(room_beside(panel, frame) + 2.0 * LINE);
    let grids = (x.has_grid, y.has_grid);
    let corner = (fine(frame.left + MARGIN), fine(frame.top + frame.above));
    let area = canvas.clone().shrink(corner, (fine(frame.beside + inner), fine(frame.height + frame.below)));
    let mut chart = ChartBuilder::on(&area)
        .x_label_area_size(fine(frame.below))
        .y_label_area_size(fine(frame.beside))
        .build_cartesian_2d(x, y)?;
    let mut mesh = chart.configure_mesh();
    mesh.bold_line_style(stroke(style::GRID, 1.0))
        .axis_style(stroke(style::GREY, 1.0))
        .set_all_tick_mark_size(fine(TICK))
        .label_style(font(11.0, style::QUIET));
    if !grids.0 {
        mesh.disable_x_mesh();
    }
    if !grids.1 {
        mesh.disable_y_mesh();
    }
    mesh.draw()?;
    // The mesh would draw these twice, one over the other.
    let (label_font, base) = (font(FONT_SIZE, style::INK), frame.top + frame.above + frame.height);
    let x_place = (left + 0.5 * inner, base + frame.below - 0.4 * LINE);
    write(canvas, &fit(&panel.x.label, inner), x_place, label_font.clone(), HPos::Center)?;
    let y_place = (left - label_distance + 0.3 * LINE, base - 0.5 * frame.height);
    let y_label = fit(&panel.y.label, frame.height + 2.0 * frame.above);
    write(canvas, &y_label, y_place, label_font.transform(FontTransform::Rotate270), HPos::Center)?;
    panel.marks.iter().try_for_each(|mark| draw_mark(canvas, mark, |place| chart.backend_coord(place)))
}

fn draw_mark(canvas: &Canvas, mark: &Mark, locate: impl Fn(&(f64, f64)) -> (i32, i32)) -> Drawn {
    let is_gap = |(x, y): &(f64, f64)| x.is_nan() || y.is_nan();
    match mark {
        Mark::Line { points, colour, width } => points.split(is_gap).filter(|run| run.len() > 1).try_for_each(|run| {
            canvas.draw(&PathElement::new(run.iter().map(&locate).collect::<Vec<_>>(), stroke(*colour, *width)))
        }),
        Mark::Dashes { from, to } => canvas.draw(&DashedPathElement::new(
            [locate(from), locate(to)],
            fine(5.0),
            fine(4.0),
            stroke(style::INK, 1.0),
        )),
        Mark::Points { points, key } => {
            let radius = if points.len() > 30 { 2.6 } else { 3.4 };
            points
                .iter()
                .filter(|place| !is_gap(place))
                .try_for_each(|place| symbol(canvas, locate(place), key, radius))
        }
        Mark::Area { x, y, colour } => {
            let (a, b) = (locate(&(x.0, y.0)), locate(&(x.1, y.1)));
            canvas.draw(&Rectangle::new([a, b], colour.filled()))
        }
        Mark::Label { at, text } => {
            let (x, y) = locate(at);
            let has_room = x + fine(width(text) + 5.0) < locate(&(EDGE, 0.0)).0;
            let (gap, side) = if has_room { (5.0, HPos::Left) } else { (-5.0, HPos::Right) };
            write(canvas, text, (f64::from(x) / FINE + gap, f64::from(y) / FINE), font(11.0, style::INK), side)
        }
    }
}

fn symbol(canvas: &Canvas, (x, y): (i32, i32), key: &Key, radius: f64) -> Drawn {
    let fill = key.colour.mix(0.85).filled();
    let corners: &[(f64, f64)] = match key.symbol {
        Symbol::Circle => return canvas.draw(&Circle::new((x, y), fine(radius), fill)),
        Symbol::Square => &[(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
        Symbol::Triangle => &[(0.0, -1.3), (1.2, 0.9), (-1.2, 0.9)],
        Symbol::Diamond => &[(0.0, -1.3), (1.3, 0.0), (0.0, 1.3), (-1.3, 0.0)],
    };
    let corners: Vec<_> = corners.iter().map(|(dx, dy)| (x + fine(dx * radius), y + fine(dy * radius))).collect();
    canvas.draw(&Polygon::new(corners, fill))
}

fn write(canvas: &Canvas, text: &str, (x, y): (f64, f64), font: TextStyle, side: HPos) -> Drawn {
    if text.is_empty() {
        return Ok(());
    }
    canvas.draw_text(text, &font.pos(Pos::new(side, VPos::Center)), (fine(x), fine(y)))
}

fn font(size: f64, colour: Colour) -> TextStyle<'static> {
    // The SVG backend divides sizes by 1.24.
    ("sans-serif", 1.24 * size * FINE).into_font().color(&colour)
}

fn stroke(colour: Colour, width: f64) -> ShapeStyle {
    colour.stroke_width(fine(width) as u32)
}

fn fine(pixels: f64) -> i32 {
    (pixels * FINE).round() as i32
}
