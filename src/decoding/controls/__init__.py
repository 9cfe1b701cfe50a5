"""The contract: what a control is, and what a driver is given to work with."""
