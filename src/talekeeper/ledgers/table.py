"""The blocks in a reply from a model that plays the GM.

Such a model saw only part of each ledger, and may have seen secrets. So its `FILE:` block changes
only the blocks that it was shown, and nothing that it writes can tell a character a secret.
"""

from bisect import bisect_right, insort
from collections.abc import Mapping
from dataclasses import dataclass

from talekeeper.cast.story import Story
from talekeeper.errors import InvalidInputError
from talekeeper.inputs import checked_text
from talekeeper.ledgers import facts, feedback
from talekeeper.ledgers.book import Standing
from talekeeper.ledgers.company import narrowed
from talekeeper.ledgers.markdown import Audience, Form, Shape
from talekeeper.ledgers.names import FEEDBACK, PARTY, is_named
from talekeeper.ledgers.pairing import Piece, paired, pieces, subject, wording
from talekeeper.ledgers.party import Member, member_in, members
from talekeeper.ledgers.records import END, LAST, BlockChange, Position, Writer, between
from talekeeper.ledgers.replies import Reply
from talekeeper.ledgers.writing import Draft, audience_of, with_owner


@dataclass(frozen=True)
class Applied:
    """How many blocks a reply wrote, and what in it was not used."""

    changed: int
    refused: list[str]


def apply_reply(
    story: Story, reply: Reply, shown: Mapping[object, str], limit: Audience
) -> Applied:
    """`shown` holds the text of each block in the GM's brief, by its id. What the reply writes
    reaches no one outside `limit`."""
    if reply.problems:
        return Applied(0, reply.problems)
    changed, refused = 0, list[str]()
    for ledger, text in reply.files.items():
        try:
            changed += _Rewrite(story, ledger, refused, limit).of(text, shown)
        except InvalidInputError as error:
            refused.append(str(error))
    try:
        changed += facts.state(story, reply.facts, limit, Writer.TABLE)
        if reply.feedback and limit is not None:
            refused.append("Feedback reaches every speaker, so a GM with secrets cannot write it.")
        elif reply.feedback:
            feedback.append(story, "GM", None, reply.feedback)
            changed += len(reply.feedback)
    except InvalidInputError as error:
        refused.append(str(error))
    return Applied(changed, refused)


class _Rewrite:
    def __init__(self, story: Story, ledger: str, refused: list[str], limit: Audience) -> None:
        self._draft = Draft(story, ledger, Writer.TABLE)
        self._page = self._draft.book.page(ledger)
        self._positions = [*(block.position for block in self._page), LAST]
        self._refused = refused
        self._limit = limit

    def of(self, text: str, shown: Mapping[object, str]) -> int:
        draft, ledger = self._draft, self._draft.ledger
        if is_named(ledger, FEEDBACK):
            raise InvalidInputError(f"{ledger} holds the players' words. The GM cannot rewrite it.")
        # A block that was cut short to fit the brief counts as unseen.
        seen = {b for b in self._page if b.id in shown and b.text.endswith(shown[b.id])}
        unseen = [block for block in self._page if block not in seen and block.form.is_content]
        checked_text("\n".join([text, *(block.text for block in unseen)]), f"The ledger {ledger}")
        new = pieces(ledger, text)
        pairs = paired([b for b in self._page if b in seen or not b.form.is_content], new)
        taken = {key: block for block in unseen for key in (subject(block), wording(block)) if key}
        last = self._section_end(())
        for piece in new:
            old = pairs.get(piece) or taken.get(wording(piece)) or taken.get(subject(piece) or "")
            if old is None:
                last = self._add(piece, last)
            elif piece.text:
                is_heading = piece.form.shape is Shape.HEADING
                last = self._section_end(old.position) if is_heading else old.position
                self._change(old, piece, is_seen=old in seen)
        dropped = seen.difference(pairs.values())
        for block in self._page:
            if block in dropped:
                self._change(block, None, is_seen=True)
        return draft.commit()

    def _add(self, piece: Piece, last: Position) -> Position:
        if self._claims_a_character(piece, last):
            self._refused.append(f"{self._draft.ledger}: only a person says who plays a character.")
            return last
        if piece.form.shape is Shape.HEADING:  # Else it would take over the blocks that follow.
            last = max(each for each in (last, *self._positions) if each != LAST)
        to = self._within_limit(piece.setting.audience, piece.form)
        block_id = self._draft.new_id(piece.text, to)
        after = self._positions[bisect_right(self._positions, last)]
        position = LAST if block_id == END else between(last, after)
        change = BlockChange(block=block_id, text=piece.text, position=position, gap=piece.gap)
        self._draft.add(change, to)
        if position != LAST:
            insort(self._positions, position)
        return position

    def _claims_a_character(self, piece: Piece, last: Position) -> bool:
        """Whoever plays a character reads their secrets. A new row could name a player for one,
        and so could a new header over the old rows."""
        book, roster = self._draft.book, self._draft.story.roster
        if not is_named(self._draft.ledger, PARTY):
            return False
        if piece.form.shape is Shape.TABLE_HEAD:
            return any(row.position > last for _, row in members(book))
        member = _member(piece)
        return bool(member and (member.user_id or member.user_name) and roster.find(member.name))

    def _change(self, old: Standing, piece: Piece | None, *, is_seen: bool) -> None:
        if piece and wording(piece) == wording(old):
            return
        where = f'{old.ledger}: "{old.form.label or old.text[:40]}"'
        if not is_seen:
            self._refused.append(f"{where} was not shown to the GM, so it is unchanged.")
        elif _changes_player(old, piece):
            self._refused.append(f"{where} says who plays a character. Only a person changes that.")
        else:
            to = self._within_limit(audience_of(self._draft.story, old.change), old.form)
            self._draft.change(old, piece.text if piece else None, to)

    def _within_limit(self, to: Audience, form: Form) -> Audience:
        return with_owner(narrowed(self._draft.story, to, self._limit), form)

    def _section_end(self, start: Position) -> Position:
        for block in self._page[bisect_right(self._page, start, key=lambda b: b.position) :]:
            if block.form.shape in (Shape.HEADING, Shape.NOTHING):
                break
            start = block.position
        return start


def _changes_player(old: Standing, piece: Piece | None) -> bool:
    """Whether a row's user, or the character that it gives to a user, would be another."""
    rows = (_member(old), _member(piece) if piece else None)
    return rows[0] != rows[1] and any(row and (row.user_id or row.user_name) for row in rows)


def _member(block: Piece | Standing) -> Member | None:
    return member_in(block.text, block.setting.columns) if block.form.shape is Shape.ROW else None
