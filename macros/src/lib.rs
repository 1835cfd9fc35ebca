//! Derive macros for ttpgen's hardware blocks.
//!
//! Like rust-hdl's own, they expand to names that the hardware prelude brings into scope.

mod kernel;
mod module;
mod respell;
mod value;

use proc_macro::TokenStream;
use syn::{Error, parse_macro_input};

/// Makes a struct a hardware block, and passes its name and doc comments on to the Verilog.
///
/// Fields whose names start with `_` are plain Rust.
#[proc_macro_derive(Module)]
pub fn module(input: TokenStream) -> TokenStream {
    finish(module::derive(&parse_macro_input!(input)))
}

/// Lets a signal carry a flat struct of `Bit`, `Bits<N>` and enum fields.
#[proc_macro_derive(Record)]
pub fn record(input: TokenStream) -> TokenStream {
    finish(value::derive_record(&parse_macro_input!(input)))
}

/// Lets a signal carry an enum without fields. The first variant is the `Default`.
///
/// Variants may have explicit codes. `#[bits(N)]` sets the width, which is otherwise the least.
#[proc_macro_derive(LogicState, attributes(bits))]
pub fn logic_state(input: TokenStream) -> TokenStream {
    finish(value::derive_enum(&parse_macro_input!(input)))
}

/// rust-hdl's `hdl_gen`, behind a check for the Rust that it would silently mistranslate.
#[proc_macro_attribute]
pub fn hdl_gen(_: TokenStream, item: TokenStream) -> TokenStream {
    finish(kernel::expand(&parse_macro_input!(item)))
}

/// Drops the copy of a kernel that `hdl_gen` made for translation.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn discard(_: TokenStream, _: TokenStream) -> TokenStream {
    TokenStream::new()
}

fn finish(result: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    result.unwrap_or_else(Error::into_compile_error).into()
}

/// The named fields of a struct.
fn fields(input: &syn::DeriveInput) -> syn::Result<Vec<&syn::Field>> {
    match &input.data {
        syn::Data::Struct(syn::DataStruct {
            fields: syn::Fields::Named(fields),
            ..
        }) => Ok(fields.named.iter().collect()),
        _ => Err(Error::new_spanned(
            &input.ident,
            "expected a struct with named fields",
        )),
    }
}
