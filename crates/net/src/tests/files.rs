//! Good files come back whole, and bad ones are refused with their cause.

use fastrand::Rng;

use super::{flat, positions, residual, trained};
use crate::{LARGEST_FILE, NetError, Network, Scratch, Weights, content_hash};

fn small_file() -> Vec<u8> {
    trained(residual(1, 2), 1).to_bytes()
}

fn split(file: &[u8]) -> (&str, &[u8]) {
    let length = u64::from_le_bytes(file[..8].try_into().unwrap());
    let (header, data) = file[8..].split_at(length as usize);
    (str::from_utf8(header).unwrap(), data)
}

fn join(header: &str, data: &[u8]) -> Vec<u8> {
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data].concat()
}

/// Adds tensors of these types and sizes in bytes to the header, but nothing to the data.
fn with_tensors(file: &[u8], tensors: &[(&str, &str, u64, u64)]) -> Vec<u8> {
    let (header, data) = split(file);
    let mut header = header.trim_end().strip_suffix('}').unwrap().to_owned();
    let mut end = data.len() as u64;
    for (name, dtype, length, bytes) in tensors {
        let start = end;
        end += bytes;
        header +=
            &format!(r#","{name}":{{"dtype":"{dtype}","shape":[{length}],"data_offsets":[{start},{end}]}}"#);
    }
    join(&(header + "}"), data)
}

#[track_caller]
fn assert_refused(file: &[u8], cause: &str) {
    let message = Weights::from_bytes(file).unwrap_err().to_string();
    assert!(message.contains(cause), "no {cause:?} in: {message}");
}

#[test]
fn weights_come_back_from_their_file() {
    for architecture in [flat(1), flat(33), residual(1, 1), residual(11, 5)] {
        let weights = trained(architecture, 2);
        assert_eq!(Weights::from_bytes(&weights.to_bytes()), Ok(weights));
    }
}

#[test]
fn a_seed_always_gives_the_same_file() {
    let hash = |architecture, seed| content_hash(&Weights::random(architecture, seed).unwrap().to_bytes());
    assert_eq!(
        [hash(flat(8), 1), hash(residual(2, 4), 1)],
        [
            "2247f896c586cc4a2edb759f97f641da0f81495ad29031ef449a77f4c3b66133",
            "a12fc00a0d32192864803fa05d9ade4be9595d8216c6fb91487ed97c71d5fec2"
        ]
    );
    assert_ne!(hash(flat(8), 1), hash(flat(8), 2));
}

#[test]
fn the_hash_is_sha_256() {
    assert_eq!(content_hash(b"abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

#[test]
fn a_file_of_the_wrong_length_is_refused() {
    let file = small_file();
    let data_start = file.len() - split(&file).1.len();
    for length in (0..data_start + 8).chain((data_start..file.len()).step_by(997)).chain([file.len() - 1]) {
        assert_refused(&file[..length], if length <= 8 { "not a safetensors file" } else { "cut short" });
    }
    assert_refused(&[&file[..], &[0]].concat(), "bytes after its last tensor");
    assert_eq!(Weights::from_bytes(&vec![0; LARGEST_FILE + 1]), Err(NetError::FileTooLarge));
}

#[test]
fn other_kinds_of_file_are_refused() {
    assert_refused(b"", "it is empty");
    assert_refused(b"PK\x03\x04 as torch.save writes", "does not open with a header");
    assert_refused(&join("{nonsense}", b""), "not a safetensors file");
    assert_refused(&join("{}", b""), "the metadata has no `format`");
}

#[test]
fn a_wrong_header_is_refused_with_its_cause() {
    let file = small_file();
    let (header, data) = split(&file);
    for (good, bad, cause) in [
        ("\"format\"", "\"f\"", "no `format`"),
        ("\"version\"", "\"v\"", "no `version`"),
        ("\"architecture\"", "\"a\"", "no `architecture`"),
        ("plymill-network", "pt", "the format is \"pt\""),
        ("\"1\"", "\"2\"", "version \"2\""),
        ("residual 1x2", "transformer", "unknown architecture"),
        ("1x2", "1x99999999999999999999", "unknown architecture"),
        ("1x2", "0x2", "blocks, not 0"),
        ("1x2", "21x2", "blocks, not 21"),
        ("1x2", "1x0", "channels, not 0"),
        ("1x2", "1x385", "channels, not 385"),
        ("1x2", "20x384", "would not fit"),
        ("residual 1x2", "flat 0", "hidden units, not 0"),
        ("residual 1x2", "flat 4097", "hidden units, not 4097"),
        ("residual 1x2", "flat 2", "`hidden.weight` is missing"),
        ("1x2", "2x2", "`blocks.1.first.conv.weight` is missing"),
        ("[2,10,3,3]", "[10,2,3,3]", "has shape [10, 2, 3, 3], not [2, 10, 3, 3]"),
        ("F32", "I32", "`stem.conv.weight` holds I32"),
    ] {
        assert_refused(&join(&header.replacen(good, bad, 1), data), cause);
    }
}

#[test]
fn the_only_extra_tensors_are_the_counters_of_batch_norms() {
    let file = small_file();
    let with = |name| [with_tensors(&file, &[(name, "I64", 1, 8)]), vec![0; 8]].concat();
    assert_eq!(Weights::from_bytes(&with("stem.norm.num_batches_tracked")), Weights::from_bytes(&file));
    assert_refused(&with("stem.conv.bias"), "\"stem.conv.bias\" is no part of a residual 1x2");
    assert_refused(&with("other.num_batches_tracked"), "is no part");
}

#[test]
fn tensors_that_fill_the_address_space_are_refused() {
    let tensors =
        ["a", "b", "c", "d", "e", "f", "g", "h"].map(|name| (name, "U8", u64::MAX / 8, u64::MAX / 8));
    assert_refused(&with_tensors(&join(r#"{"__metadata__":{}}"#, b""), &tensors), "cut short");
}

#[test]
fn impossible_numbers_are_refused() {
    let file = small_file();
    let with = |offset: usize, value: f32| {
        let (header, data) = split(&file);
        join(header, &[&data[..4 * offset], &value.to_le_bytes(), &data[4 * offset + 4..]].concat())
    };
    for value in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        assert_refused(&with(0, value), "`stem.conv.weight` holds a weight that is not finite");
    }
    // Past the stem's filters, scales, shifts and means.
    assert_refused(&with(2 * 90 + 3 * 2, -1.0), "`stem.norm.running_var` holds a negative variance");
}

#[test]
fn no_damage_causes_a_panic() {
    let mut rng = Rng::with_seed(3);
    let mut batch = positions(3, 4);
    for file in [small_file(), trained(flat(3), 1).to_bytes()] {
        let data_start = file.len() - split(&file).1.len();
        for round in 0..1000 {
            let mut file = file.clone();
            for _ in 0..rng.usize(1..4) {
                let place = rng.usize(..if round % 8 == 0 { file.len() } else { data_start });
                file[place] = if rng.bool() { rng.u8(..) } else { rng.u8(b'0'..=b'9') };
            }
            if let Ok(weights) = Weights::from_bytes(&file) {
                Network::new(&weights).evaluate(&mut Scratch::default(), &mut batch);
            }
        }
    }
}
