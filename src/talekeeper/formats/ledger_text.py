"""A ledger's text with every audience written into it.

A block that came from a whisper is secret with no heading to show it. In a file it would be
anyone's, so it goes under a mark that says who knows it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from talekeeper.cast.story import Story
from talekeeper.inputs import folded
from talekeeper.ledgers.book import Book
from talekeeper.ledgers.markdown import Audience, Form, Shape, form_of, settings, spacing
from talekeeper.ledgers.names import is_gm_only
from talekeeper.ledgers.writing import audience_of, with_owner

_DEEPEST_HEADING = 6


class _Block(NamedTuple):
    text: str
    form: Form
    gap: str | None = None
    to: Audience = None


def marked_text(story: Story, ledger: str) -> str:
    """As the GM reads it, but that unmarked secrets stand at the end of their sections."""
    outermost = () if is_gm_only(ledger) else None
    blocks = [
        _retitled(block) if _is_unmarked_heading(block, each.setting.audience) else block
        for each in Book.of(story.perspective()).page(ledger)
        for block in [_Block(each.text, each.form, each.gap, audience_of(story, each.change))]
    ]
    shown = [each.audience for each in settings(((b.text, b.form) for b in blocks), outermost)]
    laid_out: list[_Block] = []
    for is_frame, pairs in groupby(zip(blocks, shown, strict=True), lambda p: _is_frame(p[0])):
        run = list(pairs)
        laid_out += (block for block, _ in run) if is_frame else _section(run)
    parts, before = [], None
    for block in laid_out:
        parts += [spacing(before, block.gap, block.form), block.text]
        before = block.form
    return "".join(parts) + "\n" * bool(before and before.shape is not Shape.NOTHING)


def _is_frame(block: _Block) -> bool:
    return block.form.shape in (Shape.HEADING, Shape.NOTHING)


def _is_unmarked(block: _Block, shown: Audience) -> bool:
    shown = with_owner(shown, block.form)
    return block.to is not None and (
        shown is None or set(map(folded, shown)) != set(map(folded, block.to))
    )


def _is_unmarked_heading(block: _Block, shown: Audience) -> bool:
    return block.form.shape is Shape.HEADING and _is_unmarked(block, shown)


def _retitled(heading: _Block) -> _Block:
    hashes = "#" * min(heading.form.level, _DEEPEST_HEADING)
    text = _marked(f"{hashes} {heading.form.label[:200]} (", heading.to, ")")
    return heading._replace(text=text, form=form_of(text))


def _section(blocks: Sequence[tuple[_Block, Audience]]) -> Iterator[_Block]:
    """A mark holds until the next heading, so what needs one goes last."""
    moved: dict[Audience, list[_Block]] = defaultdict(list)
    table_head, headed = None, set[Audience]()
    for block, shown in blocks:
        is_unmarked = _is_unmarked(block, shown)
        if block.form.shape is Shape.TABLE_HEAD:
            table_head, headed = None if is_unmarked else block._replace(gap=None), set()
        if not is_unmarked:
            yield block
            continue
        if block.form.shape is Shape.ROW and table_head and block.to not in headed:
            headed.add(block.to)
            moved[block.to].append(table_head)
        moved[block.to].append(block._replace(gap="\n" if block.form.shape is Shape.ROW else None))
    for to, secrets in moved.items():
        mark = _marked("**", to, "**")
        yield from (_Block(mark, form_of(mark)), *secrets)


def _marked(opening: str, to: Audience, closing: str) -> str:
    """A list of names that would be read back as other names is left to the GM alone."""
    line = f"{opening}Known to: {', '.join(to or ())}{closing}"
    is_read_back = to and next(settings([(line, form_of(line))])).audience == to
    return line if is_read_back else f"{opening}GM only{closing}"
