//! Popeye's command line, whose options have one dash.

use std::ffi::OsString;
use std::path::PathBuf;

use bytesize::ByteSize;

use crate::exit::Exit;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Arguments {
    pub memory: Option<ByteSize>,
    pub seconds: Option<u32>,
    pub file: Option<PathBuf>,
    /// All but the file, for a real Popeye.
    pub options: Vec<String>,
}

impl Arguments {
    pub(super) fn parse(words: Vec<OsString>) -> Result<Self, Exit> {
        let mut parsed = Self::default();
        let mut words = words.into_iter().peekable();
        while let Some(word) = words.next() {
            let Some(option) = word.to_str().filter(|word| word.starts_with('-') && *word != "-") else {
                if parsed.file.replace(word.into()).is_some() {
                    return Err(Exit::usage("give one file, or none for standard input"));
                }
                continue;
            };
            let mut number = || {
                let value =
                    words.next_if(|value| value.as_encoded_bytes().first().is_some_and(u8::is_ascii_digit));
                value.map(|value| value.to_string_lossy().into_owned())
            };
            let value = match option {
                "-maxmem" | "-maxtime" | "-maxpos" | "-maxtrace" | "-heartbeat" => number(),
                "-regression" | "-notraceptr" => None,
                _ => {
                    return Err(Exit::usage(format!(
                        "{option} is no option of Popeye's; Plymill's flags come first"
                    )));
                }
            };
            let needs = |what| Exit::usage(format!("{option} needs {what}"));
            let text = value.as_deref().unwrap_or_default();
            match option {
                "-maxmem" => {
                    parsed.memory = Some(size(text).ok_or_else(|| needs("a size, such as 1024M or 2G"))?)
                }
                "-maxtime" => parsed.seconds = Some(text.parse().map_err(|_| needs("a number of seconds"))?),
                _ => {}
            }
            parsed.options.extend([option.to_owned()].into_iter().chain(value));
        }
        parsed.file.take_if(|file| file.as_os_str() == "-");
        Ok(parsed)
    }
}

/// A number alone counts kilobytes.
fn size(text: &str) -> Option<ByteSize> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let shift = match unit.to_ascii_uppercase().trim_end_matches('B') {
        "" | "K" => 10,
        "M" => 20,
        "G" => 30,
        _ => return None,
    };
    number.parse::<u64>().ok()?.checked_mul(1 << shift).map(ByteSize)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Arguments, Exit> {
        Arguments::parse(line.split_whitespace().map(OsString::from).collect())
    }

    #[test]
    fn every_option_of_popeye_is_taken() {
        let options = "-regression -maxpos 9 -heartbeat -maxmem 2G -maxtrace 0 -notraceptr -maxtime 7";
        let parsed = parse(&format!("{options} a.inp")).unwrap();
        assert_eq!((parsed.memory, parsed.seconds), (Some(ByteSize::gib(2)), Some(7)));
        assert_eq!((parsed.file, parsed.options.join(" ")), (Some("a.inp".into()), options.to_owned()));
        assert_eq!(parse("-maxmem 4096 -").unwrap().memory, Some(ByteSize::mib(4)));
        assert_eq!(parse("-").unwrap(), Arguments::default());
    }

    #[test]
    fn a_faulty_command_line_is_refused() {
        for line in ["-maxmem", "-maxmem 1X", "-maxmem 99999999999999999G", "-maxtime soon", "-fast", "a b"] {
            assert!(matches!(parse(line), Err(Exit::Usage(_))), "{line}");
        }
    }
}
