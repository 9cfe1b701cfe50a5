"""The exercise files in book/exercises, and the stubs, solutions and cells cut from them."""
