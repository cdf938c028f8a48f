"""A fit beside known classes, another analysis and other methods."""
