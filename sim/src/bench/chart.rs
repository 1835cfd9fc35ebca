//! Draws panels side by side as SVG, each comparing two curves.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;

const HEIGHT: u32 = 400;
const PANEL_WIDTH: u32 = 480;
const FONT: &str = "sans-serif";
const COLORS: [RGBColor; 2] = [RGBColor(0x00, 0x72, 0xb2), RGBColor(0xd5, 0x5e, 0x00)];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// A page whose panels `draw` fills. They stand in two columns.
pub(super) fn page(
    title: &str,
    rows: u32,
    draw: impl FnOnce(&[Area]) -> Result<()>,
) -> Result<String> {
    let mut svg = String::new();
    {
        let size = (2 * PANEL_WIDTH, rows * HEIGHT);
        let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        page.fill(&WHITE)?;
        draw(
            &page
                .titled(title, (FONT, 20))?
                .split_evenly((rows as usize, 2)),
        )?;
        page.present()?;
    }
    Ok(svg)
}

/// The words of a panel, and how it shows its points.
#[derive(Clone)]
pub(super) struct Panel<'a> {
    pub caption: &'a str,
    pub x_name: &'a str,
    pub x_text: fn(&f64) -> String,
    pub names: [&'a str; 2],
    pub legend: SeriesLabelPosition,
    pub point_size: u32,
}

impl Panel<'_> {
    pub fn draw<X, Y>(&self, area: &Area, x: X, y: Y, curves: [Vec<(f64, f64)>; 2]) -> Result<()>
    where
        X: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
        Y: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
    {
        let mut chart = ChartBuilder::on(area)
            .caption(self.caption, (FONT, 17))
            .margin(14)
            .x_label_area_size(40)
            .y_label_area_size(40)
            .build_cartesian_2d(x, y)?;
        (chart.configure_mesh())
            .x_desc(self.x_name)
            .x_label_formatter(&self.x_text)
            .y_label_formatter(&|value| format!("{value:.0}"))
            .label_style((FONT, 15))
            .max_light_lines(0)
            .draw()?;
        for ((points, name), color) in curves.into_iter().zip(self.names).zip(COLORS) {
            let style = color.filled().stroke_width(2);
            (chart.draw_series(LineSeries::new(points, style).point_size(self.point_size))?)
                .label(name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
        }
        (chart.configure_series_labels())
            .position(self.legend.clone())
            .label_font((FONT, 15))
            .background_style(WHITE)
            .draw()?;
        Ok(())
    }
}
