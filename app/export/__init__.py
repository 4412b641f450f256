"""Writing figures to files, with no display."""
