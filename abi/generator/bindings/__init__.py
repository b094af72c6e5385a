"""Writes the generated part of each language's binding, from the manifest alone."""
