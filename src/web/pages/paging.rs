//! Splits a long list into pages.

use maud::{Markup, html};

use super::visit::Visit;

/// The items of the page that `?page=` asks for, or of the nearest that exists, and links to its
/// neighbours. The links keep the parameters in `filters`.
pub fn page<'a, T>(
    visit: &Visit,
    items: &'a [T],
    size: usize,
    filters: &[&str],
) -> (&'a [T], Markup) {
    let pages = items.len().div_ceil(size).max(1);
    let number = visit.parameter("page").parse().unwrap_or(1).clamp(1, pages);
    let shown = items.chunks(size).nth(number - 1).unwrap_or_default();
    let link = |number: usize| match visit.query(filters) {
        query if query.is_empty() => format!("?page={number}"),
        query => format!("?{query}&page={number}"),
    };
    let first = (number - 1) * size + 1;
    let links = html! {
        @if pages > 1 {
            nav.actions aria-label="Pages" {
                @if number > 1 { a rel="prev" href=(link(number - 1)) { "Previous" } }
                small { (first) " to " (first + shown.len() - 1) " of " (items.len()) }
                @if number < pages { a rel="next" href=(link(number + 1)) { "Next" } }
            }
        }
    };
    (shown, links)
}
