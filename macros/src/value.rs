//! `#[derive(Record)]` and `#[derive(LogicState)]`: the types that signals carry.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error};

pub(crate) fn derive_record(input: &DeriveInput) -> syn::Result<TokenStream> {
    let (fields, types): (Vec<_>, Vec<_>) = crate::fields(input)?
        .into_iter()
        .map(|field| (&field.ident, &field.ty))
        .unzip();
    let positions = 0..fields.len();
    let name = &input.ident;
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        impl #generics synth::Synth for #name #arguments #bounds {
            const BITS: usize = 0 #(+ <#types as synth::Synth>::BITS)*;

            fn descriptor() -> TypeDescriptor {
                let fields = vec![#(Box::new(TypeField {
                    fieldname: stringify!(#fields).into(),
                    kind: <#types as synth::Synth>::descriptor(),
                })),*];
                TypeDescriptor { name: stringify!(#name).into(), kind: TypeKind::Composite(fields) }
            }

            fn vcd(self) -> VCDValue {
                VCDValue::Composite(vec![#(Box::new(synth::Synth::vcd(self.#fields))),*])
            }

            fn verilog(self) -> VerilogLiteral {
                derive_support::pack::<Self>(&[
                    #((synth::Synth::verilog(self.#fields), <#types as synth::Synth>::BITS)),*
                ])
            }
        }

        #[automatically_derived]
        impl #generics Clip for #name #arguments #bounds {
            fn kept(_: usize, widths: &Widths) -> Vec<usize> {
                vec![#(<#types as Clip>::kept(widths.limit(stringify!(#fields)), widths)[0]),*]
            }

            fn clip(self, kept: &[usize]) -> Self {
                Self { #(#fields: Clip::clip(self.#fields, &kept[#positions..])),* }
            }
        }
    })
}

pub(crate) fn derive_enum(input: &DeriveInput) -> syn::Result<TokenStream> {
    let name = &input.ident;
    let variants = match &input.data {
        Data::Enum(data) if !data.variants.is_empty() => &data.variants,
        _ => {
            return Err(Error::new_spanned(
                name,
                "expected an enum with at least one variant",
            ));
        }
    };
    if let Some(bad) = variants.iter().find(|v| !v.fields.is_empty()) {
        return Err(Error::new_spanned(bad, "a variant can have no fields"));
    }
    let variants: Vec<_> = variants.iter().map(|variant| &variant.ident).collect();
    let first = variants[0];
    let least = quote!({ (1 #(| #name::#variants as u64)*).ilog2() as usize + 1 });
    let bits = match input.attrs.iter().find(|a| a.path().is_ident("bits")) {
        Some(attribute) => {
            let bits: syn::Expr = attribute.parse_args()?;
            quote!({ #bits })
        }
        None => least.clone(),
    };
    Ok(quote! {
        const _: () = assert!(#least <= <#name as synth::Synth>::BITS, "a code needs more bits");

        #[automatically_derived]
        impl synth::Synth for #name {
            const BITS: usize = #bits;

            fn descriptor() -> TypeDescriptor {
                let variants = vec![#(format!("{}={}", stringify!(#variants), Self::#variants as u64)),*];
                let name = format!("{}:{}", stringify!(#name), <Self as synth::Synth>::BITS);
                TypeDescriptor { name, kind: TypeKind::Enum(variants) }
            }

            fn vcd(self) -> VCDValue {
                VCDValue::String(format!("{self:?}"))
            }

            fn verilog(self) -> VerilogLiteral {
                Bits::<#bits>::from(self).into()
            }
        }

        #[automatically_derived]
        impl Clip for #name {}

        #[automatically_derived]
        impl From<#name> for Bits<#bits> {
            fn from(value: #name) -> Self {
                (value as u64).into()
            }
        }

        #[automatically_derived]
        impl Default for #name {
            fn default() -> Self {
                Self::#first
            }
        }
    })
}
