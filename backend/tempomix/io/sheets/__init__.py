"""Sample sheets, and the times and labels in sample names."""
