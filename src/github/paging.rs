//! The size and number of a page, as a list's route gives them.

use crate::text::re;

/// Each divides the one before, so that a smaller page can begin with the same item.
const SIZES: [u64; 4] = [100, 25, 5, 1];
pub const LARGEST: u64 = SIZES[0];
/// When the route names none.
pub(super) const USUAL: u64 = 30;

pub fn size(route: &str) -> Option<u64> {
    re!(r"[?&]per_page=([0-9]+)").captures(route)?[1].parse().ok()
}

/// The route of the next smaller page that begins with the same item.
pub(super) fn smaller(route: &str) -> Option<String> {
    let size = size(route)?;
    let smaller = SIZES.into_iter().find(|smaller| *smaller < size && size % smaller == 0)?;
    let (path, query) = route.split_once('?')?;
    let rewrite = |parameter: &str| match parameter.split_once('=') {
        Some(("per_page", _)) => Some(format!("per_page={smaller}")),
        Some(("page", number)) => {
            let items_before = number.parse::<u64>().ok()?.checked_sub(1)?.checked_mul(size)?;
            Some(format!("page={}", items_before / smaller + 1))
        }
        _ => Some(parameter.to_owned()),
    };
    Some(format!("{path}?{}", query.split('&').map(rewrite).collect::<Option<Vec<_>>>()?.join("&")))
}
