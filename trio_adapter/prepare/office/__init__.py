"""What the packages of Word, PowerPoint and Excel have in common."""
