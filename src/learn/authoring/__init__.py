"""Building the chapters, for those who write the book."""
