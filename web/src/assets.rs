//! The pages' own files, which are compiled in.

use axum::extract::Path;
use axum::response::{Html, IntoResponse};
use http::header;

use crate::{Answer, Refusal};

macro_rules! files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../pages/", $name)))),*] };
}

const FILES: &[(&str, &str)] = files![
    "api.js",
    "board.js",
    "cluster.js",
    "dom.js",
    "format.js",
    "game.js",
    "games.js",
    "icon.svg",
    "job.js",
    "main.js",
    "play.js",
    "progress.js",
    "proof.js",
    "rows.js",
    "solve.js",
    "style.css",
    "thought.js"
];

pub(crate) async fn index() -> Html<String> {
    Html(include_str!("../pages/index.html").replace("<!-- figures -->", &plymill_draw::diagram_figures()))
}

pub(crate) async fn file(Path(name): Path<String>) -> Answer<impl IntoResponse> {
    let found = FILES.iter().find(|(known, _)| *known == name);
    let (_, text) = found.ok_or_else(|| Refusal::missing("there is no such file"))?;
    let kind = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Ok(([(header::CONTENT_TYPE, kind)], *text))
}
