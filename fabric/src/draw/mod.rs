//! Draws a fabric as SVG, in the manner of a weather map: each half of a cable has the colour of the
//! load that enters it at that end.

mod geometry;
mod layout;
mod scene;

use geometry::{Area, Curve, Point};
use scene::{LETTER_WIDTH, Role, Scene, Stroke, bundles_nodes};

use crate::{Channel, Fabric};

/// How every drawing starts.
pub const DRAWING_START: &str = "<!-- A fabric, drawn by ttpgen -->";

/// For no load, then for each fifth of the scale. They darken, so they also work in grey.
const COLOURS: [&str; 6] = [
    "#d0d4d8", "#f4c542", "#f08a4b", "#cc4778", "#8410a0", "#1d0a78",
];
/// A plane with more strokes has no figures on them, and thinner lines.
const MAX_FIGURES: usize = 300;
/// Longer lines of text are cut.
const MAX_LINE: usize = 110;
const MARGIN: f64 = 20.0;
const LINE_HEIGHT: f64 = 20.0;
const KEY_PITCH: f64 = 124.0;
/// A larger plane is shrunk to this, so that the legend can be read beside the whole of it.
const MAX_WIDTH: f64 = 1600.0;

/// The drawing so far, which grows downwards.
struct Page {
    body: String,
    width: f64,
    height: f64,
    /// The load at the top of the scale.
    top: f64,
}

pub(crate) fn draw(fabric: &Fabric, load: &dyn Fn(Channel) -> f64, caption: &str) -> String {
    let scene = |plane| Scene::new(fabric, plane, load);
    let mut scenes: Vec<_> = (0..fabric.planes).map(scene).collect();
    if scenes
        .iter()
        .all(|scene| scene.loads().eq(scenes[0].loads()))
    {
        scenes.truncate(1);
    }
    let busiest = scenes.iter().flat_map(Scene::loads).fold(0.0, f64::max);
    let mut page = Page {
        body: String::new(),
        width: KEY_PITCH * COLOURS.len() as f64,
        height: MARGIN / 2.0,
        top: (percent(busiest) / 100.0).ceil().max(1.0),
    };
    let (kind, routing) = (fabric.kind, fabric.routing.word());
    page.line(
        &format!(
            "{}: {kind}, {} nodes, {routing} routes",
            fabric.name,
            fabric.nodes()
        ),
        true,
    );
    page.line(caption, false);
    page.legend();
    page.line(
        "Each half of a cable shows the load that enters it at that end, in percent of its rate.",
        false,
    );
    page.line(match bundles_nodes(fabric) {
        true => "Boxes are switches. Each oval is all nodes of a switch, with the load of the busiest.",
        false => "Boxes are switches, and circles are nodes.",
    }, false);
    for (name, nodes) in fabric.partitions.lists() {
        page.line(&format!("Partition {name}: nodes {nodes}"), false);
    }
    for (plane, scene) in scenes.iter().enumerate() {
        page.height += LINE_HEIGHT / 2.0;
        match (scenes.len(), fabric.planes) {
            (_, 1) => {}
            (1, planes) => page.line(&format!("Each of {planes} planes"), true),
            _ => page.line(&format!("Plane {plane}"), true),
        }
        page.scene(scene);
    }
    let size = Point(page.width + 2.0 * MARGIN, page.height + MARGIN);
    format!(
        "{DRAWING_START}\n<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {size}\" font-family=\"sans-serif\" font-size=\"12\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}</svg>\n",
        page.body
    )
}

impl Page {
    fn line(&mut self, text: &str, is_heading: bool) {
        let mut shown: String = text.chars().take(MAX_LINE).collect();
        if shown.len() < text.len() {
            shown += "...";
        }
        let (weight, stretch) = if is_heading {
            ("bold", 1.15)
        } else {
            ("normal", 1.0)
        };
        self.width = (self.width).max(shown.chars().count() as f64 * LETTER_WIDTH * stretch);
        self.height += LINE_HEIGHT;
        let (y, shown) = (self.height, escape(&shown));
        self.body += &format!(
            "<text x=\"{MARGIN}\" y=\"{y:.1}\" font-size=\"13\" font-weight=\"{weight}\">{shown}</text>\n"
        );
    }

    fn legend(&mut self) {
        self.height += LINE_HEIGHT;
        for step in 0..COLOURS.len() {
            let start = Point(MARGIN + step as f64 * KEY_PITCH, self.height - 4.0);
            let text = match step {
                0 => "idle".to_owned(),
                _ => format!("to {}%", self.step_percent() * step as f64),
            };
            let (x, y, pen) = (start.0 + 42.0, self.height, pen(step, 1.0));
            self.body += &format!(
                "<path d=\"M{start} h36\" {pen}/><text x=\"{x}\" y=\"{y}\">{text}</text>\n"
            );
        }
    }

    fn step_percent(&self) -> f64 {
        100.0 * self.top / (COLOURS.len() - 1) as f64
    }

    /// The index of a load's colour.
    fn step(&self, load: f64) -> usize {
        ((percent(load) / self.step_percent()).ceil() as usize).max((load > 0.0).into())
    }

    fn scene(&mut self, scene: &Scene) {
        let Area(centre, half) = scene.bounds();
        let scale = (MAX_WIDTH / (2.0 * half.0)).min(1.0);
        let (centre, half) = (centre * scale, half * scale);
        self.width = self.width.max(2.0 * half.0);
        let origin = Point(
            MARGIN + self.width / 2.0,
            self.height + MARGIN / 2.0 + half.1,
        ) - centre;
        self.height += MARGIN / 2.0 + 2.0 * half.1;
        self.body += &format!(
            "<g transform=\"translate({origin}) scale({scale:.5})\" text-anchor=\"middle\">\n"
        );

        // The busiest last, so that they lie on top.
        let mut strokes: Vec<_> = scene.strokes.iter().collect();
        strokes.sort_by(|a, b| percent(a.load).total_cmp(&percent(b.load)));
        let is_sparse = strokes.len() <= MAX_FIGURES;
        for Stroke {
            curve: Curve(start, control, end),
            title,
            load,
            ..
        } in &strokes
        {
            let pen = pen(self.step(*load), if is_sparse { 1.0 } else { 0.6 });
            self.body += &format!(
                "<path d=\"M{start} Q{control} {end}\" {pen}><title>{title}: {}%</title></path>\n",
                percent(*load)
            );
        }
        for label in &scene.labels {
            let (radius, style) = match label.role {
                Role::Switch => (3.0, "fill=\"#e8eef4\" stroke=\"#223\""),
                Role::Node => (label.area.1.1, "fill=\"white\" stroke=\"#223\""),
                Role::Pointer => (0.0, "fill=\"none\""),
            };
            self.boxed(label.area, radius, style, &label.text, 12);
        }
        if is_sparse {
            self.figures(
                &strokes,
                scene.labels.iter().map(|label| label.area).collect(),
            );
        }
        self.body += "</g>\n";
    }

    /// Writes each load on its stroke, if there is room. The busiest choose first.
    fn figures(&mut self, strokes: &[&Stroke], mut taken: Vec<Area>) {
        for stroke in strokes.iter().rev().filter(|stroke| stroke.load > 0.0) {
            let text = percent(stroke.load).to_string();
            let half = Point(3.2 * text.len() as f64 + 1.5, 6.0);
            let mut places = [stroke.figure_at, 0.7, 0.5, 0.8, 0.4, 0.3]
                .into_iter()
                .map(|share| Area(stroke.curve.at(share), half));
            if let Some(area) = places.find(|&area| !taken.iter().any(|other| other.overlaps(area)))
            {
                let style = format!(
                    "fill=\"white\" stroke=\"{}\"",
                    COLOURS[self.step(stroke.load)]
                );
                self.boxed(area, 2.0, &style, &text, 10);
                taken.push(Area(area.0, half + Point(1.0, 1.0)));
            }
        }
    }

    fn boxed(&mut self, Area(centre, half): Area, radius: f64, style: &str, text: &str, size: u8) {
        let (Point(x, y), Point(width, height)) = (centre - half, half * 2.0);
        let (middle, baseline) = (centre.0, centre.1 + 0.36 * f64::from(size));
        self.body += &format!(
            "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" rx=\"{radius}\" {style}/>\
             <text x=\"{middle:.1}\" y=\"{baseline:.1}\" font-size=\"{size}\">{text}</text>\n"
        );
    }
}

fn percent(load: f64) -> f64 {
    (100.0 * load).round()
}

fn pen(step: usize, scale: f64) -> String {
    let width = (1.5 + 0.6 * step as f64) * scale;
    format!(
        "fill=\"none\" stroke=\"{}\" stroke-width=\"{width:.1}\"",
        COLOURS[step]
    )
}

/// XML has no way to write most control characters.
fn escape(text: &str) -> String {
    let is_unfit = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    (text.replace(is_unfit, " ").replace('&', "&amp;"))
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
