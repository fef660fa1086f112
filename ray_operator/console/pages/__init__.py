"""Each page is a function from a visit to a screen, called anew whenever something may have changed."""
