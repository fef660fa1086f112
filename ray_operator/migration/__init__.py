"""Taking over from the Kubeflow operator."""
