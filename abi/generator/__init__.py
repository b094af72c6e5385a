"""Turns the op table, the kernel table and the hand-written headers into every generated file."""
