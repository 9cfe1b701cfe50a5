"""Several tokens for one pass of the model, with the same distribution as ever."""
