"""The installed command as a process, over real sockets."""
