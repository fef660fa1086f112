"""Bounds that keep one application from hurting another. All lie well above real use."""

SPEC_BYTES = 256 * 1024
NESTING_DEPTH = 32
EXECUTORS = 50_000
# These two bound the objects that the operator creates for a run. It has at most one of any other sort.
DRIVER_INGRESSES = 100
DRIVER_CLAIMS = 100
# Per pod, because a queue ticket stores each container's amounts in status.
CONTAINERS = 64
RESOURCE_NAMES = 32
# Including the properties that come from the spec's fields, its labels and its sparkConfigMap.
PROPERTIES = 20_000
# Per list-valued property whose entries each add something to a pod.
LIST_ENTRIES = 1000
URL_LENGTH = 512
# The API server's own limit on the data of a ConfigMap.
CONFIG_MAP_BYTES = 1024 * 1024
# A century: far below the point where adding it to a date overflows.
SECONDS = 100 * 365 * 24 * 3600
