"""Cases from the field, each on a real API server. `make test-cases` runs them."""
