//! Spellings of a kernel's expressions that rust-hdl translates without loss.

use quote::{ToTokens, format_ident};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Expr, ExprCall, ExprField, GenericArgument, Lit, LitInt, Member, PathArguments, parse_quote,
};

/// The spelling of `expr` for translation, if it needs another.
pub(crate) fn respell(expr: &Expr) -> Option<Expr> {
    match expr {
        Expr::Field(access) => record_field(access),
        Expr::Call(call) => cast(call),
        Expr::MethodCall(call) if call.method == "to_bits" => Some(resized(
            &call.receiver,
            call.turbofish.as_ref()?.args.iter(),
        )),
        // rust-hdl drops the call, and with it the width at which a sum wraps.
        Expr::MethodCall(call) if call.method == "index" => {
            Some(resized(&call.receiver, [parse_quote!(64)].iter()))
        }
        // Alone, an integer would be an `i32`.
        Expr::Lit(literal) => match &literal.lit {
            Lit::Int(number) if number.suffix().is_empty() => {
                let wide = LitInt::new(&format!("{}u128", number.base10_digits()), number.span());
                Some(parse_quote!(#wide))
            }
            _ => None,
        },
        _ => uncast(expr),
    }
}

/// Whether `expr` is an integer that Rust knows when the block is built, but Verilog has no name for.
pub(crate) fn is_plain(expr: &Expr) -> bool {
    match expr {
        Expr::Path(path) => {
            let mut names = path.path.segments.iter().rev().map(|s| s.ident.to_string());
            let is_constant = names
                .next()
                .is_some_and(|name| !name.contains(char::is_lowercase));
            let in_enum = |owner: String| owner != "Self" && owner.starts_with(char::is_uppercase);
            is_constant && !names.next().is_some_and(in_enum)
        }
        Expr::Field(access) => is_self(&access.base) && name(&access.member).starts_with('_'),
        Expr::MethodCall(call) => call.method == "len",
        _ => false,
    }
}

/// `x.val().field` and `x.next.field`, for which rust-hdl would ask the record for an offset.
fn record_field(access: &ExprField) -> Option<Expr> {
    let base = &access.base;
    // A field called `next` must not be taken for a signal's.
    let field = match &*name(&access.member) {
        "next" => format_ident!("r#next").into(),
        _ => access.member.clone(),
    };
    match &**base {
        Expr::MethodCall(call) if call.method == "val" => {
            let signal = &call.receiver;
            Some(parse_quote!(#signal.#field))
        }
        Expr::Field(next) if name(&next.member) == "next" && !is_self(&next.base) => {
            Some(parse_quote!(#base.field.#field))
        }
        _ => None,
    }
}

fn cast(call: &ExprCall) -> Option<Expr> {
    let Expr::Path(function) = &*call.func else {
        return None;
    };
    let function = function.path.segments.last()?;
    let PathArguments::AngleBracketed(widths) = &function.arguments else {
        return None;
    };
    let known = function.ident == "bit_cast" || function.ident == "bits";
    let is_given = |width: &&GenericArgument| width.to_token_stream().to_string() != "_";
    let has_target = widths.args.first().filter(is_given).is_some();
    let widths = widths.args.iter().rev().filter(is_given);
    (known && has_target).then_some(resized(call.args.first()?, widths))
}

/// `value` cut or zero-extended to each of `widths` in turn, which is what `get_bits(0)` does.
fn resized<'a>(value: &Expr, widths: impl Iterator<Item = &'a GenericArgument>) -> Expr {
    parse_quote!((#value) #(.get_bits::<#widths>(0))*)
}

/// A loop variable must be a `usize` to index and a `u64` to shift, and neither cast loses bits.
fn uncast(expr: &Expr) -> Option<Expr> {
    let Expr::Cast(cast) = expr else { return None };
    let lossless = ["u64", "usize"].contains(&&*cast.ty.to_token_stream().to_string());
    let text = cast.expr.to_token_stream().to_string();
    let of_signal = text.contains("val ()") || text.contains("val()");
    (lossless && !of_signal).then(|| (*cast.expr).clone())
}

/// Removes the casts that `uncast` does, and changes nothing else.
pub(crate) struct Uncast;

impl VisitMut for Uncast {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Some(inner) = uncast(expr) {
            *expr = inner;
        }
    }
}

fn is_self(expr: &Expr) -> bool {
    matches!(expr, Expr::Path(path) if path.path.is_ident("self"))
}

fn name(member: &Member) -> String {
    member.to_token_stream().to_string()
}
