"""The descent loop and its parts, and the methods that need a loop of their own."""
