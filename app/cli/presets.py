"""`conescope presets`"""

from argparse import ArgumentParser, Namespace

from ..scene.sources import load_preset, preset_names


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(arguments: Namespace) -> None:
    names = preset_names()
    for name in names:
        print(f"{name:<{max(map(len, names))}}  {load_preset(name).title}")
