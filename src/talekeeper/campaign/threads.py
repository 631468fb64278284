"""The facade's part for threads."""

from talekeeper.campaign.handle import Handle


class Threading(Handle):
    pass
