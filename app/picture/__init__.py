"""What a view shows, described once for the screen and for files."""
