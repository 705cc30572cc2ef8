//! Written by the example `fit_weights`. The weights are hundredths of a nat.

#[rustfmt::skip]
pub(super) static WEIGHTS: [i16; 131] = [
    // replies: 1, 2, 3, 4-5, 6-8, 9-14, 15-24, more; for a quiet move, a threat and a check
    175, 117, 73, 6, -24, -54, -153, -245, -258, 30, 61, 24, 19, 46, 46, -8, 62, 1,
    -48, -70, -147, -103, 0, 0,
    // flights: 0 to 4; for a quiet move, a threat and a check
    8, 9, -65, -97, -146, -6, 32, 23, -25, -11, -42, 26, 10, 4, -67,
    // flights gained: -2 to 2
    65, 53, -2, -61, -95,
    // the man that moves: safe, attacked but guarded, loose; for a move without check, and with
    5, -13, -27, -58, -45, -29, 56, -28, -6, -47, -133, 0, 59, -88, -59, -81, -173, 0,
    -5, 42, 71, 38, 42, 64, 31, -38, -47, -42, -185, 0, -119, -104, -90, -58, -219, 0,
    // the man taken, or none; on a safe square, and not
    -8, 42, 66, 53, 56, 185, -121, -121, -72, -91, -93, 33,
    // distance from the king: 1 to 4; nearer, as near, farther
    -19, 3, 25, 12, -36, -20, -12, -10, 0, -30, -57, -55,
    // no promotion, a step before it, and to knight, bishop, rook, queen
    -47, 74, 26, -108, -132, 39,
    // the king's neighbours that the man attacks: 0 to 3; for a quiet move, a threat and a check
    -51, -51, -56, -12, 9, -10, -18, -5, -2, 7, -5, -17,
    // the defender's checks: 0 to 2; for a quiet move, a threat and a check
    14, -53, -107, 83, -15, -137, 17, -26, 7,
];
