//! Writes a date as PGN demands: `YYYY.MM.DD`, with question marks for what is not known.

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// Also says whether that is all that the text says.
pub(super) fn standard(text: &str) -> (String, bool) {
    let parts = Vec::from_iter(text.split(['.', '-', '/', ' ', ',', 'T']).filter(|part| !part.is_empty()));
    let is_year = |part: &str| part.len() == 4 && part.chars().all(|c| c.is_ascii_digit() || c == '?');
    let (year, month, day) = match parts[..] {
        [year, ref rest @ ..] if is_year(year) => (year, rest.first().copied(), rest.get(1).copied()),
        [month, year] if is_year(year) => (year, Some(month), None),
        [day, month, year]
            if is_year(year) && (text.contains('.') || named(month).is_some() || is_past_12(day)) =>
        {
            (year, Some(month), Some(day))
        }
        [month, day, year] if is_year(year) && (named(month).is_some() || is_past_12(day)) => {
            (year, Some(month), Some(day))
        }
        _ => (parts.iter().copied().find(|part| is_year(part)).unwrap_or("????"), None, None),
    };
    let number =
        |part: Option<&str>, most| part?.parse::<usize>().ok().filter(|number| (1..=most).contains(number));
    let month = number(month, 12).or(month.and_then(named));
    let day = number(day, 31).filter(|_| month.is_some());
    let known = usize::from(year.contains(|c| c != '?')) + month.iter().chain(&day).count();
    let given = parts.iter().filter(|part| part.contains(|c| c != '?' && c != '0')).count();
    let [month, day] = [month, day].map(|part| part.map_or("??".to_owned(), |number| format!("{number:02}")));
    (format!("{year}.{month}.{day}"), known >= given)
}

fn named(month: &str) -> Option<usize> {
    let start = month.get(..3)?;
    MONTHS.iter().position(|name| start.eq_ignore_ascii_case(name)).map(|at| at + 1)
}

/// With slashes, only that tells a day from a month.
fn is_past_12(part: &str) -> bool {
    part.parse::<u8>().is_ok_and(|number| number > 12)
}

#[cfg(test)]
mod tests {
    #[test]
    fn what_is_certain_of_a_date_is_kept_and_a_loss_is_told() {
        for (text, date, is_whole) in [
            ("1882", "1882.??.??", true),
            ("1867-02-15", "1867.02.15", true),
            ("1999.1.5", "1999.01.05", true),
            ("18??.??.??", "18??.??.??", true),
            ("1900.00.00", "1900.??.??", true),
            ("5.2.1867", "1867.02.05", true),
            ("March 3, 1901", "1901.03.03", true),
            ("?", "????.??.??", true),
            ("01/02/2024", "2024.??.??", false),
            ("1885-1886", "1885.??.??", false),
            ("2024-03-01 10:25:00", "2024.03.01", false),
            ("spring", "????.??.??", false),
        ] {
            assert_eq!(super::standard(text), (date.to_owned(), is_whole), "{text}");
        }
    }
}
