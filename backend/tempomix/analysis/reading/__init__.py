"""From an upload to an experiment: what was read, what is asked, and sample quality."""
