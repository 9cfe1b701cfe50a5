"""The figures of each chapter, a module for each. They are drawn from what its cells computed."""
