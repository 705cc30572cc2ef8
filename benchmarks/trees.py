#!/usr/bin/env python3
"""Time what `--trees` adds to a file of puzzles, and `find` beside CheckmateFinder if its jar is given."""

import tempfile

import timing

# L. Knotek's mate in 4, 1947.
KNOTEK = ["--fen", "8/4p3/1B6/2N5/2k5/1R4K1/8/7B w - -", "--depth", "8", "--check-depth", "5"]


def mates(run: timing.Run) -> list[str]:
    return sorted(line for line in run.output.splitlines() if line.startswith("Found"))


def main() -> None:
    parser = timing.parser(__doc__)
    parser.add_argument("file")
    parser.add_argument("--finder", metavar="JAR")
    args = parser.parse_args()

    solve = [args.plymill, "solve", args.file, "--format", "jsonl", "--threads", "1"]
    plain, with_trees, finds = [], [], []
    for _ in range(args.repeat):
        plain.append(timing.run(solve))
        with tempfile.TemporaryDirectory() as folder:
            with_trees.append(timing.run([*solve, "--trees", folder]))
        finds.append(timing.run([args.plymill, "find", *KNOTEK, "--threads", "1"]))
    ratio = timing.median(with_trees) / timing.median(plain)
    print(f"solve            {timing.median(plain):8.3f} s")
    print(f"solve --trees    {timing.median(with_trees):8.3f} s  {ratio:.2f} times as long")
    print(f"find             {timing.median(finds):8.3f} s")
    if args.finder:
        peer = timing.run(["java", "-jar", args.finder, *KNOTEK])
        if mates(peer) != mates(finds[0]):
            raise SystemExit("the two programs found different mates")
        print(f"CheckmateFinder  {peer.seconds:8.3f} s  {peer.seconds / timing.median(finds):.0f} times find")


if __name__ == "__main__":
    main()
