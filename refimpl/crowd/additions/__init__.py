"""What is not in the paper: further cues, and the handling of real recordings."""
