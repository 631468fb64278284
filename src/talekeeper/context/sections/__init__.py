"""The sections of a brief. To add one, write a function of a `Request` and list it here."""

from talekeeper.context.sections import ledgers, moments, scene, secrets, summaries, threads, trends

BUILDERS = (
    threads.sections,
    ledgers.sections,
    summaries.sections,
    trends.sections,
    scene.sections,
    secrets.sections,
    moments.sections,
)
