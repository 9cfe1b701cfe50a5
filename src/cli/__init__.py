"""The `decodebook` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from . import compare, evaluate, export, generate, methods, progress, start, train

COMMANDS = {
    "start": start,
    "progress": progress,
    "generate": generate,
    "compare": compare,
    "methods": methods,
    "train": train,
    "evaluate": evaluate,
    "export": export,
}

__all__ = ["main"]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")


def _show_warning(message: Warning | str, *where: object, **more: object) -> None:
    print("decodebook: warning:", message, file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    parser = _Parser(prog="decodebook", description="Learn how logits become text.")
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, command in COMMANDS.items():
        summary = command.__doc__ or ""
        listed = summary.replace("%", "%%")  # argparse reads a help text as a format
        command.add_arguments(
            subparsers.add_parser(name, help=listed, description=summary, allow_abbrev=False)
        )
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A locale's own encoding may lack a character, and may have failed to read a file's name.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        args = parser.parse_args(argv)
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            COMMANDS[args.command].run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader has seen enough; Python must not flush again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ValueError, OSError, MemoryError, ModuleNotFoundError) as error:
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}"
        print("decodebook: error:", *message.splitlines(), file=sys.stderr)
        return 2
    return 0
