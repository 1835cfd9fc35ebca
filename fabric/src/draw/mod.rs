//! Draws a fabric as SVG: the load of each switch's outputs.

use crate::{Channel, Fabric};

pub(crate) fn draw(fabric: &Fabric, load: &dyn Fn(Channel) -> f64, caption: &str) -> String {
    let title = format!(
        "{}: {}, {} routes; {caption}",
        fabric.name,
        fabric.kind,
        fabric.routing.word()
    );
    let mut lines = vec![title.replace('&', "&amp;").replace('<', "&lt;")];
    for plane in 0..fabric.planes {
        for switch in 0..fabric.shape.edge_switches() {
            let ports = 0..fabric.switch_ports();
            let loads: Vec<_> = ports
                .map(|port| {
                    load(Channel::Output {
                        plane,
                        switch,
                        port,
                    })
                })
                .collect();
            lines.push(format!("{}: {loads:.2?}", fabric.switches[switch].name));
        }
    }
    let text = |(row, line)| format!("<text y=\"{}\">{line}</text>\n", 20 * (row + 1));
    let body: String = lines.iter().enumerate().map(text).collect();
    format!("<svg xmlns=\"http://www.w3.org/2000/svg\">\n{body}</svg>\n")
}
