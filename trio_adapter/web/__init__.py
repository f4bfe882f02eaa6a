"""HTTP: from the socket to the routes."""
