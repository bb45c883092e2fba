//! A reply in a terminal and on a page.

use insta::assert_snapshot;

use super::*;

fn marked_reply() -> String {
    format!("{}\n{}", Marker::Verdict(Stage::Premerge), verdict(&several_failures(), &context()))
}

#[test]
fn a_terminal_shows_all_of_a_reply_as_plain_text() {
    assert_snapshot!(terminal(&marked_reply()));
}

#[test]
fn a_page_keeps_the_table_the_fold_and_the_links() {
    let page = html(&marked_reply());
    assert!(page.starts_with("<p><strong>Probably related"), "{page}");
    for part in [
        "<table>",
        "<summary>Evidence</summary>",
        "<sub>",
        r#"href="https://redirect.github.com/acme/toy/issues/42""#,
    ] {
        assert!(page.contains(part), "{part} is not in {page}");
    }
}

#[test]
fn a_page_takes_no_script_image_or_odd_link() {
    for (markdown, safe) in [
        ("<script>x</script>", "&lt;script&gt;x&lt;/script&gt;"),
        ("<details open ontoggle=x>", "&lt;details open ontoggle=x&gt;"),
        ("[a](javascript:x) <b@c.example>", "<p>a b@c.example</p>"),
        ("![a](https://x.example/a.png)", "<p>a</p>"),
        ("</details>", "&lt;/details&gt;"),
        ("<details>", "<details></details>"),
    ] {
        assert_eq!(html(markdown).replace('\n', ""), safe);
    }
}
