"""One package for each kind of resource. They are pure, and none imports another."""
