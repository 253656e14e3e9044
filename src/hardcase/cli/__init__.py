"""Arguments and display, one file a command."""
