"""The reader's work/ folder: answers, copies of chapters, and progress."""
