"""Ports on loopback for servers that are yet to start. As a script, it prints that many."""

import socket
import sys


def reserve() -> int:
    """Leaves the port in TIME_WAIT. For a minute the system then gives it to nobody who asks for
    any port, but a server that sets SO_REUSEADDR can name it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        with socket.create_connection(listener.getsockname()):
            listener.accept()[0].close()
        return int(listener.getsockname()[1])


if __name__ == "__main__":
    print(*(reserve() for _ in range(int(sys.argv[1]))))
