//! `#[derive(Module)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, DeriveInput, Expr, ExprLit, Lit};

pub(crate) fn derive(input: &DeriveInput) -> syn::Result<TokenStream> {
    let (fields, docs): (Vec<_>, Vec<_>) = crate::fields(input)?
        .into_iter()
        .filter_map(|field| Some((field.ident.as_ref()?, doc(&field.attrs))))
        .filter(|(name, _)| !name.to_string().starts_with('_'))
        .unzip();
    let name = &input.ident;
    let header = doc(&input.attrs);
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        impl #generics block::Block for #name #arguments #bounds {
            fn connect_all(&mut self) {
                logic::Logic::connect(self);
                #(block::Block::connect_all(&mut self.#fields);)*
            }

            fn update_all(&mut self) {
                logic::Logic::update(self);
                #(block::Block::update_all(&mut self.#fields);)*
            }

            fn has_changed(&self) -> bool {
                false #(|| block::Block::has_changed(&self.#fields))*
            }

            fn accept(&self, name: &str, probe: &mut dyn probe::Probe) {
                probe.visit_start_scope(name, self);
                derive_support::Note::Module(stringify!(#name), #header).post(self, probe);
                #(
                    derive_support::Note::Field(#docs).post(self, probe);
                    block::Block::accept(&self.#fields, stringify!(#fields), probe);
                )*
                probe.visit_end_scope(name, self);
            }
        }
    })
}

/// An item's doc comment, without the space that follows each `///`.
fn doc(attributes: &[Attribute]) -> String {
    let lines = attributes
        .iter()
        .filter(|a| a.path().is_ident("doc"))
        .filter_map(|a| match &a.meta.require_name_value().ok()?.value {
            Expr::Lit(ExprLit {
                lit: Lit::Str(text),
                ..
            }) => Some(text.value()),
            _ => None,
        });
    let lines: Vec<_> = lines
        .map(|l| l.strip_prefix(' ').unwrap_or(&l).to_owned())
        .collect();
    lines.join("\n")
}
