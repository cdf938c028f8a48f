"""What a server keeps: database rows and files."""
