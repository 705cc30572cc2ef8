//! The words of a claim in English, German, French, Spanish and Russian, in small letters.

use shakmaty::Color;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Word {
    Mate,
    /// A verb, so the side before it is the attacker.
    Mates,
    Mated,
    /// Between a side and its mate, as in "Blancas dan mate".
    Gives,
    In,
    Number(u16),
    /// It also means "a", so it is a number only before "move" or at the end.
    One,
    /// Such as "twomover".
    Mover(u16),
    /// A noun that follows a number, or a verb that follows a side.
    Move,
    Side(Color),
    And,
    Win,
    Draw,
    By,
    OtherGenre,
    /// Before or after "mate", it names another genre.
    GenreBefore,
    GenreAfter,
    Series,
    Stalemate,
    /// Before "mate", it shows that this is not the task.
    Denial,
    Ways,
    /// It may stand inside any phrase.
    Filler,
    Unknown,
}

pub(super) fn word(text: &str) -> Word {
    use Word::*;
    match text {
        "mate" | "checkmate" | "matt" | "schachmatt" | "mat" | "jaquemate" | "мат" => Mate,
        "mates" | "checkmates" | "matent" => Mates,
        "mated" | "checkmated" => Mated,
        "gives" | "setzt" | "font" | "dan" | "дают" | "ставят" => Gives,
        "in" | "en" | "в" | "за" => In,
        "one" | "eins" | "uno" | "один" => Number(1),
        "ein" | "einem" | "un" | "une" | "una" => One,
        "two" | "zwei" | "deux" | "dos" | "два" => Number(2),
        "three" | "drei" | "trois" | "tres" | "три" => Number(3),
        "four" | "vier" | "quatre" | "cuatro" | "четыре" => Number(4),
        "five" | "fünf" | "fuenf" | "cinq" | "cinco" | "пять" => Number(5),
        "six" | "sechs" | "seis" | "шесть" => Number(6),
        "seven" | "sieben" | "sept" | "siete" | "семь" => Number(7),
        "eight" | "acht" | "huit" | "ocho" | "восемь" => Number(8),
        "nine" | "neun" | "neuf" | "nueve" | "девять" => Number(9),
        "ten" | "zehn" | "dix" | "diez" | "десять" => Number(10),
        "eleven" | "elf" | "onze" | "once" | "одиннадцать" => Number(11),
        "twelve" | "zwölf" | "zwoelf" | "douze" | "doce" | "двенадцать" => Number(12),
        "twomover" | "zweizüger" | "zweizueger" | "двухходовка" => Mover(2),
        "threemover" | "dreizüger" | "dreizueger" | "трёхходовка" | "трехходовка" => {
            Mover(3)
        }
        "fourmover" | "vierzüger" | "vierzueger" | "четырёхходовка" | "четырехходовка" => {
            Mover(4)
        }
        "move" | "moves" | "play" | "plays" | "zug" | "zuge" | "zügen" | "zuegen" | "zieht" | "coup"
        | "coups" | "jouent" | "trait" | "jugada" | "jugadas" | "movimiento" | "movimientos" | "juegan"
        | "ход" | "хода" | "ходов" | "начинают" => Move,
        "white" | "weiß" | "weiss" | "blancs" | "blancas" | "белые" | "белых" => {
            Side(Color::White)
        }
        "black" | "schwarz" | "noirs" | "negras" | "чёрные" | "черные" | "чёрных" | "черных" => {
            Side(Color::Black)
        }
        "and" | "und" | "et" | "y" | "и" => And,
        "win" | "wins" | "gewinnt" | "gagnent" | "ganan" | "выигрывают" => Win,
        "draw" | "draws" | "remisiert" | "annulent" | "entablan" => Draw,
        "by" | "for" => By,
        "helpmate" | "selfmate" | "reflexmate" | "hilfsmatt" | "selbstmatt" | "reflexmatt" | "коопмат" => {
            OtherGenre
        }
        "help" | "self" | "reflex" | "кооперативный" | "обратный" => GenreBefore,
        "aidé" | "aide" | "inverse" | "réflexe" | "ayudado" | "ayuda" | "inverso" => GenreAfter,
        "series" | "serial" => Series,
        "stalemate" | "helpstalemate" | "selfstalemate" | "patt" | "hilfspatt" | "selbstpatt" | "pat" => {
            Stalemate
        }
        "no" | "not" | "threatens" | "threatening" | "avoid" | "prevent" | "kein" | "droht" => Denial,
        "ways" => Ways,
        "to" | "is" | "gets" | "am" | "aux" | "les" | "las" | "de" | "jaque" => Filler,
        // A longer number is a year.
        _ => text.parse().ok().filter(|&number| number < 1000).map_or(Unknown, Number),
    }
}
