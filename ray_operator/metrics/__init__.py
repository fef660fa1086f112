"""What is measured, and how applications are counted."""
