"""Every option, with its default and help text. These modules are light to import."""
