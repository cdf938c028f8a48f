"""What can be asked of a fit: its genes, its meaning and how far to trust it."""
