"""Old turns: those that answer a question, and those that the present scene echoes."""

from talekeeper.context.parts import Item, Place, Request, Section, one_line
from talekeeper.context.privacy import privacy_marks
from talekeeper.context.sections.threads import dormant_offers
from talekeeper.hit import Hit
from talekeeper.recall.query import is_question

_TOKENS_A_MOMENT = 60
_MOST_MOMENTS = 100


def sections(request: Request) -> list[Section]:
    perspective, limit = request.perspective, request.perspective.policy.callbacks

    def search(text: str, most: int) -> list[Item]:
        hits = request.searcher.bearing_on(
            perspective, text, most, request.held, is_asked_for=request.cue_is_given
        )
        return _items(request, hits)

    moments: list[Item] = []
    echoes: list[Item] = []
    if request.cue_is_given:
        moments = search(request.cue, min(request.budget // _TOKENS_A_MOMENT + 1, _MOST_MOMENTS))
    elif request.recent:
        echoes = search(request.cue, 2 * limit)
        if is_question(latest := request.recent[-1].text):
            moments = search(latest, limit)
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


def _items(request: Request, hits: list[Hit]) -> list[Item]:
    marks = privacy_marks(request.perspective, [int(hit.id) for hit in hits])
    items = []
    for hit, mark in zip(hits, marks, strict=True):
        asked = f"; in answer to {one_line(hit.answers)[-200:]}" if hit.answers else ""
        items.append(Item(hit, f"({hit.when}{asked})", mark, order=int(hit.id)))
    return items
