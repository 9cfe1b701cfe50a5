"""Stages that act on scores, and the draw."""
