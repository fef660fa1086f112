"""The base of every part of a status."""

from msgspec import Struct


class Stored(Struct, frozen=True, omit_defaults=True, rename="camel", kw_only=True, gc=False):
    pass
