"""What leaves the program: files, the report, the methods text and recipes."""
