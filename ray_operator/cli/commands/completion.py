"""ray-operator completion"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish", "powershell"))
    parser.epilog = 'For bash, put this in ~/.bashrc: eval "$(ray-operator completion bash)"'


def run(arguments: argparse.Namespace) -> int:
    from argcomplete import shellcode

    print(shellcode(["ray-operator"], use_defaults=True, shell=arguments.shell))
    return 0


def kinds(**_: object) -> list[str]:
    from ray_operator.client.kinds import kind_names
    from ray_operator.model.description import plural

    return [*map(plural, kind_names())]


def names(prefix: str, parsed_args: argparse.Namespace, **_: object) -> list[str]:
    """The names in the cluster, for a word that may begin with `KIND/` or `NAMESPACE/`."""
    from ray_operator import Client
    from ray_operator.client.kinds import view_named
    from ray_operator.model.errors import OperatorError

    word = prefix.partition("/")[0] if "/" in prefix else ""
    view = view_named(word)
    kind = view.name if view else getattr(parsed_args, "kind", "application")
    namespace = word if word and not view else parsed_args.namespace
    try:
        with Client(namespace, kubeconfig=parsed_args.kubeconfig, context=parsed_args.context) as spark:
            return [f"{word}/{each.name}" if word else each.name for each in spark.resources(kind).list()]
    except OperatorError:
        return []
