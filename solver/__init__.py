"""From points to their SSC graph."""
