"""Reads and merges kubeconfig files by kubectl's rules.

The Kubernetes client's reader has others, which can lead to another cluster or another user.
"""

import os
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import msgspec
import yaml
from msgspec import field


class _Section(msgspec.Struct, rename="kebab"):
    pass


class Variable(msgspec.Struct):
    name: str
    value: str = ""


class Plugin(msgspec.Struct, rename="camel"):
    command: str
    api_version: str
    args: list[str] = []
    env: list[Variable] = []
    install_hint: str = ""
    interactive_mode: str = "IfAvailable"
    provide_cluster_info: bool = False


class Extension(_Section):
    name: str = ""
    extension: Any = None


class Cluster(_Section):
    server: str = ""
    certificate_authority: str = ""
    certificate_authority_data: str = ""
    insecure_skip_tls_verify: bool = False
    tls_server_name: str = ""
    proxy_url: str = ""
    extensions: list[Extension] = []


class User(_Section):
    token: str = ""
    token_file: str = field(default="", name="tokenFile")
    username: str = ""
    password: str = ""
    client_certificate: str = ""
    client_certificate_data: str = ""
    client_key: str = ""
    client_key_data: str = ""
    plugin: Plugin | None = field(default=None, name="exec")
    auth_provider: dict[str, Any] | None = None
    as_user: str = field(default="", name="as")
    as_uid: str = ""
    as_groups: list[str] = []
    as_user_extra: dict[str, list[str]] = {}


class _Context(_Section):
    cluster: str = ""
    user: str = ""
    namespace: str = ""


class _Entry(_Section):
    name: str = ""
    cluster: Cluster = field(default_factory=Cluster)
    user: User = field(default_factory=User)
    context: _Context = field(default_factory=_Context)


class _File(_Section):
    current_context: str = ""
    clusters: list[_Entry] = []
    users: list[_Entry] = []
    contexts: list[_Entry] = []


class Context(NamedTuple):
    name: str
    cluster: Cluster
    user: User
    namespace: str


def read_context(paths: Iterable[str], name: str | None) -> Context | None:
    """The first file to give a name, or a current context, wins. None if no context is chosen."""
    files = [_read(path) for path in paths]
    name = name or next((file.current_context for file in files if file.current_context), None)
    if not name:
        return None
    files.reverse()
    contexts = {each.name: each.context for file in files for each in file.contexts}
    clusters = {each.name: each.cluster for file in files for each in file.clusters}
    users = {each.name: each.user for file in files for each in file.users}
    if (context := contexts.get(name)) is None:
        raise ValueError(f"there is no context {name!r}")
    if not (cluster := clusters.get(context.cluster, Cluster())).server:
        raise ValueError(f"there is no server for the cluster {context.cluster!r} of the context {name!r}")
    return Context(name, cluster, users.get(context.user, User()), context.namespace or "default")


class _Loader(yaml.CSafeLoader):
    """As in Go, a null is the same as no value, and a date is text."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        return {
            key: value for key, value in super().construct_mapping(node, deep).items() if value is not None
        }


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def _read(path: str) -> _File:
    try:
        with open(path, "rb") as stream:
            file = msgspec.convert(next(yaml.load_all(stream, _Loader), None) or {}, _File)
    except yaml.YAMLError:
        # The parser's message quotes the file, which holds secrets.
        raise ValueError(f"{path} is not valid YAML") from None
    except msgspec.ValidationError as error:
        raise ValueError(f"{path} is not a kubeconfig: {error}") from None
    for section in ("clusters", "users", "contexts"):
        names: set[str] = set()
        for entry in getattr(file, section):
            if entry.name in names:
                raise ValueError(f"{path} has two {section} named {entry.name!r}")
            names.add(entry.name)
    _resolve_paths(file, os.path.dirname(path))
    return file


def _resolve_paths(file: _File, folder: str) -> None:
    def resolved(path: str) -> str:
        return path and os.path.join(folder, path)

    for cluster in (each.cluster for each in file.clusters):
        cluster.certificate_authority = resolved(cluster.certificate_authority)
    for user in (each.user for each in file.users):
        user.token_file = resolved(user.token_file)
        user.client_certificate = resolved(user.client_certificate)
        user.client_key = resolved(user.client_key)
        # A bare name is looked for on PATH.
        if user.plugin and os.sep in user.plugin.command:
            user.plugin.command = resolved(user.plugin.command)
