"""Steps that this library adds to the background model and to the flow. No paper has them."""
