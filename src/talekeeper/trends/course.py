"""Each subject's course on one branch: a fold over their episodes and runs.

Episodes only wait. A run takes in those that it finds eligible, and so is the one thing that
changes a trend. The fold goes on from where it stopped, so a run costs what is new.
"""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from operator import attrgetter

from talekeeper.inputs import folded
from talekeeper.journal.journal import Journal
from talekeeper.journal.path import Path
from talekeeper.policy.trends import TrendPolicy
from talekeeper.trends.entries import About, Episode, Run
from talekeeper.trends.measures import DAY, Evidence
from talekeeper.trends.signals import Topic

_SECONDS = attrgetter("seconds")


@dataclass(frozen=True, slots=True)
class Update:
    """What one run wrote for one signal."""

    run: int
    """A position in the course's `runs`."""
    evidence: Sequence[Evidence]


class Course:
    def __init__(self, policy: TrendPolicy) -> None:
        self._policy = policy
        self._entries: list[Episode | Run] = []
        self._start()

    def _start(self) -> None:
        self.episodes: dict[str, Episode] = {}
        self.runs: list[Run] = []
        self.updates: dict[Topic, list[Update]] = {}
        self._evidence: dict[Topic, list[Evidence]] = defaultdict(list)
        self._waiting: list[tuple[float, Topic]] = []

    def has_news(self, seconds: float, window_days: int) -> bool:
        """Whether a run at that time would take in an episode."""
        return any(seconds - window_days * DAY < at <= seconds for at, _ in self._waiting)

    def absorb(self, entries: Sequence[Episode | Run]) -> None:
        self._entries += entries
        keys = [each.key for each in entries if isinstance(each, Episode)]
        is_corrected = len(set(keys)) < len(keys) or not self.episodes.keys().isdisjoint(keys)
        if is_corrected or any(isinstance(each, Run) and each.restart for each in entries):
            self._start()
            entries = self._entries = _standing(self._entries)
        for entry in entries:
            if isinstance(entry, Episode):
                self._queue(entry)
            # A fork at another branch's turn inherits runs that its own have overtaken.
            elif not self.runs or entry.as_of >= self.runs[-1].as_of:
                self._run(entry)

    def _queue(self, episode: Episode) -> None:
        self.episodes[episode.key] = episode
        seconds = episode.at.timestamp()
        for signal in episode.signals:
            insort(self._evidence[signal.topic], Evidence.of(signal, seconds))
            heappush(self._waiting, (seconds, signal.topic))

    def _run(self, run: Run) -> None:
        profile, end = self._policy.named(run.profile), run.as_of.timestamp()
        start = end - profile.window_days * DAY
        touched = set()
        while self._waiting and self._waiting[0][0] <= end:
            seconds, topic = heappop(self._waiting)
            if seconds > start:
                touched.add(topic)
        if run.monthly:  # A trend that has begun to fade keeps its direction, so it is left alone.
            fresh = end - profile.fade_after_days * DAY
            touched |= {t for t, all_ in self.updates.items() if all_[-1].evidence[-1][0] >= fresh}
        for topic in touched:
            evidence = self._evidence[topic]
            last = bisect_right(evidence, end, key=_SECONDS)
            first = max(
                bisect_right(evidence, start, key=_SECONDS), last - self._policy.evidence_kept
            )
            if first < last:
                update = Update(len(self.runs), evidence[first:last])
                self.updates.setdefault(topic, []).append(update)
        self.runs.append(run)


def _standing(entries: Sequence[Episode | Run]) -> list[Episode | Run]:
    """Without corrected episodes, and without the runs before the last restart."""
    latest = {each.key: each for each in entries if isinstance(each, Episode)}
    restart = max(
        (each.id for each in entries if isinstance(each, Run) and each.restart), default=0
    )
    return [
        each
        for each in entries
        if (latest[each.key] is each if isinstance(each, Episode) else each.id >= restart)
    ]


class _Courses:
    def __init__(self, journal: Journal, branch: str, policy: TrendPolicy) -> None:
        self._policy = policy
        self._start(journal)

    def _start(self, journal: Journal) -> None:
        self._erasures, self._last = len(journal.erased), 0
        self._courses: dict[tuple[str, bool], Course] = defaultdict(lambda: Course(self._policy))
        self._unread: dict[tuple[str, bool], list[Episode | Run]] = defaultdict(list)

    def course(self, path: Path, about: About) -> Course:
        journal = path.journal
        # A path is a chain: while the last entry taken in is on it, so are all the earlier ones.
        if len(journal.erased) != self._erasures or (self._last and self._last not in path):
            self._start(journal)
        lists = (journal.ids_by_kind.get(kind, []) for kind in (Episode, Run))
        later = (each for ids in lists for each in ids[bisect_left(ids, self._last + 1) :])
        whose = identity(about)
        try:
            for entry_id in sorted(filter(path.__contains__, later)):
                if isinstance(entry := journal.entries[entry_id], Episode | Run):
                    self._unread[identity(entry)].append(entry)
                self._last = entry_id
            if whose in self._unread:
                self._courses[whose].absorb(self._unread.pop(whose))
        except BaseException:  # Such as Ctrl-C: half a batch must not be lost.
            self._start(journal)
            raise
        return self._courses[whose]


def identity(entry: About) -> tuple[str, bool]:
    return folded(entry.subject), entry.character


def course_of(path: Path, subject: About, policy: TrendPolicy) -> Course:
    return path.journal.view(_Courses, path.branch, policy).course(path, subject)
