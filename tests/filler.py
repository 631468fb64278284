"""Ordinary play, in any amount, to put between the moments that a test cares about."""

import random

_WHO = ["The cook", "A carter", "The innkeeper", "A child", "An old woman", "The guard", "A pedlar"]
_DOES = ["counts", "carries", "drops", "sells", "washes", "mends", "loads", "stacks", "buys"]
_WHAT = ["turnips", "blankets", "firewood", "apples", "boots", "buckets", "candles", "eggs", "nets"]
_WHERE = ["in the yard", "by the road", "at the market", "before supper", "in the rain", "all day"]


def filler(count, speakers=("GM", "Ilse", "Brann"), seed=0):
    pick = random.Random(seed).choice
    return [
        {
            "speaker": pick(speakers),
            "text": f"{pick(_WHO)} {pick(_DOES)} {pick(_WHAT)} {pick(_WHERE)}.",
        }
        for _ in range(count)
    ]
