"""The document: points, style and cameras, with its edits, history, files and presets."""
