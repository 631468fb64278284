"""Trends: how a person is changing, from dated episodes, with no prose and no model."""

from talekeeper.trends.extraction import extract
from talekeeper.trends.signals import Dimension, Intensity, Polarity, Signal

__all__ = ["Dimension", "Intensity", "Polarity", "Signal", "extract"]
