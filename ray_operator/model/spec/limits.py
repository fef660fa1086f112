"""Bounds that keep one application from hurting another. All lie well above real use."""

SPEC_BYTES = 256 * 1024
NESTING_DEPTH = 32
EXECUTORS = 50_000
# These two bound the objects that the operator creates for a run. All others come once.
DRIVER_INGRESSES = 100
DRIVER_CLAIMS = 100
# Of one pod. The queue keeps each container's amounts in status.
CONTAINERS = 64
RESOURCE_NAMES = 32
# With those that the spec's fields, its labels and its sparkConfigMap come to.
PROPERTIES = 20_000
# Of a property whose every entry becomes a part of a pod.
LIST_ENTRIES = 1000
URL_LENGTH = 512
# The API server's own limit on the data of a ConfigMap.
CONFIG_MAP_BYTES = 1024 * 1024
# A century: far below the point where adding it to a date overflows.
SECONDS = 100 * 365 * 24 * 3600
