"""Recall over turns."""

from collections.abc import Collection

from talekeeper.cast.language import language_of
from talekeeper.cast.perspective import Perspective
from talekeeper.hit import Hit
from talekeeper.journal.journal import Journal
from talekeeper.journal.saved import Progress
from talekeeper.language.matching import Matcher


class Searcher:
    """Finds turns for one handle."""

    def __init__(self, vectors: str) -> None:
        self.vectors = vectors

    def prepare(self, journal: Journal, progress: Progress | None = None) -> None:
        """Bring the index level with the journal."""

    def hits(
        self, perspective: Perspective, query: str, limit: int, skip: Collection[int] = ()
    ) -> list[Hit]:
        scores = perspective.derived(_matcher).scores(query)
        ranked = sorted(scores, key=lambda position: (-scores[position], position))
        turns = ((perspective.turn(position), scores[position]) for position in ranked)
        found = [(turn, score) for turn, score in turns if turn.id not in skip][:limit]
        return [
            Hit(
                "turn",
                t.id,
                t.key,
                t.text,
                score,
                "shares words with the query",
                t.speaker,
                t.session,
                perspective.how_long_ago(t.id),
                (t.id,),
            )
            for t, score in found
        ]


def _matcher(perspective: Perspective) -> Matcher:
    texts = (perspective.wording(each).text for each in range(len(perspective.turn_ids)))
    return Matcher(texts, language_of(perspective.journal))
