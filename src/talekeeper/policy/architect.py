"""The policy's numbers for architect."""

import msgspec


class ArchitectPolicy(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass
