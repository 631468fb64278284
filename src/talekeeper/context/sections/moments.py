"""Old turns: those that answer the cue, and those that the present scene echoes."""

from talekeeper.context.parts import Item, Place, Request, Section
from talekeeper.context.privacy import privacy_marks
from talekeeper.context.sections.threads import dormant_offers
from talekeeper.hit import Hit


def sections(request: Request) -> list[Section]:
    perspective = request.perspective
    hits = request.searcher.hits(perspective, request.cue, request.budget // 40, request.held)
    limit = perspective.policy.callbacks
    offers = dormant_offers(request)[: limit // 2]
    moments = _items(request, hits if request.cue_is_given else [])
    echoes = _items(request, [] if request.cue_is_given else hits)
    return [
        Section("moments", "Earlier moments (these are past)", moments, Place.MOMENTS, 0.3, 50),
        Section(
            "callbacks",
            "Possible callbacks (these are past; use one only if it fits)",
            [*offers, *echoes],
            Place.CALLBACKS,
            share=0.2,
            priority=40,
            limit=limit,
        ),
    ]


def _items(request: Request, hits: list[Hit]) -> list[Item]:
    marks = privacy_marks(request.perspective, [int(hit.id) for hit in hits])
    return [
        Item(hit, f"({hit.when})", mark, order=int(hit.id))
        for hit, mark in zip(hits, marks, strict=True)
    ]
