"""From an SSC graph to clusters."""
