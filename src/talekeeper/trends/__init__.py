"""Trends: how a person is changing."""
