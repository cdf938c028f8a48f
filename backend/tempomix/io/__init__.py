"""From users' files to a `Dataset`, and from tables back to files."""
