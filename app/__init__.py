"""The program around the solver: scenes, pictures, the window and the command line."""
