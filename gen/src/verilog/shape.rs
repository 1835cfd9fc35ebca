//! Splits a signal's type into numbers and enums, each of which is one Verilog signal.

use std::rc::Rc;

use rust_hdl_core::prelude::{TypeDescriptor, TypeKind, clog2};

use super::names;

/// A number or an enum inside a signal.
pub(super) struct Leaf {
    pub path: String,
    pub name: String,
    pub low: usize,
    pub width: usize,
    pub codes: Option<Rc<Enum>>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Enum {
    pub name: String,
    pub width: usize,
    pub variants: Vec<(String, u64)>,
}

/// The leaves of the signal at `path`. Signed numbers have none.
pub(super) fn leaves(path: &str, descriptor: &TypeDescriptor) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    collect(path, stem(path, descriptor), descriptor, &mut leaves);
    leaves
}

/// The path without the words that a record's fields make redundant.
fn stem<'a>(path: &'a str, descriptor: &TypeDescriptor) -> &'a str {
    let TypeKind::Composite(fields) = &descriptor.kind else {
        return path;
    };
    let handshake = |name: &str| name == "valid" || name == "ready";
    let shorter = if descriptor.name == "Domain" {
        let stem = path.strip_suffix("clock");
        stem.filter(|stem| stem.is_empty() || stem.ends_with(['_', '$']))
            .map(|stem| stem.trim_end_matches(['_', '$']))
    } else if fields.iter().any(|field| handshake(&field.fieldname)) {
        None
    } else {
        path.strip_suffix("$data")
    };
    shorter.unwrap_or(path)
}

fn collect(path: &str, stem: &str, descriptor: &TypeDescriptor, leaves: &mut Vec<Leaf>) {
    let (width, codes) = match &descriptor.kind {
        TypeKind::Bits(width) => (*width, None),
        TypeKind::Enum(variants) => {
            let codes = read_enum(&descriptor.name, variants);
            (codes.width, Some(Rc::new(codes)))
        }
        TypeKind::Composite(fields) => {
            for field in fields {
                let name = field.fieldname.trim_start_matches("r#");
                let (path, stem) = (format!("{path}${name}"), format!("{stem}${name}"));
                collect(&path, &stem, &field.kind, leaves);
            }
            return;
        }
        TypeKind::Signed(_) => return,
    };
    leaves.push(Leaf {
        path: path.into(),
        name: names::flat(stem),
        low: leaves.last().map_or(0, |last| last.low + last.width),
        width,
        codes,
    });
}

/// Our derive spells an enum `Name:width` and its variants `Name=code`; rust-hdl's counts from 0.
fn read_enum(name: &str, variants: &[String]) -> Enum {
    fn split<T: std::str::FromStr>(text: &str, at: char) -> Option<(&str, T)> {
        let (name, number) = text.split_once(at)?;
        Some((name, number.parse().ok()?))
    }
    let (name, width) = split(name, ':').unwrap_or((name, clog2(variants.len())));
    let variants = variants.iter().zip(0..).map(|(variant, position)| {
        let (variant, code) = split(variant, '=').unwrap_or((variant, position));
        (variant.rsplit(':').next().unwrap_or(variant).into(), code)
    });
    Enum {
        name: name.into(),
        width,
        variants: variants.collect(),
    }
}
