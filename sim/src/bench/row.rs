//! One measured figure, and how figures are shown.

use serde::Serialize;

pub(super) const OF_WIRE: &str = "% of wire limit";
pub(super) const NEARLY_ALL: Option<Goal> = Some(Goal::AtLeast(99.0));

/// A bound on a figure, in the figure's unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// The figure may not be lower.
    AtLeast(f64),
    /// The figure may not be higher.
    AtMost(f64),
    /// The figure may not differ.
    Exactly(f64),
}

/// A measurement.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// What was measured.
    pub name: String,
    /// The result.
    pub value: f64,
    /// The unit of `value` and `goal`.
    pub unit: &'static str,
    /// The bound that `value` should keep, if there is one.
    pub goal: Option<f64>,
    /// Whether it does; true if there is no goal.
    pub holds: bool,
    /// Whether the value depends on the machine and its load.
    pub timed: bool,
    /// Whatever else the reader needs to know.
    pub note: String,
    #[serde(skip)]
    relation: &'static str,
}

impl Row {
    pub(super) fn new(
        name: impl Into<String>,
        value: f64,
        unit: &'static str,
        goal: Option<Goal>,
    ) -> Self {
        let (goal, holds, relation) = match goal {
            Some(Goal::AtLeast(goal)) => (Some(goal), value >= goal, ">="),
            Some(Goal::AtMost(goal)) => (Some(goal), value <= goal, "<="),
            Some(Goal::Exactly(goal)) => (Some(goal), value == goal, "=="),
            None => (None, true, ""),
        };
        Self {
            name: name.into(),
            value,
            unit,
            goal,
            holds,
            timed: false,
            note: String::new(),
            relation,
        }
    }

    pub(super) fn timed(self) -> Self {
        Self {
            timed: true,
            ..self
        }
    }

    pub(super) fn note(self, note: impl Into<String>) -> Self {
        Self {
            note: note.into(),
            ..self
        }
    }

    /// Whether the row misses a goal that a busy machine cannot excuse.
    pub fn fails(&self) -> bool {
        !self.holds && !self.timed
    }

    fn cells(&self) -> [String; 6] {
        let places = if self.value.fract() == 0.0 { 0 } else { 2 };
        let holds = match self.goal {
            None => "",
            Some(_) if self.holds => "yes",
            Some(_) if self.timed => "no (timed)",
            Some(_) => "NO",
        };
        [
            self.name.clone(),
            format!("{:.places$}", self.value),
            self.unit.to_owned(),
            self.goal
                .map_or(String::new(), |goal| format!("{} {goal}", self.relation)),
            holds.to_owned(),
            self.note.clone(),
        ]
    }
}

/// The rows as aligned text.
pub fn table(rows: &[Row]) -> String {
    let heading = ["name", "value", "unit", "goal", "holds", "note"].map(String::from);
    let lines: Vec<_> = [heading]
        .into_iter()
        .chain(rows.iter().map(Row::cells))
        .collect();
    let width = |column: usize| {
        lines
            .iter()
            .map(|cells| cells[column].len())
            .max()
            .unwrap_or(0)
    };
    let line = |cells: &[String; 6]| {
        let pad = |(column, cell): (usize, &String)| match column {
            1 => format!("{cell:>0$}  ", width(column)),
            _ => format!("{cell:<0$}  ", width(column)),
        };
        cells
            .iter()
            .enumerate()
            .map(pad)
            .collect::<String>()
            .trim_end()
            .to_owned()
    };
    lines.iter().map(line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_untimed_miss_fails() {
        let rows = [
            Row::new("met", 40.0, "cycles", Some(Goal::AtMost(40.0))),
            Row::new("missed", 98.994, "%", Some(Goal::AtLeast(99.0))).note("at 3 bytes"),
            Row::new("slow", 1.5, "s", Some(Goal::AtMost(1.0))).timed(),
            Row::new("free", 7.0, "MB", None),
        ];
        assert_eq!(rows.each_ref().map(Row::fails), [false, true, false, false]);
        assert_eq!(
            table(&rows),
            "name    value  unit    goal   holds       note\n\
             met        40  cycles  <= 40  yes\n\
             missed  98.99  %       >= 99  NO          at 3 bytes\n\
             slow     1.50  s       <= 1   no (timed)\n\
             free        7  MB"
        );
    }
}
