"""The scenes of a story, as one viewer lived them."""

from dataclasses import dataclass

import numpy as np

from talekeeper.cast.entries import Scene
from talekeeper.cast.perspective import Perspective


@dataclass(frozen=True)
class SceneSeen:
    """A scene's turns are those with ids above its own and below the next scene's."""

    id: int
    place: str | None
    story_time: str | None
    session: int


def scenes_seen(perspective: Perspective) -> list[SceneSeen]:
    audiences = perspective.audiences
    scenes = audiences.path.entries(Scene)
    ids = np.array([scene.id for scene in scenes], np.int64)
    # They saw a scene if they were there at its start, or arrived before the next.
    arrivals = audiences.arrivals(perspective.viewer)
    arrived = np.diff(np.searchsorted(arrivals, ids), append=len(arrivals)) > 0
    was_there = (perspective.known[ids] | arrived).tolist()
    return [
        SceneSeen(scene.id, scene.place, scene.story_time, session)
        for scene, session, seen in zip(
            scenes, perspective.sessions_at(ids).tolist(), was_there, strict=True
        )
        if seen
    ]
