"""From paired runs to intervals, and from intervals to verdicts."""
