#!/usr/bin/env python3
"""Install a wheel in a new environment outside the checkout, use it with no Rust on the path, and run its tests."""

import argparse
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MORPHY = "kbK5/pp6/1P6/8/8/8/8/R7 w - -"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package", help="a wheel, or whatever else pip installs, such as a git URL")
    package = parser.parse_args().package
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        scripts = Path(folder) / ("Scripts" if sys.platform == "win32" else "bin")
        install = [str(scripts / "python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*install, package], check=True)

        def expect(words: str, program: str, *arguments: str, text: str = "") -> None:
            environment = {**os.environ, "PATH": str(scripts)}
            command = [str(scripts / program), *arguments]
            said = subprocess.check_output(command, input=text, text=True, cwd=folder, env=environment)
            if words not in said:
                raise SystemExit(f"FAILED: {program} did not say {words!r}:\n{said}")

        expect("Ra6", "plymill", "solve", "--fen", MORPHY)
        expect("uciok", "plymill-uci", text="uci\n")
        expect("1.Ra1-h1 # !", "plymill-popeye", text="begin stip #1 pieces white Kf7 Ra1 black Kh8 end")
        # Neither NumPy nor python-chess is there yet.
        expect("Ra6", "python", "-c", f"import plymill; print(plymill.solve({MORPHY!r})._repr_svg_().encode())")

        tests = ROOT / "python/tests"
        subprocess.run([*install, "--no-compile", "--requirement", tests / "requirements.txt"], check=True)
        pytest = [str(scripts / "python"), "-m", "pytest", "--quiet", "-p", "no:cacheprovider", str(tests)]
        subprocess.run(pytest, cwd=folder, check=True)
    print("ok: the package works outside the checkout")


if __name__ == "__main__":
    main()
