"""Each page is a function from a visit to a view, called anew whenever something may have changed."""
