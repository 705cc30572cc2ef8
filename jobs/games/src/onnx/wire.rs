//! Walks the fields of a protobuf message in place.
//!
//! Decoding a model whole would take fifty times its size if it were made of empty nodes, and a coordinator must
//! outlive any upload.

use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};

use super::OnnxError;

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Number(u64),
    /// Text, a message, or packed numbers.
    Bytes(&'a [u8]),
    Other,
}

pub(super) type Visit<'a, 'v> = &'v mut dyn FnMut(Value<'a>) -> Result<(), OnnxError>;

fn malformed(cause: impl ToString) -> OnnxError {
    OnnxError::Malformed(cause.to_string())
}

/// Shows `visit` each field's number and value.
pub(super) fn each_field<'a>(
    mut message: &'a [u8],
    mut visit: impl FnMut(u32, Value<'a>) -> Result<(), OnnxError>,
) -> Result<(), OnnxError> {
    while !message.is_empty() {
        let (number, wire_type) = decode_key(&mut message).map_err(malformed)?;
        let value = match wire_type {
            WireType::Varint => Value::Number(decode_varint(&mut message).map_err(malformed)?),
            WireType::LengthDelimited => {
                let length = prost::decode_length_delimiter(&mut message).map_err(malformed)?;
                Value::Bytes(message.split_off(..length).ok_or_else(|| malformed("it is cut short"))?)
            }
            _ => skip_field(wire_type, number, &mut message, DecodeContext::default())
                .map(|()| Value::Other)
                .map_err(malformed)?,
        };
        visit(number, value)?;
    }
    Ok(())
}

/// Shows `visit` each value that these field numbers lead to.
pub(super) fn each_at<'a>(message: &'a [u8], path: &[u32], visit: Visit<'a, '_>) -> Result<(), OnnxError> {
    each_field(message, |number, value| match (path, value) {
        ([last], _) if *last == number => visit(value),
        ([first, rest @ ..], Value::Bytes(inner)) if *first == number => each_at(inner, rest, visit),
        _ => Ok(()),
    })
}

/// Of several, the last counts.
pub(super) fn number_at(message: &[u8], path: &[u32]) -> Result<Option<u64>, OnnxError> {
    let mut last = None;
    each_at(message, path, &mut |value| {
        last = if let Value::Number(number) = value { Some(number) } else { last };
        Ok(())
    })?;
    Ok(last)
}

/// The texts or messages, of which there may be at most `most`.
pub(super) fn bytes_at<'a>(message: &'a [u8], path: &[u32], most: usize) -> Result<Vec<&'a [u8]>, OnnxError> {
    let mut all = Vec::new();
    each_at(message, path, &mut |value| {
        all.extend(if let Value::Bytes(bytes) = value { Some(bytes) } else { None });
        if all.len() > most { Err(OnnxError::TooMany(most)) } else { Ok(()) }
    })?;
    Ok(all)
}

/// Whether they are packed or not. There may be at most `most`.
pub(super) fn numbers_at(message: &[u8], path: &[u32], most: usize) -> Result<Vec<u64>, OnnxError> {
    let mut all = Vec::new();
    each_at(message, path, &mut |value| {
        match value {
            Value::Number(number) => all.push(number),
            Value::Bytes(mut packed) => {
                while !packed.is_empty() && all.len() <= most {
                    all.push(decode_varint(&mut packed).map_err(malformed)?);
                }
            }
            Value::Other => {}
        }
        if all.len() > most { Err(OnnxError::TooMany(most)) } else { Ok(()) }
    })?;
    Ok(all)
}
