"""Which signal keys there are, and which there may never be."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict

from talekeeper.errors import InvalidInputError, suggestion
from talekeeper.trends.signals import Dimension, Intensity, Polarity, Signal, Topic, chosen

MAX_KEY_LENGTH = 32

_SHAPE = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+){0,2}")
_FIELDS = ("dimension", "signal_key", "polarity", "intensity")

# Each is matched against a whole word of the key, or against the key without its underscores.
_REFUSED = {
    "a diagnosis": r"""
        .*(disorder|syndrome|disease|diagnos|phobi[ac]|aholi[cs]|oholi[cs]|maniac?$|itis$|osis$).*
        | (.*depress|schizo|psychot|psychopath|sociopath|autis|asperger|anorexi|bulimi|dyslexi
          |insomnia|narcolep|epilep|diabet|asthma|addict|paranoi|neurotic|neurodiver|suicid
          |alzheimer|parkinson|dysthymi|dysphori|hypochondri|hypertensi|fibromyalgi|patholog).*
        | adhd | c?ptsd | ocd | [abn]pd | [gm][ad]d | asd | ibs | pcos | pmdd | hiv | covid\d*
        | bipolar | borderline | (hypo)?manic | dementia | cancer | ana?emia | apno?ea | migraines?
        | clinical(ly)? | chronic | illness | mentallyill | insane | obes(e|ity) | selfharm
    """,
    "a label for a person": r"""
        (narcissis|introver|extr[oa]ver|perfectionis|pessimist|optimist|procrastinator|coward).*
        | person(ality)? | identity | traits? | type | iq | [ie][ns][tf][jp] | peoplepleaser
        | lazy | laziness | stupid | dumb | idiot | crazy | weak | toxic | selfish | ugly | fat
        | loser | loner | liar | failure | quitter | slacker | worrier | overthinker | victim
        | genius | hero | evil | worthless | useless | incompetent | unstable | needy | avoidant
        | gay | lesbian | bisexual | transgender | disabled | nightowl | workhorse
    """,
    "a statement or a cause": r"""
        i | im | you | your | youre | he | she | they | my | his | her | their
        | is | am | are | was | has | because | due | why | since | caused | after | from
    """,
}


def checked_topic(dimension: object, key: object) -> Topic:
    """A dimension and a key that could be registered: a short, neutral descriptor."""
    known = chosen(Dimension, dimension)
    if not isinstance(key, str) or len(key) > MAX_KEY_LENGTH or not _SHAPE.fullmatch(key):
        raise InvalidInputError(
            f"{key!r:.40} cannot be a signal's key. Use up to three lower-case words joined by "
            f"underscores, {MAX_KEY_LENGTH} characters at most, such as sleep_quality."
        )
    parts = {*key.split("_"), key.replace("_", "")}
    for what, pattern in _REFUSED.items():
        if any(re.fullmatch(pattern, part, re.VERBOSE) for part in parts):
            raise InvalidInputError(
                f'"{key}" is {what}, which trends never hold. '
                "Name something that rises and falls, such as fatigue or focus."
            )
    return known, key


def registered_topic(dimension: object, key: object, registry: Collection[Topic]) -> Topic:
    topic = checked_topic(dimension, key)
    if topic not in registry:
        homes = [home for home, each in registry if each == key]
        neighbours = [each for home, each in registry if home == topic[0]]
        hint = f" It belongs to {homes[0]}." if homes else suggestion(topic[1], neighbours)
        raise InvalidInputError(
            f'{topic[0]} has no signal called "{key}".{hint} A new key must be registered first.'
        )
    return topic


def dated(given: object) -> tuple[list[object], str | None]:
    """Signals without the `episode_ts` that each may carry, and that time, if any has one."""
    is_one = isinstance(given, Signal | Mapping | str) or not isinstance(given, Iterable)
    signals: list[object] = []
    times = []
    for each in given if isinstance(given, Iterable) and not is_one else [given]:
        if isinstance(each, Mapping) and "episode_ts" in each:
            each = dict(each)
            times.append(each.pop("episode_ts"))
        signals.append(each)
    if any(each != times[0] for each in times):
        raise InvalidInputError("An episode has one time, and its signals give several.")
    return signals, times[0] if times else None


def checked_signals(given: Iterable[object], registry: Collection[Topic]) -> tuple[Signal, ...]:
    """A host's own signals, as `Signal`s or mappings, with one at most for each key."""
    signals: dict[Topic, Signal] = {}
    for each in given:
        signal = _checked_signal(asdict(each) if isinstance(each, Signal) else each, registry)
        if signals.setdefault(signal.topic, signal) != signal:
            raise InvalidInputError(
                f'An episode has one reading of "{signal.signal_key}", and two were given.'
            )
    return tuple(sorted(signals.values()))


def _checked_signal(fields: object, registry: Collection[Topic]) -> Signal:
    shape = "A signal has a dimension, a signal_key, a polarity and, if you like, an intensity"
    if not isinstance(fields, Mapping) or not fields.keys() >= set(_FIELDS[:3]):
        raise InvalidInputError(f"{shape}.")
    for name in fields.keys() - _FIELDS:
        raise InvalidInputError(f"{shape}. It has no place for {name!r:.40}.")
    return Signal(
        *registered_topic(fields["dimension"], fields["signal_key"], registry),
        chosen(Polarity, fields["polarity"]),
        chosen(Intensity, fields.get("intensity", Intensity.MEDIUM)),
    )
