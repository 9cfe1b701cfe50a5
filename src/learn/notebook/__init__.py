"""What happens inside a running notebook: the `%%exercise` cell, and saving."""
