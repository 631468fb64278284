"""The facade's part for architect."""

from talekeeper.campaign.handle import Handle


class Enriching(Handle):
    pass
