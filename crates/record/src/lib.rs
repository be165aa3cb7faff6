//! `#[derive(Record)]`. Use it through `rflab_lab::Record`, which documents it.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Expr, ExprLit, Field, Lit, LitStr, Meta, Result, Type};

/// Makes each field of a struct a column, and each doc comment a meaning.
#[proc_macro_derive(Record, attributes(column))]
pub fn derive(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = syn::parse_macro_input!(input as DeriveInput);
    record(&input).unwrap_or_else(Error::into_compile_error).into()
}

fn record(input: &DeriveInput) -> Result<TokenStream> {
    let Data::Struct(data) = &input.data else {
        return Err(Error::new_spanned(&input.ident, "a record is a struct with named fields"));
    };
    let (columns, cells): (Vec<_>, Vec<_>) = data.fields.iter().map(column).collect::<Result<_>>()?;
    let (name, meaning) = (&input.ident, doc_comment(&input.attrs));
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    Ok(quote! {
        impl #parameters ::rflab_lab::Record for #name #arguments #bounds {
            const MEANING: &'static str = #meaning;
            fn columns(columns: &mut Vec<::rflab_lab::Column>) { #(#columns)* }
            fn cells(&self, cells: &mut Vec<Option<String>>) { #(#cells)* }
        }
    })
}

/// What `#[column(...)]` says of a field.
#[derive(Default)]
struct Options {
    name: Option<LitStr>,
    digits: Option<Expr>,
    floor: Option<Expr>,
    decimals: Option<Expr>,
    skip: bool,
    flatten: bool,
}

impl Options {
    fn of(field: &Field) -> Result<Self> {
        let mut options = Self::default();
        for attribute in field.attrs.iter().filter(|attribute| attribute.path().is_ident("column")) {
            attribute.parse_nested_meta(|meta| {
                match meta.path.require_ident()?.to_string().as_str() {
                    "name" => options.name = Some(meta.value()?.parse()?),
                    "digits" => options.digits = Some(meta.value()?.parse()?),
                    "floor" => options.floor = Some(meta.value()?.parse()?),
                    "decimals" => options.decimals = Some(meta.value()?.parse()?),
                    "skip" => options.skip = true,
                    "flatten" => options.flatten = true,
                    _ => return Err(meta.error("expected name, digits, floor, decimals, skip or flatten")),
                }
                Ok(())
            })?;
        }
        Ok(options)
    }
}

/// The statements that declare a field's columns, and those that print its cells.
fn column(field: &Field) -> Result<(TokenStream, TokenStream)> {
    let ident = field.ident.as_ref().ok_or_else(|| Error::new_spanned(field, "a column needs a name"))?;
    let (options, meaning, kind) = (Options::of(field)?, doc_comment(&field.attrs), &field.ty);
    if options.skip {
        return Ok(Default::default());
    }
    if options.flatten {
        let record = quote!(<#kind as ::rflab_lab::Record>);
        return Ok((quote!(#record::columns(columns);), quote!(#record::cells(&self.#ident, cells);)));
    }
    if meaning.is_empty() {
        return Err(Error::new_spanned(ident, "a column needs a doc comment, which gives its meaning"));
    }
    let name = options.name.map_or_else(|| ident.unraw().to_string(), |name| name.value());
    let accuracy = match (options.digits, options.floor, options.decimals) {
        (Some(digits), None, None) => quote!(Digits(#digits)),
        (Some(digits), Some(floor), None) => quote!(DigitsAbove(#digits, #floor)),
        (None, None, Some(decimals)) => quote!(Decimals(#decimals)),
        (None, None, None) => {
            let text = if is_option(kind) {
                quote!(self.#ident.as_ref().map_or(String::new(), ToString::to_string))
            } else {
                quote!(self.#ident.to_string())
            };
            let column = quote!(::rflab_lab::Column::new(#name, #meaning, ::rflab_lab::Accuracy::Exact));
            return Ok((quote!(columns.push(#column);), quote!(cells.push(Some(#text));)));
        }
        _ => return Err(Error::new_spanned(ident, "give `digits`, `digits` and `floor`, or `decimals`")),
    };
    let (number, accuracy) =
        (quote!(<#kind as ::rflab_lab::Number>), quote!(::rflab_lab::Accuracy::#accuracy));
    Ok((
        quote!(#number::columns(::rflab_lab::Column::new(#name, #meaning, #accuracy), columns);),
        quote!(#number::cells(&self.#ident, #accuracy, cells);),
    ))
}

fn is_option(kind: &Type) -> bool {
    matches!(kind, Type::Path(kind) if kind.path.segments.last().is_some_and(|last| last.ident == "Option"))
}

/// A doc comment on one line.
fn doc_comment(attributes: &[syn::Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(doc) if doc.path.is_ident("doc") => match &doc.value {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
            _ => None,
        },
        _ => None,
    });
    lines.collect::<Vec<_>>().join(" ")
}
