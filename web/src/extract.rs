//! Reads a request's path and query, and refuses in words that a person can follow.

use std::ops::Deref;

use axum::extract::FromRequestParts;
use http::request::Parts;
use plymill_chess::excerpt;
use serde::de::DeserializeOwned;

use crate::{Answer, Refusal};

pub(crate) struct Path<T>(pub T);

pub(crate) struct Query<T>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, state: &S) -> Answer<Self> {
        let path = axum::extract::Path::from_request_parts(request, state).await;
        path.map(|path| Self(path.0))
            .map_err(|_| Refusal::invalid("the address must name a job, a row or a game by its number"))
    }
}

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Answer<Self> {
        let mut parameters = form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes());
        let parsed = serde_path_to_error::deserialize(serde_urlencoded::Deserializer::new(parameters));
        parsed.map(Self).map_err(|error| {
            let (name, cause) = (error.path().to_string(), error.inner().to_string());
            let given = parameters.find(|parameter| parameter.0 == name);
            Refusal::invalid(match given.zip(wanted_by(&cause)) {
                Some(((_, value), wanted)) => format!("{name} must be {wanted}, not {}", excerpt(&value)),
                None => format!("{:.300}", cause.replace("field `", "parameter `")),
            })
        })
    }
}

/// What a value should have been, by the standard library's complaint about it.
fn wanted_by(cause: &str) -> Option<&'static str> {
    let wishes = [
        ("invalid digit", "a whole number within its range"),
        ("parse integer", "a whole number"),
        ("too large", "a smaller number"),
        ("too small", "a greater number"),
        ("float", "a number"),
        ("was not `true`", "true or false"),
    ];
    wishes.into_iter().find(|(complaint, _)| cause.contains(complaint)).map(|(_, wanted)| wanted)
}

impl<T> Deref for Query<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// The one of these that has the name given for a parameter, in any letter case.
pub(crate) fn one_of<T: Copy, N: AsRef<str>>(
    parameter: &str,
    given: &str,
    choices: &[T],
    name: impl Fn(T) -> N,
) -> Answer<T> {
    let found = choices.iter().copied().find(|&choice| name(choice).as_ref().eq_ignore_ascii_case(given));
    found.ok_or_else(|| {
        let names = Vec::from_iter(choices.iter().map(|&choice| name(choice).as_ref().to_owned()));
        Refusal::invalid(format!("the {parameter} is one of {}", names.join(", ")))
    })
}
