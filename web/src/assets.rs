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
    "chart.js",
    "cluster.js",
    "connection.js",
    "diagram.js",
    "dom.js",
    "downloads.js",
    "editor.js",
    "find.js",
    "finds.js",
    "form.js",
    "format.js",
    "forms.js",
    "game.js",
    "games.js",
    "icon.svg",
    "job.js",
    "jobs.js",
    "listing.js",
    "main.js",
    "notice.js",
    "play.js",
    "playable.js",
    "problems.js",
    "progress.js",
    "proof.js",
    "rows.js",
    "runs.js",
    "settings.js",
    "setup.js",
    "style.css",
    "surface.js",
    "thought.js",
    "viewer.js",
    "waits.js",
    "widgets.js"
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
