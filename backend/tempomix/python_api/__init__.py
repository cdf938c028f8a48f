"""The Python interface: what `import tempomix` offers."""
