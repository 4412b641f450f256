"""Points, names and true labels out of text tables, spreadsheets, and numpy's and MATLAB's files."""
