"""`make bench` and `make soak`. Linux only: they read /proc and use /dev/shm."""
