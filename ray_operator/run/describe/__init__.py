"""What the description of any run says, whatever its kind."""
