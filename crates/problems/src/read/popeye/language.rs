//! Popeye's keywords and piece letters, in its three languages.

use shakmaty::{Color, Piece, Role};

/// The language of a Popeye input, which Popeye also answers in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    English,
    German,
    French,
}

/// Each meaning with its English, German and French keyword.
pub(crate) type Keywords<T> = [(T, [&'static str; 3])];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Command {
    /// The rest of its line is the tag of this name.
    Tag(&'static str),
    Pieces,
    Forsyth,
    GameArray,
    Stipulation,
    StructuredStipulation,
    Condition,
    Option,
    Protocol,
    Latex,
    LatexPieces,
    Twin,
    ZeroPosition,
    Next,
    End,
}

const COMMANDS: &Keywords<Command> = &[
    (Command::Tag("author"), ["Author", "Autor", "Auteur"]),
    (Command::Tag("source"), ["Origin", "Quelle", "Source"]),
    (Command::Tag("title"), ["Title", "Titel", "Titre"]),
    (Command::Tag("award"), ["Award", "Auszeichnung", "Prix"]),
    (Command::Tag("remark"), ["Remark", "Bemerkung", "Remarque"]),
    (Command::Pieces, ["Pieces", "Steine", "Pieces"]),
    (Command::Forsyth, ["Forsyth"; 3]),
    (Command::GameArray, ["InitialGameArray", "PartieAnfangsStellung", "PositionInitialePartie"]),
    (Command::Stipulation, ["Stipulation", "Forderung", "Enonce"]),
    (Command::StructuredStipulation, ["SStipulation", "SForderung", "SEnonce"]),
    (Command::Condition, ["Condition", "Bedingung", "Condition"]),
    (Command::Option, ["Option"; 3]),
    (Command::Protocol, ["Protocol", "Protokoll", "Protocol"]),
    (Command::Latex, ["LaTeX"; 3]),
    (Command::LatexPieces, ["LaTeXPieces", "LaTeXSteine", "PiecesLaTeX"]),
];

/// A word is one of these only if it abbreviates none of the [`COMMANDS`].
const ENDINGS: &Keywords<Command> = &[
    (Command::Twin, ["Twin", "Zwilling", "Jumeau"]),
    (Command::ZeroPosition, ["ZeroPosition", "NullStellung", "ZeroPosition"]),
    (Command::Next, ["NextProblem", "WeiteresProblem", "ASuivre"]),
    (Command::End, END),
];

const BEGIN: [&str; 3] = ["BeginProblem", "AnfangProblem", "DebutProbleme"];
const END: [&str; 3] = ["EndProblem", "EndeProblem", "FinProbleme"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Side(Color),
    /// Neutral and invisible men.
    Fairy,
}

const OWNERS: &Keywords<Owner> = &[
    (Owner::Side(Color::White), ["White", "Weiss", "Blanc"]),
    (Owner::Side(Color::Black), ["Black", "Schwarz", "Noir"]),
    (Owner::Fairy, ["Neutral", "Neutral", "Neutre"]),
    (Owner::Fairy, ["TotalInvisible", "TotalUnsichtbar", "TotalInvisible"]),
];

impl Language {
    pub(crate) const ALL: [Self; 3] = [Self::English, Self::German, Self::French];

    /// The capital that stands for a kind of man.
    pub fn letter(self, role: Role) -> char {
        let letters = [b"PSBRQK", b"BSLTDK", b"PCFTDR"][self as usize];
        letters[role as usize - 1].into()
    }

    /// The words that open and close an input.
    pub(super) fn frame(self) -> [&'static str; 2] {
        [self.pick(BEGIN), self.pick(END)]
    }

    /// The language whose first word this abbreviates.
    pub(super) fn opened_by(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|language| abbreviates(word, language.pick(BEGIN)))
    }

    pub(crate) fn role(self, letter: char) -> Option<Role> {
        Role::ALL.into_iter().find(|&role| self.letter(role).eq_ignore_ascii_case(&letter))
    }

    /// Such as `wK`.
    pub(crate) fn name(self, piece: Piece) -> String {
        format!(
            "{}{}",
            self.pick(piece.color.fold_wb(["w", "w", "b"], ["b", "s", "n"])),
            self.letter(piece.role)
        )
    }

    pub(crate) fn pick(self, words: [&'static str; 3]) -> &'static str {
        words[self as usize]
    }

    /// The keyword that the word is, or the only one that it abbreviates.
    pub(crate) fn find<T: Copy + PartialEq>(self, keywords: &Keywords<T>, word: &str) -> Option<T> {
        let mut matches = self.matches(keywords, word);
        let whole = matches.clone().find(|(_, name)| name.len() == word.len());
        let (first, _) = whole.or_else(|| matches.next())?;
        (whole.is_some() || matches.all(|(other, _)| other == first)).then_some(first)
    }

    pub(crate) fn matches<T: Copy>(
        self,
        keywords: &Keywords<T>,
        word: &str,
    ) -> impl Iterator<Item = (T, &'static str)> + Clone {
        let named = keywords.iter().map(move |&(meaning, names)| (meaning, self.pick(names)));
        named.filter(|(_, name)| abbreviates(word, name))
    }

    pub(crate) fn command(self, word: &str) -> Option<Command> {
        self.find(if self.matches(COMMANDS, word).next().is_some() { COMMANDS } else { ENDINGS }, word)
    }

    /// After a twin, the words that may end it come first, so that `t` is the next twin and not a title.
    pub(crate) fn command_after_twin(self, word: &str) -> Option<Command> {
        self.find(ENDINGS, word).or_else(|| self.command(word))
    }

    /// Among words that are not understood, a very short one is more likely a parameter than a command.
    pub(crate) fn clear_command(self, word: &str) -> Option<Command> {
        self.command(word).filter(|&command| word.len() > 2 || command == Command::Twin && word.len() == 2)
    }

    pub(crate) fn owner(self, word: &str) -> Option<Owner> {
        self.find(OWNERS, word)
    }

    /// Why a word is no command.
    pub(super) fn complaint(self, word: &str) -> &'static str {
        match self.matches(COMMANDS, word).next() {
            Some(_) => "abbreviates more than one keyword",
            None => "is not a keyword here",
        }
    }
}

/// Accents and umlauts, which Popeye itself refuses, are taken as it spells them.
fn abbreviates(word: &str, keyword: &str) -> bool {
    let spelled;
    let word = if word.is_ascii() {
        word
    } else {
        let spellings =
            [("ß", "ss"), ("ä", "ae"), ("ö", "oe"), ("ü", "ue"), ("é", "e"), ("è", "e"), ("ô", "o")];
        spelled =
            spellings.iter().fold(word.to_lowercase(), |word, (letter, plain)| word.replace(letter, plain));
        &spelled
    };
    !word.is_empty() && keyword.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}
