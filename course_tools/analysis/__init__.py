"""What a cell's statements read and set. The grader and the page both go by it."""
