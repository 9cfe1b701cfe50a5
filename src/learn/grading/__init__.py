"""Running an answer through its check, safely, and putting the outcome into words."""
