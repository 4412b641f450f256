"""Lessons: steps of text and scenes, whose numbers and claims are worked out from the points on show."""
