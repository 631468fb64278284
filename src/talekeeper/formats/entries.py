"""What an import stores about itself."""

from talekeeper.journal.entries import Entry


class LedgerImported(Entry, frozen=True, kw_only=True, tag="ledger_import"):
    """A ledger's file was taken in. The same file again must not undo what play has changed."""

    ledger: str
    digest: str

    def describe(self) -> str:
        return f"import of {self.ledger}"
