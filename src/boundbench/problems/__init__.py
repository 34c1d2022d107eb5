"""What is minimised: losses, penalties, domains and objectives, each with proved constants."""
