"""What is stored for each user, outside any project: preferences and trusted folders."""
