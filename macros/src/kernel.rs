//! `#[hdl_gen]`: the kernel runs as written, and rust-hdl translates a prepared copy.
//!
//! rust-hdl's syntax tree cannot show some mistakes, so they are refused here. Its translation
//! also evaluates casts and record fields outside their loop, where the loop variable does not
//! exist, so the copy spells them in ways that need no evaluation.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Arm, Block, Error, Expr, ExprForLoop, ExprIndex, ExprMatch, GenericArgument, ItemFn, Pat,
    RangeLimits, Stmt, parse_quote,
};

use crate::respell::{Uncast, is_plain, respell};

const SIMULATION_ONLY: [&str; 5] = ["assert", "assert_eq", "debug_assert", "eprintln", "println"];

pub(crate) fn expand(kernel: &ItemFn) -> syn::Result<TokenStream> {
    let mut copy: ItemFn = syn::parse2(unwrapped(kernel.to_token_stream()))?;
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

/// The tokens as if no `macro_rules!` had passed them on. rust-hdl writes its own `self`, which
/// hygiene would keep apart from the caller's, and knows no invisible brackets.
fn unwrapped(tokens: TokenStream) -> TokenStream {
    let unwrap = |token| match token {
        TokenTree::Ident(name) if name == "self" => {
            Ident::new("self", Span::call_site().located_at(name.span())).into_token_stream()
        }
        TokenTree::Group(group) => {
            let inside = unwrapped(group.stream());
            let delimiter = match group.delimiter() {
                Delimiter::None => match syn::parse2(inside.clone()) {
                    Ok(Expr::Binary(_) | Expr::Unary(_) | Expr::Cast(_)) => Delimiter::Parenthesis,
                    _ => return inside,
                },
                visible => visible,
            };
            let mut rebuilt = Group::new(delimiter, inside);
            rebuilt.set_span(group.span());
            rebuilt.into_token_stream()
        }
        other => other.into(),
    };
    tokens.into_iter().map(unwrap).collect()
}

struct Prepare {
    refusal: Option<Error>,
}

impl Prepare {
    fn refuse(&mut self, place: &impl ToTokens, why: &str) {
        self.refusal
            .get_or_insert_with(|| Error::new_spanned(place, why));
    }
}

impl VisitMut for Prepare {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if is_plain(expr) {
            *expr = parse_quote!(__plain.get_bits::<{ derive_support::plain(#expr) }>(0));
            return;
        }
        visit_mut::visit_expr_mut(self, expr);
        if let Some(respelled) = respell(expr) {
            *expr = respelled;
        }
    }

    // An index reaches the backend as text, and must still compile in rust-hdl's `connect`.
    fn visit_expr_index_mut(&mut self, element: &mut ExprIndex) {
        self.visit_expr_mut(&mut element.expr);
        Uncast.visit_expr_mut(&mut element.index);
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        block.stmts.retain(|statement| match statement {
            Stmt::Macro(call) => !SIMULATION_ONLY
                .iter()
                .any(|name| call.mac.path.is_ident(name)),
            _ => true,
        });
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_expr_for_loop_mut(&mut self, each: &mut ExprForLoop) {
        if let Expr::Range(range) = &mut *each.expr {
            if matches!(range.limits, RangeLimits::Closed(_)) {
                self.refuse(range, "`..=` would lose its last pass in Verilog: use `..`");
            }
            // rust-hdl appends `.into()` to each bound, which would bind to its last term.
            for bound in [&mut range.start, &mut range.end].into_iter().flatten() {
                **bound = parse_quote!(derive_support::plain(#bound));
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
    fn match_guards_are_refused() {
        let why = refusal(quote!(match a {
            1 if b => {}
            _ => {}
        }))
        .unwrap();
        assert!(why.contains("guard"));
    }
}
