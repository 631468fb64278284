"""Where and when the viewer is, and with whom."""

from talekeeper.context.parts import Item, Place, Request, Section
from talekeeper.hit import Hit


def sections(request: Request) -> list[Section]:
    perspective = request.perspective
    scene = perspective.scene
    if scene is None and perspective.story_time is None:
        return []
    facts = {
        "Place": scene and scene.place,
        "Time": perspective.story_time,
        "Present": ", ".join(each.name for each in perspective.company[:20]),
    }
    text = " ".join(f"{label}: {value}." for label, value in facts.items() if value)
    if not text:
        return []
    is_away = perspective.last_present != perspective.audiences.path.head
    hit = Hit("scene", scene.ref if scene else 0, None, text, 1.0, "the viewer's latest scene")
    title = "The scene you last saw" if is_away else "The scene now"
    return [Section("scene", title, [Item(hit)], Place.SCENE, share=0.1, priority=10)]
