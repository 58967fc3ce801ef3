"""What a person can take from the data and the model: differences, likenesses, and labels to check."""
