//! The shelves and the cart. A guest's cart follows them when they sign in.

use std::collections::BTreeMap;

use askama::Template;
use axum::Form;
use axum::response::Redirect;
use handstamp::{Error, Result, Session, User};
use serde::Deserialize;

use crate::page::Page;

/// How many of each product, by its id.
type Cart = BTreeMap<String, u16>;

struct Product {
    id: &'static str,
    name: &'static str,
    note: &'static str,
    euros: u32,
}

const PRODUCTS: &[Product] = &[
    Product { id: "stamp", name: "Rubber stamp", note: "With a beech handle", euros: 12 },
    Product { id: "pad", name: "Ink pad", note: "Lasts the night, washes off", euros: 6 },
    Product { id: "lamp", name: "UV lamp", note: "Shows invisible ink", euros: 19 },
];

#[derive(Template)]
#[template(path = "shop.html")]
pub struct ShopPage {
    signed_in: bool,
    lines: Vec<(&'static Product, u32)>,
    total: u32,
}

#[derive(Deserialize)]
pub struct Choice {
    product: String,
}

pub async fn show(user: Option<User>, session: Session) -> Result<Page<ShopPage>> {
    let cart: Cart = session.get("cart").await?.unwrap_or_default();
    let line = |product: &'static Product| Some((product, u32::from(*cart.get(product.id)?)));
    let lines: Vec<_> = PRODUCTS.iter().filter_map(line).collect();
    let total = lines.iter().map(|(product, count)| product.euros * count).sum();
    Ok(Page(ShopPage { signed_in: user.is_some(), lines, total }))
}

pub async fn add(session: Session, Form(choice): Form<Choice>) -> Result<Redirect> {
    change(&session, &choice, 1).await
}

pub async fn remove(session: Session, Form(choice): Form<Choice>) -> Result<Redirect> {
    change(&session, &choice, -1).await
}

async fn change(session: &Session, choice: &Choice, by: i16) -> Result<Redirect> {
    let product = PRODUCTS.iter().find(|product| product.id == choice.product);
    let id = product.ok_or_else(|| Error::Invalid("there is no such product".into()))?.id;
    // Unlike a `get` and a `set`, an `update` loses nothing when two tabs add at once.
    let next = move |cart: Option<Cart>| {
        let mut cart = cart.unwrap_or_default();
        let count = cart.entry(id.into()).or_default();
        *count = count.saturating_add_signed(by);
        cart.retain(|_, count| *count > 0);
        cart
    };
    session.update("cart", next).await?;
    Ok(Redirect::to("/"))
}
