//! `ttpgen doctor`.

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ttpgen_tools::{Diagnosis, Tool};

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// Check only this tool, and fail unless it works; may be repeated
    #[arg(long, value_name = "TOOL", value_parser = tool_parser())]
    require: Vec<Tool>,

    /// Do not have Verilator compile a model
    #[arg(long)]
    quick: bool,

    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let tools = if self.require.is_empty() {
            Tool::ALL
        } else {
            &self.require
        };
        let mut report = Vec::new();
        for tool in tools {
            let diagnosis = tool.diagnose(!self.quick);
            if !self.json {
                output::print(describe(*tool, &diagnosis))?;
            }
            report.push(diagnosis);
        }
        let all_work = report.iter().all(|diagnosis| diagnosis.problem.is_none());
        if self.json {
            output::json(&report)?;
        } else if self.require.is_empty() && !all_work {
            output::print("\n`ttpgen generate`, `init` and `check` need none of these.")?;
        }
        ensure!(
            all_work || self.require.is_empty(),
            "a required tool is missing or does not work"
        );
        Ok(())
    }
}

fn tool_parser() -> impl TypedValueParser<Value = Tool> {
    PossibleValuesParser::new(Tool::ALL.iter().map(|tool| tool.program())).try_map(|name| {
        Tool::ALL
            .iter()
            .copied()
            .find(|tool| tool.program() == name)
            .ok_or("unknown tool")
    })
}

fn describe(tool: Tool, diagnosis: &Diagnosis) -> String {
    let found = diagnosis.version.as_ref().zip(diagnosis.path.as_ref());
    let heading = |verdict: &str| match found {
        Some((version, path)) => format!(
            "{verdict:<8} {tool} {version} at {path}, for {}",
            tool.purpose()
        ),
        None => format!("{verdict:<8} "),
    };
    let indented = |problem: &str| problem.replace('\n', "\n       ");
    match &diagnosis.problem {
        Some(problem) if found.is_none() => heading("missing") + &indented(problem),
        Some(problem) => format!("{}\n         {}", heading("broken"), indented(problem)),
        None if diagnosis.ran_a_model => heading("ok") + "; it compiled and ran a model",
        None => heading("ok"),
    }
}
