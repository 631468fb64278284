"""The policy's numbers for heat."""

import msgspec


class HeatPolicy(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass
