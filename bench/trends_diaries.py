"""How often the extractor's net sign agrees with diarists' own ratings, beside VADER.

    python bench/trends_diaries.py DATA_FOLDER [--held-out]

People are split by the parity of a hash of their id. The lexicon is tuned on the even half only.
VADER comes from the `vaderSentiment` package.
"""

import argparse
import gzip
import hashlib
import json
import time
from pathlib import Path

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import talekeeper as tk

GOOD_WHEN_UP = {
    *("sleep_quality", "focus", "clarity", "calm", "vitality", "alignment", "recovery", "joy")
}


def half(folder, held_out):
    with gzip.open(folder / "diaries.jsonl.gz", "rt", encoding="utf-8") as lines:
        entries = [json.loads(line) for line in lines]
    return [
        e for e in entries if hashlib.sha256(str(e["person"]).encode()).digest()[0] % 2 == held_out
    ]


def net(text):
    return sum(
        {"up": 1, "down": -1, "neutral": 0}[signal.polarity]
        * (1 if signal.signal_key in GOOD_WHEN_UP else -1)
        for signal in tk.trends.extract(text)
    )


def report(label, scores, ratings):
    right = [score * rating > 0 for score, rating in zip(scores, ratings, strict=True) if score]
    share = sum(right) / len(right)
    margin = 1.96 * (share * (1 - share) / len(right)) ** 0.5
    print(f"{label:<28} agrees {share:.1%} ± {margin:.1%}, covers {len(right) / len(ratings):.1%}")


def surest(scores, count):
    kept = set(sorted(range(len(scores)), key=lambda at: -abs(scores[at]))[:count])
    return [score if at in kept else 0 for at, score in enumerate(scores)]


def per_second(read, texts):
    start = time.process_time()
    for text in texts:
        read(text)
    return len(texts) / (time.process_time() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--held-out", action="store_true")
    arguments = parser.parse_args()
    entries = half(arguments.folder, arguments.held_out)
    rated = [entry for entry in entries if entry["valence"]]
    print(f"{len(rated)} rated entries, by {len({e['person'] for e in rated})} people")

    vader = SentimentIntensityAnalyzer().polarity_scores
    ratings = [entry["valence"] for entry in rated]
    ours = [net(entry["text"]) for entry in rated]
    theirs = [vader(entry["text"])["compound"] for entry in rated]
    report("Talekeeper", ours, ratings)
    report("VADER, at the same coverage", surest(theirs, sum(map(bool, ours))), ratings)
    report("VADER, its surest 60%", surest(theirs, round(0.6 * len(rated))), ratings)
    report("VADER, all", theirs, ratings)

    texts = [entry["text"] for entry in entries]
    rounds = [(per_second(tk.trends.extract, texts), per_second(vader, texts)) for _ in range(5)]
    speed, vader_speed = (max(each) for each in zip(*rounds, strict=True))
    print(f"Entries a second: Talekeeper {speed:,.0f}, VADER {vader_speed:,.0f}")


if __name__ == "__main__":
    main()
