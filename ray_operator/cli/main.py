"""Parses the command line. Only the chosen command's module is imported, so that help is instant."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from ray_operator.cli.terminal import printable_output
from ray_operator.model.errors import OperatorError
from ray_operator.model.printing import one_line

# Each names a module of this package with add_arguments(parser) and run(arguments).
_COMMANDS = {
    "submit": "create applications from manifests",
    "get": "show applications",
    "list": "list applications",
    "watch": "print applications as they change",
    "wait": "wait until applications have finished",
    "logs": "print a driver's or an executor's log",
    "explain": "say why an application is in its state, and what comes next",
    "reconcile": "make applications' actors read afresh and decide now",
    "suspend": "stop applications until they are resumed",
    "resume": "run suspended applications anew",
    "rerun": "run applications once more",
    "run-now": "make a schedule start a run now",
    "delete": "delete applications",
    "render": "check manifests offline, and print what would be created",
    "audit": "list what Spark operators have leaked, and delete it if asked",
    "run": "run the operator against KUBECONFIG or the pod's service account",
    "worker": "join the operator's Ray head as a node that takes shards",
    "release": "drop our finalizer from applications, once the operator is uninstalled",
    "crds": "print the custom resource definitions",
    "demo": "run applications on a local control plane with simulated nodes",
}
_USAGE_ERROR, _INTERRUPTED, _BROKEN_PIPE = 2, 130, 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(_USAGE_ERROR, f"error: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = _Parser(prog="ray-operator", description="A Kubernetes operator for Apache Spark, on Ray.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if words[:1] == [name]:
            module = importlib.import_module(f"ray_operator.cli.{name.replace('-', '_')}")
            module.add_arguments(command)
            command.set_defaults(handler=module.run)
    arguments = parser.parse_args(words)
    try:
        with printable_output():
            return int(arguments.handler(arguments))
    except OperatorError as error:
        print("error:", one_line(str(error)), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more at exit, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
