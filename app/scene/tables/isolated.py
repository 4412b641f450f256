"""Compiled readers, each in a process of its own: a damaged file can crash them or keep them busy for ever."""

import os
import subprocess
import sys
from pathlib import Path

from .reading import MAX_BYTES, check_size

_TOO_LARGE = 3  # a script's exit status
_SECONDS = 15
_SECONDS_A_MEGABYTE = 2


def run_script(script: str, file: Path) -> bytes:
    """What a script in this folder prints, given the file and the most bytes that it may unpack."""
    command = [
        sys.executable,
        "-P",
        str(Path(__file__).with_name(script)),
        os.path.abspath(file),
        str(MAX_BYTES),
    ]
    settings = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "HDF5_PLUGIN_PRELOAD": "::"}
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=os.environ | settings,
            timeout=_SECONDS + _SECONDS_A_MEGABYTE * file.stat().st_size / 10**6,
        )
    except subprocess.TimeoutExpired as error:
        raise ValueError("its reader did not finish") from error
    if done.returncode == _TOO_LARGE:
        check_size(MAX_BYTES + 1, "Unpacked, this")
    if done.returncode:
        raise ValueError(done.stderr.decode(errors="replace"))
    return done.stdout
