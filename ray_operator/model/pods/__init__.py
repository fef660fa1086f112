"""What is kept of pods and other objects, and what a pod's status means."""
