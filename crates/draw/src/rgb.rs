//! Colours, written `#RRGGBB`.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rgb(pub(crate) [u8; 3]);

#[derive(Debug, thiserror::Error)]
#[error("a colour is six hexadecimal digits, such as '#1E90FF'")]
pub struct NotAColor;

impl Rgb {
    pub(crate) const fn hex(value: u32) -> Self {
        let [_, red, green, blue] = value.to_be_bytes();
        Self([red, green, blue])
    }

    /// `share` is how much of `other` goes in, from 0 to 1.
    pub(crate) fn mix(self, other: Self, share: f32) -> Self {
        Self([0, 1, 2].map(|i| (f32::from(self.0[i]) * (1.0 - share) + f32::from(other.0[i]) * share) as u8))
    }

    /// A colour in which text can be read on this one.
    pub(crate) fn ink(self) -> Self {
        let [red, green, blue] = self.0.map(f32::from);
        let is_light = 0.299 * red + 0.587 * green + 0.114 * blue > 140.0;
        Self::hex(if is_light { 0x14171F } else { 0xF7F5F0 })
    }
}

impl FromStr for Rgb {
    type Err = NotAColor;

    fn from_str(text: &str) -> Result<Self, NotAColor> {
        let digits = text.strip_prefix('#').unwrap_or(text);
        if digits.len() != 6 || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return Err(NotAColor);
        }
        u32::from_str_radix(digits, 16).map(Self::hex).map_err(|_| NotAColor)
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02X}{green:02X}{blue:02X}")
    }
}
