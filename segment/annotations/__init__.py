"""Data sets in other tools' formats: classes, importers and writers."""
