"""The facade's part for ledgers."""

from talekeeper.campaign.handle import Handle


class Ledgering(Handle):
    pass
