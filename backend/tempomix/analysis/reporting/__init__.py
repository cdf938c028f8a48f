"""What is written about a fit: its record, its methods and how to repeat it."""
