"""The manual's examples run."""

import re
import shutil

import pandas
import pytest
from conftest import EXAMPLES, MORPHY


@pytest.mark.parametrize(
    ("page", "expected"), [("README.md", ["2 Ra6"]), ("docs/python.md", ["2 Ra6", "(2048, 10, 8, 8)"])]
)
def test_the_examples_run(page, expected, capsys):
    shutil.copytree(EXAMPLES, "examples")
    pandas.DataFrame({"fen": [MORPHY]}).to_parquet("puzzles.parquet")
    text = (EXAMPLES.parent / page).read_text("utf-8")
    exec("".join(re.findall(r"(?s)```python\n(.*?)```", text)), {})  # noqa: S102
    printed = capsys.readouterr().out
    for words in expected:
        assert words in printed
