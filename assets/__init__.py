"""Icons and presets."""
