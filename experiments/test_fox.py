import unittest

import chess

from fox import Raid, raids_by

OUTSIDE_PASSER = "8/8/3k2p1/6Pp/P2K3P/8/8/8 w - - 0 1"
LURE = "a4a5 d6c6 d4e5 c6b5 e5f6 b5a5"


def raids(fen, moves, side=chess.WHITE):
    return raids_by(side, fen, moves.split())


class Fox(unittest.TestCase):
    def test_a_king_that_raids_while_the_other_fetches_a_passed_pawn_is_a_fox(self):
        found = raids(OUTSIDE_PASSER, f"{LURE} f6g6 a5b5 g6h5")
        self.assertEqual(found, [Raid(chess.WHITE, 7, chess.A5, chess.G6), Raid(chess.WHITE, 9, chess.A5, chess.H5)])
        self.assertEqual(raids(OUTSIDE_PASSER, f"{LURE} f6g6", chess.BLACK), [])

    def test_black_is_treated_alike(self):
        mirrored = chess.Board(OUTSIDE_PASSER).mirror().fen()
        moves = f"{LURE} f6g6".translate(str.maketrans("12345678", "87654321"))
        self.assertEqual(raids(mirrored, moves, chess.BLACK), [Raid(chess.BLACK, 7, chess.A4, chess.G3)])

    def test_a_king_that_was_there_all_along_has_not_been_drawn(self):
        self.assertEqual(raids("8/1k6/6p1/4K1Pp/P6P/8/8/8 w - - 0 1", "e5f6 b7b6 f6g6"), [])

    def test_a_pawn_that_is_not_passed_is_no_decoy(self):
        self.assertEqual(raids("8/1p6/3k2p1/6Pp/P2K3P/8/8/8 w - - 0 1", f"{LURE} f6g6"), [])

    def test_a_capture_long_after_the_decoy_fell_or_near_it_is_no_raid(self):
        self.assertEqual(raids(OUTSIDE_PASSER, f"{LURE} f6f7 a5a4 f7f6 a4a3 f6f7 a3a2 f7f6 a2a1 f6g6"), [])
        self.assertEqual(raids("8/8/3k4/8/P7/8/1Kp5/8 w - - 0 1", "a4a5 d6c6 a5a6 c6b6 b2c2"), [])


if __name__ == "__main__":
    unittest.main()
