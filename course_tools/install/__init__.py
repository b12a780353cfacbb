"""How the course gets onto a computer: the checkout's environment, the extras, and the wheel."""
