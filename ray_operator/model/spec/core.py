"""Kubernetes' own structs. They validate to plain dictionaries, ready to go into a manifest.

The small ones are closed: the CRD lists their keys, and others are pruned. The big ones are `_open`: only
the parts that the builder reads are checked here, and the CRD has Kubernetes' own schema for them.
"""

from typing import Annotated, Required

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from ray_operator.model.spec.base import Flag, FreeForm, Integer, Quantity, Text, TextMap, embedded

_open = with_config(ConfigDict(extra="allow"))


class KeySelector(TypedDict, total=False):
    name: str
    key: Required[Text]
    optional: Flag


class FieldSelector(TypedDict, total=False):
    apiVersion: str
    fieldPath: Required[str]


class ResourceSelector(TypedDict, total=False):
    containerName: str
    resource: Required[str]
    divisor: Quantity


class FileKeySelector(TypedDict, total=False):
    volumeName: Required[str]
    path: Required[str]
    key: Required[str]
    optional: Flag


class EnvSource(TypedDict, total=False):
    configMapKeyRef: KeySelector
    secretKeyRef: KeySelector
    fieldRef: FieldSelector
    resourceFieldRef: ResourceSelector
    fileKeyRef: FileKeySelector


class EnvVar(TypedDict, total=False):
    name: Required[str]
    value: Text
    valueFrom: EnvSource


class Reference(TypedDict, total=False):
    name: str
    optional: Flag


class EnvFrom(TypedDict, total=False):
    prefix: str
    configMapRef: Reference
    secretRef: Reference


class VolumeMount(TypedDict, total=False):
    name: Required[str]
    mountPath: Required[str]
    subPath: Text
    subPathExpr: str
    readOnly: Flag
    recursiveReadOnly: str
    mountPropagation: str


class Toleration(TypedDict, total=False):
    key: str
    operator: str
    value: Text
    effect: str
    tolerationSeconds: Integer


class HostAlias(TypedDict, total=False):
    ip: Required[str]
    hostnames: list[str]


class DnsOption(TypedDict, total=False):
    name: str
    value: Text


class DnsConfig(TypedDict, total=False):
    nameservers: list[str]
    searches: list[str]
    options: list[DnsOption]


class Profile(TypedDict, total=False):
    type: Required[str]
    localhostProfile: str


class SeLinuxOptions(TypedDict, total=False):
    level: str
    role: str
    type: str
    user: str


class WindowsOptions(TypedDict, total=False):
    gmsaCredentialSpec: str
    gmsaCredentialSpecName: str
    hostProcess: Flag
    runAsUserName: str


class Capabilities(TypedDict, total=False):
    add: list[str]
    drop: list[str]


class Sysctl(TypedDict):
    name: str
    value: Text


class _SharedSecurityContext(TypedDict, total=False):
    runAsUser: Integer
    runAsGroup: Integer
    runAsNonRoot: Flag
    appArmorProfile: Profile
    seccompProfile: Profile
    seLinuxOptions: SeLinuxOptions
    windowsOptions: WindowsOptions


class SecurityContext(_SharedSecurityContext, total=False):
    allowPrivilegeEscalation: Flag
    capabilities: Capabilities
    privileged: Flag
    procMount: str
    readOnlyRootFilesystem: Flag


class PodSecurityContext(_SharedSecurityContext, total=False):
    fsGroup: Integer
    fsGroupChangePolicy: str
    seLinuxChangePolicy: str
    supplementalGroups: list[Integer]
    supplementalGroupsPolicy: str
    sysctls: list[Sysctl]


class IngressTls(TypedDict, total=False):
    hosts: list[str]
    secretName: str


@_open
class _Named(TypedDict, total=False):
    name: Required[str]


@_open
class _OpenEnvVar(_Named, total=False):
    value: Text


@_open
class _OpenMount(_Named, total=False):
    mountPath: Required[str]


@_open
class _Resources(TypedDict, total=False):
    requests: dict[str, Quantity]
    limits: dict[str, Quantity]


@_open
class _Container(TypedDict, total=False):
    name: str
    image: str
    command: list[Text]
    args: list[Text]
    env: list[_OpenEnvVar]
    envFrom: list[FreeForm]
    ports: list[FreeForm]
    resources: _Resources
    volumeMounts: list[_OpenMount]
    volumeDevices: list[_Named]


@_open
class _Metadata(TypedDict, total=False):
    labels: TextMap
    annotations: TextMap
    ownerReferences: list[FreeForm]


@_open
class _PodSpec(TypedDict, total=False):
    containers: list[_Container]
    initContainers: list[_Container]
    volumes: list[_Named]
    nodeSelector: TextMap
    imagePullSecrets: list[FreeForm]
    tolerations: list[FreeForm]
    hostAliases: list[FreeForm]
    serviceAccount: str
    serviceAccountName: str


@_open
class _PodTemplate(TypedDict, total=False):
    metadata: _Metadata
    spec: _PodSpec


Container = Annotated[_Container, embedded("Container")]
Volume = Annotated[_Named, embedded("Volume")]
PodTemplate = Annotated[_PodTemplate, embedded("PodTemplateSpec")]
Affinity = Annotated[FreeForm, embedded("Affinity")]
Lifecycle = Annotated[FreeForm, embedded("Lifecycle")]
Service = Annotated[FreeForm, embedded("Service")]
