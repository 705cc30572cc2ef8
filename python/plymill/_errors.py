"""The errors, and their messages in a Python caller's words."""

import re

USAGE_STATUS = 2
# The flags that a message may name, and that are keywords here.
KEYWORDS = (
    "ca|claim-column|config|encoding|fen-column|games|goal|hunt|id-column|input-format|insecure-token|mate|"
    "max-solutions|memory|net|nodes|openings|opponent-first|out|preset|seed|server|simulations|size|slack|"
    "solution-column|threads|time|tree-time|view"
)
FLAG = re.compile(rf"(?<![\w/-])--({KEYWORDS})(?![\w-])(?: <\w+>)?")


class Error(Exception):
    """The job failed, or its coordinator refused or could not be reached."""

    __module__ = "plymill"


class InputError(Error, ValueError):
    """An argument or a file cannot be used."""

    __module__ = "plymill"


def error_of(status: int, message: str) -> Error:
    """The error for one of the program's exit statuses, and its last words."""
    message = message.partition("\n\nFor more information")[0].removeprefix("--fen: ")
    message = FLAG.sub(lambda flag: flag[1].replace("-", "_"), message).replace("--extent <EXTENT>", "tree")
    kind = InputError if status == USAGE_STATUS else Error
    return kind(message or f"the plymill program ended with status {status}")
