//! Writes a sequence of boards as an animated GIF.

use std::collections::HashMap;
use std::io::{self, Write};

use color_quant::NeuQuant;

use crate::font::Font;
use crate::frame::{Frame, HEIGHT, WIDTH};

/// In hundredths of a second.
const MOVE_DELAY: u16 = 60;
const LAST_DELAY: u16 = 400;
/// The palette's last entry stands for a pixel that has not changed, which compresses well.
const UNCHANGED: u8 = u8::MAX;

pub fn write_gif(frames: &[Frame], out: impl Write) -> io::Result<()> {
    let font = Font::default();
    let pixels = |frame: &Frame| Ok(frame.scene(&font).to_pixels()?.take());
    // One palette for all frames, so that no colour flickers. The second has marked squares.
    let samples = frames.iter().take(3).map(pixels).collect::<io::Result<Vec<_>>>()?;
    let palette = NeuQuant::new(3, UNCHANGED.into(), &samples.concat());
    let mut encoder =
        gif::Encoder::new(out, WIDTH, HEIGHT, &palette.color_map_rgb()).map_err(io::Error::other)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;

    let mut shown = vec![UNCHANGED; usize::from(WIDTH) * usize::from(HEIGHT)];
    let mut nearest = HashMap::new();
    for (number, frame) in (1..).zip(frames) {
        let pixels = pixels(frame)?;
        let changes = pixels.as_chunks::<4>().0.iter().zip(&mut shown).map(|(color, shown)| {
            let index = *nearest.entry(*color).or_insert_with(|| palette.index_of(color) as u8);
            if std::mem::replace(shown, index) == index { UNCHANGED } else { index }
        });
        let mut picture =
            gif::Frame::from_indexed_pixels(WIDTH, HEIGHT, changes.collect::<Vec<_>>(), Some(UNCHANGED));
        picture.delay = if number == frames.len() { LAST_DELAY } else { MOVE_DELAY };
        encoder.write_frame(&picture).map_err(io::Error::other)?;
    }
    encoder.into_inner().map_err(io::Error::other)?.flush()
}
