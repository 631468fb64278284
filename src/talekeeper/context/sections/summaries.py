"""The story so far, as far as the viewer knows it."""

from talekeeper.cast.perspective import Perspective
from talekeeper.context.parts import Item, Place, Request, Section
from talekeeper.context.summaries import Level, Summaries, Summarised
from talekeeper.hit import Hit

_OFFERED = 8
_LATEST_SCENES = 2
_HOLDS_SECRETS = "(secret in part: some characters missed this; do not tell them)"


def sections(request: Request) -> list[Section]:
    perspective = request.perspective
    summaries = perspective.derived(Summaries)
    # The latest scenes stay in their own words for a while after they are rolled up.
    recent = [
        *summaries.since_story(_OFFERED),
        *summaries.of_level(Level.SCENE, most=_LATEST_SCENES),
    ]
    recent.sort(key=lambda note: -note.last)
    notes = {note.id: note for note in [*filter(None, [summaries.story]), *recent]}
    items = [_item(perspective, summaries, note) for note in notes.values()]
    title = "The story so far"
    return [Section("story", title, items, Place.STORY_SO_FAR, 0.15, priority=35, ceiling=0.3)]


def _item(perspective: Perspective, summaries: Summaries, note: Summarised) -> Item:
    summary = summaries.public(note)
    why = "the story so far" if note.level is Level.STORY else f"the summary of a late {note.level}"
    hit = Hit(
        "summary", note.id, None, note.text, 1.0, why, None, summary.session, None, summary.turns
    )
    when = {Level.STORY: "", Level.SESSION: f"(session {summary.session})"}.get(note.level)
    return Item(
        hit,
        f"({perspective.how_long_ago(note.last)})" if when is None else when,
        _HOLDS_SECRETS if note.private and perspective.viewer.is_gm else "",
        order=0 if note.level is Level.STORY else note.first - (note.level is Level.SESSION) / 2,
    )
