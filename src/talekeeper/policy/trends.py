"""The policy's numbers for trends."""

import msgspec


class TrendPolicy(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass
