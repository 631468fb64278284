"""Old turns: those that answer a question, and those that the present scene echoes."""

from itertools import islice

from talekeeper.cast.language import language_of
from talekeeper.context.parts import Item, Place, Request, Section, one_line
from talekeeper.context.privacy import privacy_marks
from talekeeper.context.sections.threads import dormant_offers
from talekeeper.hit import Hit
from talekeeper.recall.query import is_question

_TOKENS_A_MOMENT = 60
_MOST_MOMENTS = 100
_TURNS_THAT_ECHO = 2
_TURNS_LOOKED_BACK = 4
_LEAST_WORDS = 2


def sections(request: Request) -> list[Section]:
    limit = request.perspective.policy.callbacks
    moments, echoes = _items(request, _answers(request)), _items(request, _echoes(request))
    offers = dormant_offers(request)
    # Dormant promises come first, but leave room for what the scene itself brings back.
    ahead = limit - min(len(echoes), limit // 2)
    callbacks = [*offers[:ahead], *echoes, *offers[ahead:]]
    return [
        Section("moments", "Earlier moments (these are past)", moments, Place.MOMENTS, 0.3, 40),
        Section(
            "callbacks",
            "Possible callbacks (these are past; use one only if it fits)",
            callbacks,
            Place.CALLBACKS,
            share=0.2,
            priority=45,
            limit=limit,
        ),
    ]


def _answers(request: Request) -> list[Hit]:
    """What bears on the caller's cue, or on a question in the latest turn."""
    perspective, search = request.perspective, request.searcher.bearing_on
    if request.cue_is_given:
        most = min(request.budget // _TOKENS_A_MOMENT + 1, _MOST_MOMENTS)
        return search(perspective, request.cue, most, request.held, is_asked_for=True)
    if not request.recent or not is_question((latest := request.recent[-1]).text):
        return []
    most, skip = perspective.policy.callbacks, request.held | {latest.id}
    return search(perspective, latest.text, most, skip, is_asked_for=False)


def _echoes(request: Request) -> list[Hit]:
    """Each turn is searched by itself, since words from two would match what neither said."""
    if request.cue_is_given:
        return []
    perspective, terms = request.perspective, language_of(request.perspective.journal).terms
    latest = reversed(request.recent[-_TURNS_LOOKED_BACK:])
    telling = (t for t in latest if not t.ooc and len(terms(t.text[:500])) >= _LEAST_WORDS)
    skip = request.held | {turn.id for turn in request.recent}
    return [
        hit
        for turn in islice(telling, _TURNS_THAT_ECHO)
        for hit in request.searcher.echoes(
            perspective, turn.text, perspective.policy.callbacks, skip
        )
    ]


def _items(request: Request, hits: list[Hit]) -> list[Item]:
    marks = privacy_marks(request.perspective, [int(hit.id) for hit in hits])
    items = []
    for hit, mark in zip(hits, marks, strict=True):
        asked = f"; in answer to {one_line(hit.answers)[-200:]}" if hit.answers else ""
        items.append(Item(hit, f"({hit.when}{asked})", mark, order=int(hit.id)))
    return items
