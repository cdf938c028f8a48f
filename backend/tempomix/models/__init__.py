"""The kinds of mixture on offer. Nothing outside this package depends on which is which."""
