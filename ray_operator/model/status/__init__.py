"""What a resource's status stores."""
