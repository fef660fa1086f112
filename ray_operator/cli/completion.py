"""ray-operator completion"""

import argparse

from ray_operator.cli.kinds import APPLICATION, item_class, kind_named


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish", "powershell"))
    parser.epilog = 'For bash, put this in ~/.bashrc: eval "$(ray-operator completion bash)"'


def run(arguments: argparse.Namespace) -> int:
    from argcomplete.shell_integration import shellcode

    print(shellcode(["ray-operator"], use_defaults=True, shell=arguments.shell))
    return 0


def names(prefix: str, parsed_args: argparse.Namespace, **_: object) -> list[str]:
    """The names in the cluster, for a word that may begin with `KIND/` or `NAMESPACE/`."""
    from ray_operator.client.sync_client import Client, on_objects
    from ray_operator.model.errors import OperatorError

    word = prefix.partition("/")[0] if "/" in prefix else ""
    kind = kind_named(word)
    item = item_class(kind or getattr(parsed_args, "kind", APPLICATION))
    namespace = word if word and not kind else parsed_args.namespace
    try:
        with Client(namespace, kubeconfig=parsed_args.kubeconfig, context=parsed_args.context) as spark:
            found = on_objects(spark, lambda objects: objects.list(item.KIND, item))
    except OperatorError:
        return []
    return [f"{word}/{each.metadata.name}" if word else each.metadata.name for each in found]
