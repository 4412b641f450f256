"""The command line. Each command is a module here with `add_arguments(parser)` and `run(arguments)`."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from ..start_up import hasten, leave

SOURCE_HELP = "a scene file, a points file or a preset's name"

# Only the chosen command is imported, which keeps each one quick to start.
_COMMANDS = {
    "cluster": "divide the points of SOURCE among subspaces",
    "lesson": "give a lesson, or write its handout",
    "presets": "list the presets",
    "render": "draw SOURCE as a figure or an animation",
    "solve": "print the SSC graph of SOURCE",
    "sweep": "measure connectivity over m, δ, d and jitter",
    "verify": "prove the graph of SOURCE in exact arithmetic",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}. See `{self.prog} --help`.")


def program() -> int:
    """What `conescope` runs. Unlike `main`, it takes the process for its own."""
    if sys.argv[1:2] in (["cluster"], ["solve"], ["verify"]):
        hasten()
        leave(main())
    return main()


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if words and words[0] in _COMMANDS:
        name = words.pop(0)
        parser = _Parser(
            prog=f"conescope {name}", description=f"{_COMMANDS[name][0].upper()}{_COMMANDS[name][1:]}."
        )
    else:
        name = "window"
        parser = _Parser(
            prog="conescope",
            description="See why Sparse Subspace Clustering graphs are connected, or are not.",
            epilog="commands:\n"
            + "\n".join(f"  conescope {each:<9} {job}" for each, job in _COMMANDS.items()),
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
    try:
        command = importlib.import_module(f"{__name__}.{name}")
        command.add_arguments(parser)
        status = int(command.run(parser.parse_args(words)) or 0)
        sys.stdout.flush()
    except ValueError as error:
        print(f"conescope: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except MemoryError:
        print("conescope: There is not enough memory for this. Use fewer points.", file=sys.stderr)
        return 1
    except OSError as error:
        if not isinstance(error, BrokenPipeError):  # the reader has gone, as `head` does
            print(f"conescope: {error}.", file=sys.stderr)
        # Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status
