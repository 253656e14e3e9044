"""The model protocol and its transports."""
