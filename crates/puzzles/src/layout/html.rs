//! The parts of a self-contained page. Every text is escaped.

use super::printable_text;

/// A page up to its heading. `settings` and `style` are CSS, to stand before and after what all pages have.
pub fn start(title: &str, settings: &str, style: &str) -> String {
    let title = escaped(title);
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\
         <title>{title}</title><style>\n{settings}{}{style}</style></head>\n<body>{}\n<h1>{title}</h1>",
        include_str!("page.css"),
        plymill_draw::diagram_figures()
    )
}

pub fn summary(counts: impl IntoIterator<Item = (&'static str, u64)>) -> String {
    let counts: String =
        counts.into_iter().map(|(name, rows)| format!("<li><b>{rows}</b> {name}</li>")).collect();
    format!("<ul class=\"summary\">{counts}</ul>")
}

/// A row's fields and its record's tags, folded away.
pub fn record<'a>(
    own: impl IntoIterator<Item = (&'a str, Option<&'a str>)>,
    tags: &'a [(String, String)],
) -> String {
    let own = own.into_iter().filter_map(|(name, value)| Some((name, value?)));
    let fields = own.chain(tags.iter().map(|(name, value)| (&**name, &**value)));
    let fields: String = fields
        .map(|(name, value)| format!("<dt>{}</dt><dd>{}</dd>", escaped(name), escaped(value)))
        .collect();
    format!("<details><summary>Record</summary><dl>{fields}</dl></details>")
}

pub fn items(sentences: Vec<String>) -> String {
    sentences.iter().map(|sentence| format!("<li>{}</li>", escaped(sentence))).collect()
}

pub fn escaped(text: &str) -> String {
    html_escape::encode_quoted_attribute(&printable_text(text)).into_owned()
}
