//! `#[hdl_gen]`: the kernel runs as written, and rust-hdl translates a prepared copy.
//!
//! rust-hdl's syntax tree cannot show some mistakes, so they are refused here. Its translation
//! also evaluates casts and record fields outside their loop, where the loop variable does not
//! exist, so the copy spells them in ways that need no evaluation.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Arm, BinOp, Error, Expr, ExprForLoop, ExprMatch, GenericArgument, ItemFn, Pat, PathArguments,
    RangeLimits, parse_quote,
};

pub(crate) fn expand(kernel: &ItemFn) -> syn::Result<TokenStream> {
    let mut copy = kernel.clone();
    let mut prepare = Prepare { refusal: None };
    prepare.visit_block_mut(&mut copy.block);
    match prepare.refusal {
        Some(error) => Err(error),
        None => Ok(quote! {
            #kernel

            #[derive_support::translate]
            #[derive_support::discard]
            #copy
        }),
    }
}

struct Prepare {
    refusal: Option<Error>,
}

impl Prepare {
    fn refuse(&mut self, place: &impl ToTokens, why: &str) {
        self.refusal
            .get_or_insert_with(|| Error::new_spanned(place, why));
    }

    fn check(&mut self, expr: &Expr) {
        let on_index = match expr {
            Expr::Binary(binary) if !is_comparison(binary.op) => {
                is_index(&binary.left) || is_index(&binary.right)
            }
            Expr::Unary(unary) => is_index(&unary.expr),
            Expr::MethodCall(call) => call.method == "to_bits" && is_index(&call.receiver),
            _ => false,
        };
        if on_index {
            self.refuse(
                expr,
                "`.index()` may only compare or select: compute on `Bits` first",
            );
        }
    }
}

impl VisitMut for Prepare {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.check(expr);
        visit_mut::visit_expr_mut(self, expr);
        if let Some(respelled) = respell(expr) {
            *expr = respelled;
        }
    }

    fn visit_expr_for_loop_mut(&mut self, each: &mut ExprForLoop) {
        if let Expr::Range(range) = &mut *each.expr {
            if matches!(range.limits, RangeLimits::Closed(_)) {
                self.refuse(range, "`..=` would lose its last pass in Verilog: use `..`");
            }
            // rust-hdl appends `.into()` to each bound, which would bind to its last term.
            for bound in [&mut range.start, &mut range.end].into_iter().flatten() {
                **bound = parse_quote!(derive_support::bound(#bound));
            }
        }
        self.visit_block_mut(&mut each.body);
    }

    fn visit_expr_match_mut(&mut self, choice: &mut ExprMatch) {
        visit_mut::visit_expr_match_mut(self, choice);
        for arm in std::mem::take(&mut choice.arms) {
            if let Some((_, guard)) = &arm.guard {
                self.refuse(
                    guard,
                    "a match guard would be lost in Verilog: use `if` in the arm",
                );
            }
            let patterns = match &arm.pat {
                Pat::Or(any) => any.cases.iter().cloned().collect(),
                pattern => vec![pattern.clone()],
            };
            choice
                .arms
                .extend(patterns.into_iter().map(|pat| Arm { pat, ..arm.clone() }));
        }
    }

    // A const argument such as `{ W / 8 }` is plain Rust.
    fn visit_generic_argument_mut(&mut self, _: &mut GenericArgument) {}
}

/// The spelling of `expr` that rust-hdl translates without evaluating it, if it needs one.
fn respell(expr: &Expr) -> Option<Expr> {
    match expr {
        Expr::Field(access) => {
            let (base, field) = (&access.base, &access.member);
            match &**base {
                Expr::MethodCall(call) if call.method == "val" => {
                    let signal = &call.receiver;
                    Some(parse_quote!(#signal.#field))
                }
                Expr::Field(next) if next.member == parse_quote!(next) => {
                    Some(parse_quote!(#base.field.#field))
                }
                _ => None,
            }
        }
        Expr::Call(call) => {
            let Expr::Path(function) = &*call.func else {
                return None;
            };
            let function = function.path.segments.last()?;
            let PathArguments::AngleBracketed(widths) = &function.arguments else {
                return None;
            };
            let known = function.ident == "bit_cast" || function.ident == "bits";
            let inferred = widths
                .args
                .iter()
                .any(|w| w.to_token_stream().to_string() == "_");
            (known && !inferred).then_some(resized(call.args.first()?, widths.args.iter().rev()))
        }
        Expr::MethodCall(call) if call.method == "to_bits" => Some(resized(
            &call.receiver,
            call.turbofish.as_ref()?.args.iter(),
        )),
        // A loop variable must be a `usize` to index and a `u64` to shift.
        Expr::Cast(cast) => {
            let lossless = ["u64", "usize"].contains(&&*cast.ty.to_token_stream().to_string());
            let of_signal = cast.expr.to_token_stream().to_string().contains("self");
            (lossless && !of_signal).then(|| (*cast.expr).clone())
        }
        _ => None,
    }
}

/// `value` cut or zero-extended to each of `widths` in turn, which is what `get_bits(0)` does.
fn resized<'a>(value: &Expr, widths: impl Iterator<Item = &'a GenericArgument>) -> Expr {
    parse_quote!((#value) #(.get_bits::<#widths>(0))*)
}

fn is_comparison(op: BinOp) -> bool {
    use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
    matches!(op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_))
}

fn is_index(expr: &Expr) -> bool {
    match expr {
        Expr::Paren(inner) => is_index(&inner.expr),
        Expr::MethodCall(call) => call.method == "index",
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(body: TokenStream) -> Option<String> {
        expand(&parse_quote!(fn update(&mut self) { #body }))
            .err()
            .map(|e| e.to_string())
    }

    #[test]
    fn inclusive_ranges_are_refused() {
        assert!(
            refusal(quote!(for i in 0..=2 {}))
                .unwrap()
                .contains("`..=`")
        );
        assert_eq!(refusal(quote!(for i in 0..2 {})), None);
    }

    #[test]
    fn arithmetic_on_an_index_is_refused() {
        for index in [
            quote!(a.index() + 1),
            quote!(8 * (a.index())),
            quote!(!a.index()),
        ] {
            let why = refusal(quote!(self.y.next = x.get_bit(#index);)).unwrap();
            assert!(why.contains("`.index()`"));
        }
        assert_eq!(refusal(quote!(self.y.next = a.index() == i + 1;)), None);
    }

    #[test]
    fn match_guards_are_refused() {
        let why = refusal(quote!(match a {
            1 if b => {}
            _ => {}
        }))
        .unwrap();
        assert!(why.contains("guard"));
    }
}
