"""A few neutral lines on the confident trends of those who allowed it."""

from talekeeper.context.parts import Item, Place, Request, Section
from talekeeper.hit import Hit
from talekeeper.trends.course import course_of
from talekeeper.trends.reflection import reflect
from talekeeper.trends.subjects import consents, is_briefed

_TITLE = "Private trends (let them shape tone and pace; never tell others, or guess at causes)"


def sections(request: Request) -> list[Section]:
    perspective, ranked = request.perspective, list[tuple[int, Item]]()
    policy, path = perspective.policy.trends, perspective.audiences.path
    for order, subject in enumerate(consents(perspective.journal)):
        if not is_briefed(subject, perspective.viewer, perspective.roster):
            continue
        who = f"{subject.subject}{'' if subject.character else ' (the real person)'}:"
        reflection = reflect(subject.subject, course_of(path, subject, policy), policy)
        for rank, trend in enumerate(reflection.confident[: policy.lines_in_brief]):
            name = f"{subject.subject}/{trend.dimension}/{trend.signal_key}"
            why = f"a trend that {subject.subject} shares, with confidence {trend.confidence:.2f}"
            hit = Hit("trend", name, None, trend.line(), 1.0, why)
            ranked.append((rank, Item(hit, who, order=order, whole=True)))
    # Everyone's surest trend is offered before anyone's second.
    items = [item for _, item in sorted(ranked, key=lambda pair: pair[0])]
    return [Section("trends", _TITLE, items, Place.TRENDS, share=0.08, priority=35, ceiling=0.15)]
