"""ray-operator run"""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ray_operator.settings import Settings

# `make generate` writes it from the settings, which take longer to import than --help may.
_FLAGS = Path(__file__).with_name("setting_flags.json")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Each flag --some-name is also the variable RAY_OPERATOR_SOME_NAME."
    for flag, facts in json.loads(_FLAGS.read_bytes()).items():
        switch = facts["switch"]
        parser.add_argument(
            flag,
            default=argparse.SUPPRESS,
            nargs="?" if switch else None,
            const="on" if switch else None,
            metavar="on|off" if switch else "VALUE",
            help=facts["help"].replace("%", "%%"),
        )


def settings_from(arguments: argparse.Namespace) -> "Settings":
    from ray_operator.settings import SETTINGS, load_settings

    return load_settings({name: value for name, value in vars(arguments).items() if name in SETTINGS})


def run(arguments: argparse.Namespace) -> int:
    settings = settings_from(arguments)
    from ray_operator.runtime.main import run_operator

    run_operator(settings)
    return 0
