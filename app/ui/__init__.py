"""The window. Nothing outside this package imports Qt or OpenGL."""
