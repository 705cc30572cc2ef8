//! The themes, by the names that Lichess gives them.

macro_rules! themes {
    ($($theme:ident $name:literal)*) => {
        /// In the order of their names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Theme {
            $($theme),*
        }

        impl Theme {
            pub const ALL: &[Theme] = &[$(Self::$theme),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$theme => $name),*
                }
            }
        }
    };
}

themes! {
    AnastasiaMate "anastasiaMate"
    ArabianMate "arabianMate"
    BackRankMate "backRankMate"
    BodenMate "bodenMate"
    Castling "castling"
    DiscoveredAttack "discoveredAttack"
    DoubleBishopMate "doubleBishopMate"
    DoubleCheck "doubleCheck"
    DovetailMate "dovetailMate"
    EnPassant "enPassant"
    HookMate "hookMate"
    KillBoxMate "killBoxMate"
    MateIn1 "mateIn1"
    MateIn2 "mateIn2"
    MateIn3 "mateIn3"
    MateIn4 "mateIn4"
    MateIn5 "mateIn5"
    Promotion "promotion"
    QuietMove "quietMove"
    Sacrifice "sacrifice"
    SmotheredMate "smotheredMate"
    UnderPromotion "underPromotion"
    VukovicMate "vukovicMate"
}

impl Theme {
    /// In any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|theme| theme.name().eq_ignore_ascii_case(name))
    }
}
