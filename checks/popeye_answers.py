"""Popeye's answers within a limit on CPU time, kept in a folder so that each is worked out once."""

import hashlib
import resource
import subprocess
from dataclasses import dataclass
from pathlib import Path

SECONDS = 5


@dataclass(frozen=True)
class Popeye:
    program: Path
    cache: Path

    def stem(self, text: str) -> Path:
        return self.cache / hashlib.sha256(text.encode()).hexdigest()[:20]

    def was_asked(self, text: str) -> bool:
        return self.stem(text).with_suffix(".out").exists()

    def answer(self, text: str) -> str:
        """Its whole output, or nothing if it does not finish in time."""
        question, answer, part = (self.stem(text).with_suffix(suffix) for suffix in (".inp", ".out", ".part"))
        if not answer.exists():
            question.write_text(text, encoding="utf-8")
            done = subprocess.run(
                [self.program, "-maxmem", "1024M", question],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=False,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS)),
            )
            part.write_bytes(done.stdout if done.returncode == 0 else b"")
            part.replace(answer)
        return answer.read_text(encoding="utf-8", errors="replace")
